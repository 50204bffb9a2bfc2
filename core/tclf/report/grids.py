"""Scores laid out as in the papers: one setting against the schemes."""

from collections.abc import Iterator, Sequence

from tclf.report.leaderboard import axis_cell, legend, marks
from tclf.report.tables import ABSENT, Table, even_parts, percent
from tclf.workflows.results import CorpusResult, Row, varying

SWEEPS = ("features", "threshold")
_SCHEMES_ACROSS_A_PAGE = 8


def panels(rows: Sequence[Row], axis: str) -> dict[str, list[Row]]:
    """Groups, by title, within which only the scheme and `axis` vary.

    A row that keeps every term has no selector, and ends the sweep of each. Rows that have no
    terms, such as an encoder's, are in none.
    """
    rows = [row for row in rows if row.tokenizer]
    fields = [name for name in varying(rows) if name not in ("scheme", axis)]
    groups: dict[str, list[Row]] = {}
    for row in rows:
        if axis not in SWEEPS or getattr(row, axis) is not None:
            groups.setdefault(row.describe(fields), []).append(row)
    if axis in SWEEPS:
        whole = [row for row in rows if row.features is None and row.threshold is None]
        apart = [name for name in fields if name not in ("selector", *SWEEPS)]
        for group in groups.values():
            ends = [row for row in whole if row.describe(apart) == group[0].describe(apart)]
            group.extend(row for row in ends if row.selector in (None, group[0].selector))
    return groups


def grids(result: CorpusResult, metric: str, axis: str, format: str, width: int) -> Iterator[Table]:
    """With schemes across a page but down a terminal, cut into tables that fit `width`."""
    ranked, marked = result.ranked(metric), marks(result, metric)
    order = list(
        dict.fromkeys(row.scheme for row in (ranked if format == "table" else result.rows))
    )
    for title, rows in panels(result.rows, axis).items():
        steps = list(dict.fromkeys(_step(row, axis) for row in rows))
        scores = {
            (row.scheme, _step(row, axis)): percent(row.score(metric), marked[row])
            for row in rows
            if row.status == "ok"
        }
        present = {scheme for scheme, _ in scores}
        schemes = [scheme for scheme in order if scheme in present]
        if not schemes:
            continue
        caption = ", ".join(filter(None, [f"{result.name}: {metric} by {axis}", title]))
        if format == "table":
            room = width - min(max(map(len, schemes)), width // 3)
            for part in even_parts(steps, room // (max(6, *map(len, steps)) + 2)):
                body = [
                    [name, *(scores.get((name, at), ABSENT) for at in part)] for name in schemes
                ]
                yield Table(["scheme", *part], body, caption)
        else:
            for part in even_parts(schemes, _SCHEMES_ACROSS_A_PAGE):
                body = [[at, *(scores.get((name, at), ABSENT) for name in part)] for at in steps]
                yield Table([axis, *part], body, caption, [legend(format) + "."])


def _step(row: Row, axis: str) -> str:
    return axis_cell(row, axis).text or "none"
