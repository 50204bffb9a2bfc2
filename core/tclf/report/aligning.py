"""A stream of rows on a terminal, one line each. Rich would need them all, and 0.3 ms for each."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from tclf.base.escaping import shorten
from tclf.report.tables import shown
from tclf.report.writers.cells import Batches, listed

_GAP = "  "
_LONGEST_CELL, _WIDEST_PROSE, _NARROWEST_PROSE = 200, 60, 20
_Fitter = Callable[[Any], str]
"""Pads or cuts a value to its column's width."""


def aligned_text(names: Sequence[str], batches: Batches) -> Iterator[str]:
    """The first batch sets the widths."""
    fitters: list[_Fitter] = []
    for batch in batches:
        columns = list(map(listed, batch))
        if not fitters:
            prose = _prose_columns(names, columns)
            widths = _widths(names, columns, prose)
            for at, (values, width) in enumerate(zip(columns, widths, strict=True)):
                numeric = all(isinstance(value, int | float) for value in values)
                fitters.append(_fitter(width, flush_right=numeric, cut=at in prose))
            yield _lines([[name] for name in names], fitters)
            yield "-" * _line_width(widths) + "\n"
        yield _lines(columns, fitters)


def _prose_columns(names: Sequence[str], columns: list[list[Any]]) -> list[int]:
    """Only prose is cut to fit. An answer or an id that is too long pushes its line along."""
    return [
        at
        for at in range(names.index("label"))
        if names[at] == "text" or any(" " in _text(value) for value in columns[at])
    ]


def _widths(names: Sequence[str], columns: list[list[Any]], prose: list[int]) -> list[int]:
    from rich.cells import cell_len

    widths = []
    for at, (name, values) in enumerate(zip(names, columns, strict=True)):
        width = max(map(cell_len, set(map(_text, [name, *values]))))
        if name == "text" and len(values) == 1:  # The first line from a pipe says little.
            width = _WIDEST_PROSE // 2
        widths.append(min(width, _WIDEST_PROSE) if at in prose else width)
    room = shutil.get_terminal_size().columns
    while prose and _line_width(widths) > room:
        widest = max(prose, key=widths.__getitem__)
        if widths[widest] <= _NARROWEST_PROSE:
            break
        widths[widest] -= 1
    return widths


def _fitter(width: int, flush_right: bool, cut: bool) -> _Fitter:
    from rich.cells import cell_len, set_cell_size

    def fitted(value: Any) -> str:
        text = _text(value)
        spare = width - cell_len(text)
        if spare < 0 and cut:
            return set_cell_size(text, width - 1) + "…"
        return " " * spare + text if flush_right else text + " " * spare

    return fitted


def _lines(columns: list[list[Any]], fitters: list[_Fitter]) -> str:
    cells = [map(fitted, values) for fitted, values in zip(fitters, columns, strict=True)]
    return "".join(_GAP.join(row).rstrip() + "\n" for row in zip(*cells, strict=True))


def _text(value: Any) -> str:
    """An integer is an id or a label, so it gets no commas."""
    text = str(value) if isinstance(value, int | str) else shown(value).text
    return shorten(text, _LONGEST_CELL)


def _line_width(widths: list[int]) -> int:
    return sum(widths) + len(_GAP) * (len(widths) - 1)
