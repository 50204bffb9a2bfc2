"""Figures of score against a number: a parameter, the training texts, or the time taken."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from tclf.base.escaping import shorten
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
from tclf.report.methods import Entrant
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


class Point(NamedTuple):
    line: str
    x: float | None
    """None for a row that is drawn level across the panel."""
    row: Row


def parameter_sweep(results: Results, methods: Sequence[Entrant], factor: Factor) -> Figure:
    levels, points = levels_of([method.example for method in methods]), []
    for method in methods:
        own = levels[method.example]
        x = own[factor] if is_number(own[factor]) else None
        line = method.name if x is None else _line_name(method.example, own, factor)
        points += [Point(line, x, row) for row in method.rows.values()]
    return _trends(results, points, factor.title)


def learning_curves(results: Results) -> Figure:
    axes = [axis for axis in varying(results.rows) if axis != "train_size"]
    points = [
        Point(row_name(row, axes), row.train_size or result.train_texts, row)
        for result in results.corpora
        for row in result.rows
        if row.status == "ok"
    ]
    return _trends(results, points, "training texts", always_log=True)


def score_against_cost(results: Results, methods: Sequence[Entrant]) -> Figure:
    """`methods` have times on every corpus. Steps join those that nothing cheaper beats."""
    metric = results.experiment.metric
    costs = np.array([method.mean(lambda row: row.fit_seconds) for method in methods], float)
    scores = 100 * np.array([one.mean(lambda row: row.score(metric)) for one in methods], float)
    order = np.lexsort((-scores, costs))
    best_so_far = np.maximum.accumulate(scores[order])
    frontier = order[np.diff(best_so_far, prepend=-np.inf) > 0]
    figure = Figure((7, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.step(costs[frontier], scores[frontier], where="post", color="#bbb", linewidth=1)
    ranked = [methods[at] for at in np.argsort(-scores)]
    baselines = baseline_rows([method.example for method in ranked], results.experiment)
    baseline = next((method.name for method in ranked if method.example in baselines), None)
    names = [method.name for method in [*(methods[at] for at in frontier[::-1]), *ranked]]
    styles: dict[str, Style] = {
        name: style | {"linestyle": "", "markersize": 10 if name == baseline else 6}
        for name, style in line_styles(names, baseline).items()
    }
    unnamed: Style = GREY | {"markersize": 7}
    for method, cost, score in zip(methods, costs, scores, strict=True):
        axes.plot(cost, score, **styles.get(method.name, unnamed))
    axes.set(xscale="log", xlabel="seconds to fit one split", ylabel=f"{metric} (%)")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter("")
    if costs.max() < _DECADES_RATIO**2 * costs.min():
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.grid()
    add_legend(figure, styles, [method.name for method in methods], loc="outside right center")
    return figure


def _trends(
    results: Results, points: Sequence[Point], label: str, always_log: bool = False
) -> Figure:
    """A panel for each corpus. A few lines get bands, for their 95% intervals."""
    metric = results.experiment.metric
    lines: dict[str, list[Point]] = {}
    for point in points:
        lines.setdefault(point.line, []).append(point)
    names = sorted(lines, key=lambda name: -np.mean([one.row.score(metric) for one in lines[name]]))
    names.sort(key=lambda name: lines[name][0].x is None)  # Level lines are the first to go grey.
    baselines = set(baseline_rows([point.row for point in points], results.experiment))
    dashed = [name for name in names if all(one.row in baselines for one in lines[name])]
    styles = line_styles(names, dashed[0] if len(dashed) == 1 and len(names) > 1 else None)
    for name in styles:
        if lines[name][0].x is None:
            styles[name] = level(styles[name])
    corpora = [result.name for result in results.corpora]
    across = 3 if max(map(len, styles)) <= _SHORT_NAME else 2
    figure, panels = corpus_panels(corpora, legend_lines=len(styles) // across + 1)
    for corpus, axes in zip(corpora, panels, strict=True):
        for name in names:
            if own := [point for point in lines[name] if point.row.corpus == corpus]:
                style = styles.get(name, GREY)
                _line(axes, own, metric, style, banded=len(names) <= _MOST_BANDS)
        _scale(axes, (point.x for point in points if point.row.corpus == corpus), always_log)
        axes.set_xlabel(shorten(label, 40))
    figure.supylabel(f"{metric} (%)", fontsize="medium")
    add_legend(figure, styles, names, loc="outside lower center", ncols=across)
    return figure


def _line(axes: Axes, points: list[Point], metric: str, style: Style, banded: bool) -> None:
    if points[0].x is None:
        draw_level(axes, 100 * points[0].row.score(metric), style)
        return
    points = sorted(points, key=lambda point: point.x or 0)
    x = np.array([point.x for point in points], float)
    axes.plot(x, [100 * point.row.score(metric) for point in points], **style)
    if banded:
        ends = 100 * np.array([point.row.interval or (np.nan, np.nan) for point in points])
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
