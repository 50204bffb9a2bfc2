"""Schemes against classifiers, without and with a tuned selection of terms."""

from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean, mode
from typing import Any

from tclf.report.leaderboard import heading
from tclf.report.papers.cells import grouped
from tclf.report.tables import ABSENT, Shown, Table, percent
from tclf.workflows.paper import Paper
from tclf.workflows.results import Results, Row, varying

_KEY = (
    "Thresholds, in brackets, and other settings are chosen inside the training part. "
    "(test pick) is optimistic: it is the best of the same settings on the test part itself."
)


def tables(paper: Paper, comparison: Results, format: str) -> Iterator[Table]:
    metric = comparison.experiment.metric
    for result in comparison.corpora:
        # A terminal is too narrow for both halves side by side.
        whole = {"without and with": result.rows}
        for side, rows in (_sides(result.rows) if format == "table" else whole).items():
            title = heading(replace(result, rows=rows), comparison.experiment)
            yield _grid(f"{title}; {metric} {side} the constraint", rows, metric)
    best, effects = [], []
    for result in comparison.corpora:
        ranked = result.ranked(metric)
        for side, rows in _sides(ranked).items():
            top = rows[0]
            best.append([top.corpus, side, top.scheme, top.classifier, _tuned(top, metric)])
        plain = {_place(row): row for row in ranked if row.selector is None}
        if pairs := [(plain[_place(r)], r) for r in ranked if r.selector and _place(r) in plain]:
            effects.append([result.name, *_effect(pairs, metric)])
    columns = ["corpus", "constraint", "scheme", "classifier", metric]
    note = "The best of many on the test part, and so a little optimistic."
    yield Table(columns, best, "The best of each corpus", [note])
    columns = ["corpus", "terms kept", "change", "better", "same", "worse", "test pick's change"]
    note = f"Means over schemes and classifiers; changes are in points of {metric}."
    yield Table(columns, effects, "What the constraint does", [note, _KEY])


def _side(row: Row) -> str:
    return "with" if row.selector else "without"


def _sides(rows: list[Row]) -> dict[str, list[Row]]:
    return grouped(sorted(rows, key=lambda row: row.selector is not None), _side)


def _place(row: Row) -> tuple[str, str, str]:
    return row.tokenizer, row.scheme, row.classifier


def _grid(title: str, rows: list[Row], metric: str) -> Table:
    sides = _sides(rows)
    rows = [row for half in sides.values() for row in half]
    parts = [name for name in varying(rows) if name not in ("scheme", "classifier")]
    schemes, body = grouped(rows, lambda row: row.scheme), []
    for scheme, own in schemes.items():
        body.append([scheme, *(_tuned(row, metric) for row in own)])
        if any(row.tuned and row.test_pick for row in own):
            body.append(["(test pick)", *map(_test_pick, own)])
        if any(row.published is not None for row in own):
            body.append(["(published)", *(percent(row.published) for row in own)])
        body.append(["(terms)", *(None if row.terms is None else round(row.terms) for row in own)])
    table = Table(["scheme"], body, title)
    for row in schemes[rows[0].scheme]:
        name = row.describe(["classifier", *parts]) if parts else row.classifier
        table.columns.append(f"{name} {_side(row)}" if len(sides) > 1 else name)
    if any(line[0] == "(test pick)" for line in body):
        table.notes.append("(test pick) is optimistic: its settings are chosen on the test part.")
    return table


def _tuned(row: Row, metric: str) -> Shown:
    """With the commonest choice over the splits."""
    if row.status != "ok":
        return ABSENT
    settings = mode(tuple(choice.items()) for choice in row.tuned) if row.tuned else ()
    return _cell(row.score(metric), dict(settings))


def _test_pick(row: Row) -> Shown | None:
    pick = row.test_pick
    return _cell(pick["score"], pick["settings"]) if pick and row.tuned else None


def _cell(score: float, settings: dict[str, Any]) -> Shown:
    """The score comes last, so that scores line up."""
    words = [f"{key}={value}" for key, value in settings.items() if key != "threshold"]
    words += [f"({settings['threshold']})"] if "threshold" in settings else []
    return Shown(score, " ".join([*words, percent(score).text]))


def _effect(pairs: list[tuple[Row, Row]], metric: str) -> list[Any]:
    kept = fmean((cut.terms or 0) / (whole.terms or 1) for whole, cut in pairs)
    changes = [round(cut.score(metric) - whole.score(metric), 12) for whole, cut in pairs]
    picks = [
        cut.test_pick["score"] - whole.test_pick["score"]
        for whole, cut in pairs
        if cut.test_pick and whole.test_pick
    ]
    counts = sum(gap > 0 for gap in changes), changes.count(0), sum(gap < 0 for gap in changes)
    return [Shown(kept, f"{kept:.0%}"), _points(changes), *counts, _points(picks)]


def _points(changes: list[float]) -> Shown:
    return Shown(fmean(changes), f"{100 * fmean(changes):+.2f}") if changes else ABSENT
