"""A table of raw text and numbers, before it is laid out in any format."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from math import ceil
from typing import Any, Literal

Mark = Literal["best", "tied"]
Sign = Literal["up", "down"]
Patterns = dict[Mark | Sign, str]
"""What a layout puts a cell's text in, for each mark and sign."""


@dataclass(frozen=True)
class Shown:
    """A cell that people read as `text`, and that CSV holds as `value`."""

    value: Any
    text: str
    mark: Mark | None = None
    sign: Sign | None = None
    """Where it differs significantly from a baseline."""


@dataclass
class Table:
    """Cells are text, numbers, None or `Shown`. CSV leaves out the title and the notes."""

    columns: list[str]
    rows: list[list[Any]]
    title: str = ""
    notes: list[str] = field(default_factory=list)
    groups: list[str] = field(default_factory=list)
    """For each column, the heading that it shares with its neighbours."""
    label: str = ""
    """What LaTeX refers to it by, after `tab:`."""

    @classmethod
    def of_columns(
        cls, columns: Mapping[str, Sequence[Any]], title: str, notes: Sequence[str] = ()
    ) -> "Table":
        rows = [list(row) for row in zip(*columns.values(), strict=True)]
        return cls(list(columns), rows, title, list(notes))

    def headings(self) -> list[str]:
        """For layouts that have one line of them."""
        if not self.groups:
            return self.columns
        return [" ".join(pair).strip() for pair in zip(self.groups, self.columns, strict=True)]

    def spans(self) -> list[tuple[str, int]]:
        """Each group, and how many columns it covers."""
        return [(group, len(list(run))) for group, run in groupby(self.groups)]

    def values(self) -> list[list[Any]]:
        """Column by column, as a file holds them."""
        return [
            [row[at].value if isinstance(row[at], Shown) else row[at] for row in self.rows]
            for at in range(len(self.columns))
        ]


ABSENT = Shown(None, "-")


def percent(share: float | None, mark: Mark | None = None) -> Shown:
    """A score: 0.85123 in CSV, and 85.12 elsewhere."""
    return Shown(share, "" if share is None else f"{100 * share:.2f}", mark)


def shown(cell: Any) -> Shown:
    if isinstance(cell, Shown):
        return cell
    if isinstance(cell, bool):
        return Shown(str(cell), "yes" if cell else "no")
    if isinstance(cell, int | float):
        return Shown(cell, f"{cell:,}" if isinstance(cell, int) else f"{cell:.4f}")
    return Shown(cell, "" if cell is None else str(cell))


def decorated(cell: Shown, escape: Callable[[str], str], patterns: Patterns) -> str:
    text = escape(cell.text)
    if cell.mark:
        text = patterns[cell.mark] % text
    if cell.sign:
        text = patterns[cell.sign] % text
    return text


def even_parts(items: list[Any], most: int) -> list[list[Any]]:
    """As few runs of at most `most` items as will do, and always one."""
    count = max(ceil(len(items) / max(most, 1)), 1)
    return [items[at * len(items) // count : (at + 1) * len(items) // count] for at in range(count)]
