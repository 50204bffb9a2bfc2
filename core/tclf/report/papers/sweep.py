"""Schemes against numbers of features, with the published figures under ours."""

from collections.abc import Iterator
from statistics import fmean
from typing import Any

from tclf.report.leaderboard import axis_cell
from tclf.report.papers.cells import grouped, mean_score, score_cell
from tclf.report.tables import ABSENT, Shown, Table, percent
from tclf.workflows.paper import Paper
from tclf.workflows.results import Results, Row, varying


def tables(paper: Paper, comparison: Results, format: str) -> Iterator[Table]:
    metric, rows = comparison.experiment.metric, comparison.rows
    parts = [name for name in varying(rows) if name in ("tokenizer", "selector")]

    def learner(row: Row) -> str:
        return row.describe(["classifier", *parts])

    panels = grouped(rows, lambda row: (row.corpus, learner(row)))
    for (corpus, name), own in panels.items():
        yield _panel(paper, f"{corpus}, {name}: {metric} by terms kept", own, metric)
    for name, own in grouped(rows, learner).items():
        yield _means(f"{name}: mean {metric} over each row above", own, metric)
    if gaps := [line for key, own in panels.items() if (line := _gaps(paper, key, own, metric))]:
        columns = ["corpus", "classifier", "cells", "mean gap", "largest gap"]
        table = Table(columns, gaps, "Distance from the published figures, in points")
        if any(paper.erratum(row.corpus, row.axes) for row in rows):
            table.notes.append("Figures that are known to be misprinted are left out.")
        yield table


def _panel(paper: Paper, title: str, rows: list[Row], metric: str) -> Table:
    schemes, body = grouped(rows, lambda row: row.scheme), []
    for scheme, own in schemes.items():
        body.append([scheme, *(score_cell(row, metric) for row in own)])
        if any(row.published is not None for row in own):
            body.append(["(published)", *(percent(row.published) for row in own)])
        body += [[f"({other})", *(score_cell(row, other) for row in own)] for other in paper.also]
    steps = [
        str(row.features or axis_cell(row, "threshold").text or "all")
        for row in schemes[rows[0].scheme]
    ]
    notes = dict.fromkeys(paper.erratum(row.corpus, row.axes) for row in rows if row.published)
    return Table(["scheme", *steps], body, title, list(filter(None, notes)))


def _means(title: str, rows: list[Row], metric: str) -> Table:
    columns: dict[str, list[Any]] = {}
    for corpus, own in grouped(rows, lambda row: row.corpus).items():
        means = [mean_score(same, metric) for same in grouped(own, lambda row: row.scheme).values()]
        best = max(mean or 0 for mean in means)
        columns[corpus] = [
            ABSENT if mean is None else percent(mean, "best" if mean == best else None)
            for mean in means
        ]
    schemes = dict.fromkeys(row.scheme for row in rows)
    body = [list(line) for line in zip(schemes, *columns.values(), strict=True)]
    note = "The highest is marked. `tclf compare` says which differences are real."
    return Table(["scheme", *columns], body, title, [note])


def _gaps(paper: Paper, names: tuple[str, str], rows: list[Row], metric: str) -> list[Any] | None:
    gaps = [
        100 * abs(row.score(metric) - row.published)
        for row in rows
        if row.status == "ok"
        and row.published is not None
        and not paper.erratum(row.corpus, row.axes)
    ]
    if not gaps:
        return None
    return [*names, len(gaps), *(Shown(gap, f"{gap:.3f}") for gap in (fmean(gaps), max(gaps)))]
