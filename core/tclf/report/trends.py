"""Figures of score against a number: a parameter, the training texts, or the time taken."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from tclf.base.escaping import shorten
from tclf.report.entrants import Entrant
from tclf.report.factors import (
    COMPONENTS,
    SCHEME,
    Factor,
    Levels,
    is_number,
    level_text,
    levels_of,
    scheme_name,
)
from tclf.report.grids import SWEEPS
from tclf.report.styles import (
    GREY,
    Style,
    add_legend,
    corpus_panels,
    draw_level,
    level,
    line_styles,
)
from tclf.report.verdict import row_name
from tclf.workflows.results import Results, Row, baseline_rows, varying

_MOST_BANDS = 5
_MOST_TICKS = 8
_SHORT_NAME = 22
_DECADES_RATIO = 15
"""Values whose largest is so many times their least are drawn on a log scale."""
Trend = dict[Row, float | None]
"""Each row's place on the horizontal axis. None for a row that is drawn level across its panel."""


def parameter_sweep(results: Results, entrants: Sequence[Entrant], factor: Factor) -> Figure:
    levels = levels_of([entrant.example for entrant in entrants])
    lines: dict[str, Trend] = defaultdict(dict)
    for entrant in entrants:
        own = levels[entrant.example]
        x = own[factor] if is_number(own[factor]) else None
        name = entrant.name if x is None else _line_name(entrant.example, own, factor)
        lines[name] |= dict.fromkeys(entrant.rows.values(), x)
    return _trends(results, lines, factor.title)


def learning_curves(results: Results) -> Figure:
    axes = [axis for axis in varying(results.rows) if axis != "train_size"]
    lines: dict[str, Trend] = defaultdict(dict)
    for result in results.corpora:
        for row in result.rows:
            if row.status == "ok":
                lines[row_name(row, axes)][row] = row.train_size or result.train_texts
    return _trends(results, lines, "training texts", always_log=True)


def score_against_cost(results: Results, entrants: Sequence[Entrant]) -> Figure:
    """`entrants` have times on every corpus. Steps join those that nothing cheaper beats."""
    metric = results.experiment.metric
    costs = np.array([entrant.mean(lambda row: row.fit_seconds) for entrant in entrants], float)
    scores = 100 * np.array([one.mean(lambda row: row.score(metric)) for one in entrants], float)
    order = np.lexsort((-scores, costs))
    best_so_far = np.maximum.accumulate(scores[order])
    frontier = order[np.diff(best_so_far, prepend=-np.inf) > 0]
    figure = Figure((7, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.step(costs[frontier], scores[frontier], where="post", color="#bbb", linewidth=1)
    ranked = [entrants[at] for at in np.argsort(-scores)]
    baselines = baseline_rows([entrant.example for entrant in ranked], results.experiment)
    baseline = next((entrant.name for entrant in ranked if entrant.example in baselines), None)
    names = [entrant.name for entrant in [*(entrants[at] for at in frontier[::-1]), *ranked]]
    styles: dict[str, Style] = {
        name: style | {"linestyle": "", "markersize": 10 if name == baseline else 6}
        for name, style in line_styles(names, baseline).items()
    }
    unnamed: Style = GREY | {"markersize": 7}
    for entrant, cost, score in zip(entrants, costs, scores, strict=True):
        axes.plot(cost, score, **styles.get(entrant.name, unnamed))
    axes.set(xscale="log", xlabel="seconds to fit one split", ylabel=f"{metric} (%)")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter("")
    if costs.max() < _DECADES_RATIO**2 * costs.min():
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.grid()
    add_legend(figure, styles, [entrant.name for entrant in entrants], loc="outside right center")
    return figure


def _trends(
    results: Results, lines: Mapping[str, Trend], label: str, always_log: bool = False
) -> Figure:
    """A panel for each corpus. A few lines get bands, for their 95% intervals."""
    metric = results.experiment.metric
    places = {row: x for line in lines.values() for row, x in line.items()}
    names = sorted(lines, key=lambda name: -np.mean([row.score(metric) for row in lines[name]]))
    names.sort(key=lambda name: _is_level(lines[name]))  # Level lines are the first to go grey.
    baselines = set(baseline_rows(list(places), results.experiment))
    dashed = [name for name in names if baselines.issuperset(lines[name])]
    styles = line_styles(names, dashed[0] if len(dashed) == 1 and len(names) > 1 else None)
    for name in styles:
        if _is_level(lines[name]):
            styles[name] = level(styles[name])
    corpora = [result.name for result in results.corpora]
    across = 3 if max(map(len, styles)) <= _SHORT_NAME else 2
    figure, panels = corpus_panels(corpora, legend_lines=len(styles) // across + 1)
    for corpus, axes in zip(corpora, panels, strict=True):
        for name in names:
            if own := {row: x for row, x in lines[name].items() if row.corpus == corpus}:
                style = styles.get(name, GREY)
                _draw_line(axes, own, metric, style, banded=len(names) <= _MOST_BANDS)
        _scale(axes, (x for row, x in places.items() if row.corpus == corpus), always_log)
        axes.set_xlabel(shorten(label, 40))
    figure.supylabel(f"{metric} (%)", fontsize="medium")
    add_legend(figure, styles, names, loc="outside lower center", ncols=across)
    return figure


def _is_level(line: Trend) -> bool:
    return next(iter(line.values())) is None


def _draw_line(axes: Axes, line: Trend, metric: str, style: Style, banded: bool) -> None:
    if _is_level(line):
        draw_level(axes, 100 * next(iter(line)).score(metric), style)
        return
    rows = sorted(line, key=lambda row: line[row] or 0)
    x = np.array([line[row] for row in rows], float)
    axes.plot(x, [100 * row.score(metric) for row in rows], **style)
    if banded:
        ends = 100 * np.array([row.interval or (np.nan, np.nan) for row in rows])
        axes.fill_between(x, ends[:, 0], ends[:, 1], color=style["color"], alpha=0.12, linewidth=0)


def _scale(axes: Axes, values: Iterable[float | None], always_log: bool) -> None:
    ticks = sorted({value for value in values if value is not None})
    if ticks and ticks[0] > 0 and (always_log or ticks[-1] > _DECADES_RATIO * ticks[0]):
        axes.set_xscale("log")
    if len(ticks) <= _MOST_TICKS:
        axes.set_xticks(ticks, [f"{tick:,g}" for tick in ticks])
        axes.minorticks_off()


def _line_name(row: Row, levels: Levels, swept: Factor) -> str:
    rest = []
    for factor, value in levels.items():
        if factor.is_setting and factor != swept and value is not None:
            rest.append(f"{factor.title} {level_text(factor, value)}")
        elif factor.axis in COMPONENTS and factor not in (SCHEME, swept) and value is not None:
            rest.append(value)
        elif factor.axis in SWEEPS and (cut := row.describe([factor.axis])):
            rest.append(cut)
    return f"{scheme_name(row)} ({', '.join(rest)})" if rest else scheme_name(row)
