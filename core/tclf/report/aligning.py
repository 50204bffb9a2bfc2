"""A stream of rows on a terminal, one line each. Rich would need them all, and 0.3 ms for each."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from tclf.base.escaping import shorten
from tclf.report.tables import shown
from tclf.report.writers.cells import Batches, listed

_GAP = "  "
_LONGEST_CELL, _WIDEST_PROSE, _NARROWEST_PROSE = 200, 60, 20


@dataclass
class _Slot:
    width: int
    numeric: bool
    prose: bool
    """Only prose is cut to fit. An answer or an id that is too long pushes its line along."""


def aligned_text(names: Sequence[str], batches: Batches) -> Iterator[str]:
    """The first batch sets the widths."""
    slots: list[_Slot] = []
    for batch in batches:
        columns = list(map(listed, batch))
        if not slots:
            slots = _slots(names, columns)
            yield _lines([[name] for name in names], slots)
            yield "-" * _width(slots) + "\n"
        yield _lines(columns, slots)


def _slots(names: Sequence[str], columns: list[list[Any]]) -> list[_Slot]:
    from rich.cells import cell_len

    slots, first_answer = [], names.index("label")
    for at, (name, values) in enumerate(zip(names, columns, strict=True)):
        texts = set(map(_text, values))
        width = max(map(cell_len, [_text(name), *texts]))
        prose = at < first_answer and (name == "text" or any(" " in text for text in texts))
        if name == "text" and len(values) == 1:  # The first line from a pipe says little.
            width = _WIDEST_PROSE // 2
        numeric = all(isinstance(value, int | float) for value in values)
        slots.append(_Slot(min(width, _WIDEST_PROSE) if prose else width, numeric, prose))
    room = shutil.get_terminal_size().columns
    while _width(slots) > room:
        loose = [slot for slot in slots if slot.prose and slot.width > _NARROWEST_PROSE]
        if not loose:
            break
        max(loose, key=lambda slot: slot.width).width -= 1
    return slots


def _lines(columns: list[list[Any]], slots: list[_Slot]) -> str:
    from rich.cells import cell_len, set_cell_size

    def fitted(value: Any, slot: _Slot) -> str:
        text = _text(value)
        spare = slot.width - cell_len(text)
        if spare < 0 and slot.prose:
            return set_cell_size(text, slot.width - 1) + "…"
        return " " * spare + text if slot.numeric else text + " " * spare

    rows = zip(*columns, strict=True)
    return "".join(_GAP.join(map(fitted, row, slots)).rstrip() + "\n" for row in rows)


def _text(value: Any) -> str:
    """An integer is an id or a label, so it gets no commas."""
    text = str(value) if isinstance(value, int | str) else shown(value).text
    return shorten(text, _LONGEST_CELL)


def _width(slots: list[_Slot]) -> int:
    return sum(slot.width for slot in slots) + len(_GAP) * (len(slots) - 1)
