"""Where the rows of a sheet or a delimited file start, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from tclf.corpus import names
from tclf.corpus.columns import is_figure
from tclf.corpus.table import Request

_TITLE_ROWS = 30
_NAME_WORDS = 4
_ROLE = re.compile(r"((class|meta|ignore|weight|\w+=\w+) ?)*")
"""Orange puts each column's type and its role under its name."""
Cells = Sequence[str]


class Header(NamedTuple):
    cells: list[str]
    """As the file spells them; numbers if it has no header."""
    start: int
    """The position of the first row of data."""
    notes: list[str]

    @property
    def names(self) -> list[str]:
        return [" ".join(cell.split()) or str(at + 1) for at, cell in enumerate(self.cells)]


def usual_width(rows: Sequence[Cells]) -> int:
    widths = Counter(len(row) for row in rows if any(row))
    return max(widths, key=lambda width: (widths[width], width), default=1)


def heads_one_column(cell: str, request: Request) -> bool:
    """Any word may be a text to predict, so there only the model or an option makes a header."""
    if request.labelled:
        return names.is_among(cell, request.known)
    return names.key(cell) in (request.asked or {"text"})


def find_header(rows: Sequence[Cells], request: Request) -> Header:
    filled = [at for at, row in enumerate(rows) if "".join(row).strip()]
    # A title fills one cell, at the left. A header over an index column starts further right.
    wide = [at for at in filled if "".join(rows[at][1:]).strip()] or filled
    top = _header_row(rows, wide[:_TITLE_ROWS], request)
    if top is None:
        cells = [str(number + 1) for number in range(usual_width(rows))]
        top = start = wide[0] if request.labelled and wide else 0
    else:
        cells, start = list(rows[top]), top + 1
        while start < len(rows) and _continues(cells, rows[start], rows[start + 1 :], request):
            pairs = zip(cells, [*rows[start], *cells], strict=False)
            cells, start = [upper if upper.strip() else lower for upper, lower in pairs], start + 1
    skipped = {
        "Rows above the table are skipped as a title": sum(at < top for at in filled),
        "Further header rows are skipped": max(start - top - 1, 0),
    }
    return Header(cells, start, [f"{what}: {count}." for what, count in skipped.items() if count])


def _header_row(rows: Sequence[Cells], candidates: list[int], request: Request) -> int | None:
    """The first row of known names above the data, or else a first row unlike those below it."""
    width, known, first = usual_width(rows), request.known, None
    if width == 1 and all(len(rows[at]) == 1 for at in candidates):
        return next((at for at in candidates[:1] if heads_one_column(rows[at][0], request)), None)
    for at in candidates:
        row, below = rows[at], rows[at + 1 :]
        named = {place for place, cell in enumerate(row) if names.is_among(cell, known)}
        if len(named) > 1 or list(row) == list(map(str, range(width))):
            return at
        if len(row) != width and not named:
            continue
        if first is None or not "".join(rows[at - 1]).strip():
            first = at
        recurring = _recurring(row, below)
        asked = any(names.key(cell) in request.asked for cell in row)
        if named - recurring and (
            (at == first and (asked or _are_short(row))) or _unlike(row, below)
        ):
            return at
        if recurring:
            first = None if at == first else first
            break
    # Columns to predict that are called by number suggest that the first row is to be answered.
    by_number = not request.labelled and "".join(names.listed(request.text)).isdigit()
    if first is None or not _unlike(rows[first], rows[first + 1 :], by_figures_alone=by_number):
        return None
    return first


def _continues(header: Cells, row: Cells, below: Sequence[Cells], request: Request) -> bool:
    """Whether a row under the header gives types, or has words above columns of figures."""
    pairs = list(enumerate(zip(header, row, strict=False)))
    words = [at for at, (_, cell) in pairs if _tops_figures(cell, _values(below[:50], at))]
    naming = any(
        not name.strip() and (at in words or names.is_among(cell, request.known))
        for at, (name, cell) in pairs
    )
    above_figures = len(below) >= 5 and (naming or len(words) > (0 if request.labelled else 1))
    typing = any(row) and ("string" in row or all(map(_ROLE.fullmatch, row)))
    return (typing or above_figures) and not _recurring(row, below)


def _unlike(row: Cells, below: Sequence[Cells], by_figures_alone: bool = False) -> bool:
    columns = [(cell.strip(), _values(below, at)) for at, cell in enumerate(row) if cell.strip()]
    columns = [(cell, values) for cell, values in columns if values]
    if any(is_figure(cell) and all(map(is_figure, values)) for cell, values in columns):
        return False
    for cell, values in columns:
        longer_than_any_class = len(values) >= 10 * len(set(values)) and (
            len(cell) > max(map(len, values))
        )
        shorter_than_texts = _are_short(row) and 2 * len(cell) <= median(map(len, values)) > 12
        if _tops_figures(cell, values):
            return True
        if not by_figures_alone and (longer_than_any_class or shorter_than_texts):
            return True
    return False


def _recurring(row: Cells, below: Sequence[Cells]) -> set[int]:
    """The columns in which this row's value comes again, as a label does and a name does not."""
    others = [other for other in below if other != row]
    return {
        at
        for at, cell in enumerate(row)
        if cell.strip() and cell.strip().casefold() in map(str.casefold, _values(others, at))
    }


def _tops_figures(cell: str, values: list[str]) -> bool:
    return bool(values and cell.strip()) and not is_figure(cell) and all(map(is_figure, values))


def _are_short(row: Cells) -> bool:
    return all(len(cell.split()) <= _NAME_WORDS and cell[-1:] not in (".", "!") for cell in row)


def _values(rows: Sequence[Cells], at: int) -> list[str]:
    return [value for row in rows if at < len(row) and (value := row[at].strip())]
