"""What both layouts need to fill their tables."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from statistics import fmean
from typing import TypeVar

from tclf.report.tables import ABSENT, Shown, percent
from tclf.workflows.results import Row

Key = TypeVar("Key", bound=Hashable)


def grouped(rows: Iterable[Row], key: Callable[[Row], Key]) -> dict[Key, list[Row]]:
    groups: dict[Key, list[Row]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


def score_cell(row: Row, metric: str) -> Shown:
    return percent(row.score(metric)) if row.status == "ok" else ABSENT


def mean_score(rows: Sequence[Row], metric: str) -> float | None:
    """None unless they all ran, since a mean over some could not be compared with the rest."""
    complete = rows and all(row.status == "ok" for row in rows)
    return fmean(row.score(metric) for row in rows) if complete else None
