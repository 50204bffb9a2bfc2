"""Figures of a ranking, and of the papers' sweeps over the terms kept."""

from itertools import pairwise, product
from math import ceil
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from tclf.base.escaping import shorten
from tclf.report.entrants import at_largest_size
from tclf.report.grids import panels
from tclf.report.leaderboard import marks
from tclf.report.styles import (
    COLOURS,
    GREY,
    MOST_PANELS,
    add_legend,
    draw_level,
    level,
    line_styles,
)
from tclf.report.verdict import row_name
from tclf.workflows.experiment import Experiment
from tclf.workflows.results import CorpusResult, Ranking, Row, baseline_rows, varying

_MARKS = {"best": ("best", "#d55e00"), "tied": ("tied with it", "#0072b2"), None: ("worse", "#888")}
_MOST_NAMES = 50
_MOST_TICKS, _MOST_UPRIGHT_TICKS = 12, 7


def score_intervals(result: CorpusResult, experiment: Experiment) -> Figure:
    ranked = at_largest_size(result, experiment.metric)
    rows, fields, marked = ranked[:_MOST_NAMES], varying(ranked), marks(result, experiment.metric)
    figure = Figure((7, 1.3 + 0.17 * len(rows)), layout="constrained")
    axes = figure.subplots()
    for kind, (label, colour) in _MARKS.items():
        if places := [at for at, row in enumerate(rows) if marked[row] == kind]:
            scores = [100 * rows[at].score(experiment.metric) for at in places]
            ends = 100 * np.array([rows[at].interval for at in places], float)
            axes.hlines(places, ends[:, 0], ends[:, 1], colour, linewidth=1.2)
            axes.plot(scores, places, "o", color=colour, markersize=4, label=label)
    axes.set_yticks(range(len(rows)), [shorten(row_name(row, fields), 50) for row in rows], size=8)
    axes.set(ylim=(len(rows) - 0.4, -0.6), xlabel=f"{experiment.metric} (%), with 95% interval")
    axes.set_title(shorten(result.name, 40) + _cut_short(rows, ranked))
    axes.grid(axis="x")
    figure.legend(loc="outside lower center", ncols=3)
    return figure


def cut_sweep(result: CorpusResult, experiment: Experiment, axis: str) -> Figure:
    """Score against feature count, or score and terms kept against threshold."""
    ranked, metric = result.ranked(experiment.metric), experiment.metric
    every = panels([row for row in result.rows if row.status == "ok"], axis)
    groups = list(every.items())[:MOST_PANELS]
    measures: dict[str, Any] = {f"{metric} (%)": lambda row: 100 * row.score(metric)}
    if axis == "threshold":
        measures["terms kept"] = lambda row: row.terms
    count = len(groups) * len(measures)
    across = min(count, 2)
    down = ceil(count / across)
    figure = Figure((2.5 + 4 * across, 0.6 + 3.1 * down), layout="constrained")
    baseline = next(iter(baseline_rows(ranked, experiment)), None)
    styles = line_styles([row.scheme for row in ranked], baseline.scheme if baseline else None)
    termless = [row for row in at_largest_size(result, metric) if not row.tokenizer]
    styles |= {row.scheme: level(styles[row.scheme]) for row in termless if row.scheme in styles}
    firsts: dict[str, Axes] = {}
    for slot, ((title, rows), label) in enumerate(product(groups, measures), 1):
        axes = figure.add_subplot(down, across, slot, sharey=firsts.get(label))
        firsts.setdefault(label, axes)
        if label == "terms kept" and _spans_decades([row.terms or 0 for row in ranked]):
            axes.set_yscale("symlog", linthresh=1)
            axes.yaxis.set_major_formatter("{x:,.0f}")
        _lines(axes, rows, axis, measures[label], styles)
        for row in termless if label != "terms kept" else ():
            if row.classifier in (None, rows[0].classifier):
                draw_level(axes, 100 * row.score(metric), styles.get(row.scheme, GREY))
        axes.set(title=shorten(title, 60), ylabel=label, xlabel=axis)
    add_legend(figure, styles, [row.scheme for row in ranked], loc="outside right center")
    part = f" ({len(groups)} of {len(every)} panels)" if len(groups) < len(every) else ""
    figure.suptitle(shorten(result.name, 60) + part)
    return figure


def rank_diagram(ranking: Ranking) -> Figure:
    """Demšar's diagram: the better half is named on the left, and the rest on the right."""
    standings, reach = ranking.standings[:_MOST_NAMES], ranking.critical_difference
    fields = varying([standing.rows[0] for standing in ranking.standings])
    ranks = np.array([standing.mean_rank for standing in standings])
    lasts = (np.searchsorted(ranks, ranks + reach) - 1).tolist()
    bars = [
        (first, last)
        for first, (before, last) in enumerate(pairwise([0, *lasts]))
        if last > max(before, first)
    ]
    half, top = (len(ranks) + 1) // 2, 1 + 0.45 * len(bars)
    low, high = 1, max(np.ceil(ranks[-1]), 2)
    figure = Figure((9, 1 + 0.19 * (top + half)), layout="constrained")
    axes = figure.subplots()
    for place, (standing, rank) in enumerate(zip(standings, ranks, strict=True)):
        left = place < half
        edge, depth = (low, top + place) if left else (high, top + len(ranks) - 1 - place)
        axes.plot([rank, rank, edge], [0, depth, depth], color="#888", linewidth=0.7, clip_on=False)
        name = f"  {shorten(row_name(standing.rows[0], fields), 44)}  {rank:.2f}  "
        axes.text(edge, depth, name, ha="right" if left else "left", va="center", size=8)
    for step, (first, last) in enumerate(bars):
        depths = [0.5 + 0.45 * step] * 2
        axes.plot(ranks[[first, last]], depths, color=COLOURS[0], linewidth=2.5, clip_on=False)
    axes.set(xlim=(low, high), ylim=(top + half, 0), yticks=[])
    axes.xaxis.set(ticks_position="top", major_locator=MaxNLocator(integer=True))
    axes.spines[:].set_visible(False)
    axes.spines["top"].set_visible(True)
    title = f"Mean rank over {len(standings[0].rows)} corpora; critical difference {reach:.2f}"
    axes.set_title(title + _cut_short(standings, ranking.standings))
    return figure


def _spans_decades(counts: list[float]) -> bool:
    return max(counts) > 30 * max(min(counts), 1)


def _cut_short(shown: list[Any], every: list[Any]) -> str:
    return f" (the best {len(shown)} of {len(every):,})" if len(shown) < len(every) else ""


def _lines(axes: Axes, rows: list[Row], axis: str, measure: Any, styles: dict[str, Any]) -> None:
    """Steps are evenly spaced, as in the papers. Keeping every term is the step at one end."""
    steps: list[Any] = sorted({getattr(row, axis) for row in rows} - {None})
    names = [f"{step:,}" if axis == "features" else f"{step:g}" for step in steps]
    if any(getattr(row, axis) is None for row in rows):
        at, name = (len(steps), "all") if axis == "features" else (0, "none")
        steps.insert(at, None)
        names.insert(at, name)
    lines: dict[str, Any] = {}
    for row in rows:
        line = lines.setdefault(row.scheme, np.full(len(steps), np.nan))
        line[steps.index(getattr(row, axis))] = measure(row)
    for scheme, line in lines.items():
        axes.plot(line, **styles.get(scheme, GREY))
    every = ceil(len(steps) / _MOST_TICKS)
    rotation = 45 if len(steps) > _MOST_UPRIGHT_TICKS else 0
    axes.set_xticks(range(len(steps))[::every], names[::every], rotation=rotation)
    axes.grid()
