"""A table of raw text and numbers, before it is laid out in any format."""

from collections.abc import Callable
from dataclasses import dataclass, field
from math import ceil
from typing import Any, Literal

Mark = Literal["best", "tied"]


@dataclass(frozen=True)
class Shown:
    """A cell that people read as `text`, and that CSV holds as `value`."""

    value: Any
    text: str
    mark: Mark | None = None


@dataclass
class Table:
    """Cells are text, numbers, None or `Shown`. CSV leaves out the title and the notes."""

    columns: list[str]
    rows: list[list[Any]]
    title: str = ""
    notes: list[str] = field(default_factory=list)

    def values(self) -> list[list[Any]]:
        """Column by column, as a file holds them."""
        return [
            [row[at].value if isinstance(row[at], Shown) else row[at] for row in self.rows]
            for at in range(len(self.columns))
        ]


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


def marked(cell: Shown, escape: Callable[[str], str], best: str, tied: str) -> str:
    return {"best": best, "tied": tied, None: "%s"}[cell.mark] % escape(cell.text)


def even_parts(items: list[Any], most: int) -> list[list[Any]]:
    """As few runs of at most `most` items as will do, and always one."""
    count = max(ceil(len(items) / max(most, 1)), 1)
    return [items[at * len(items) // count : (at + 1) * len(items) // count] for at in range(count)]
