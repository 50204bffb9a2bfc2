"""Where the rows of a sheet or a delimited file start, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from tclf.corpus import names
from tclf.corpus.samples import is_figure
from tclf.corpus.table import Request

_TITLE_ROWS = 30
_NAME_WORDS, _NAME_BYTES = 4, 50
_MARKUP = re.compile(r"(class|meta|ignore|weight|\w+=\w+|[-: ])*")
"""Under their names, Orange puts the columns' roles, and Markdown a rule."""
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
        while start < len(rows) and _continues(cells, rows[start], rows[start + 1 :]):
            pairs = zip(cells, [*rows[start], *cells], strict=False)
            cells, start = [upper if upper.strip() else lower for upper, lower in pairs], start + 1
    skipped = {
        "Rows above the table are skipped as a title": sum(at < top for at in filled),
        "Further header rows are skipped": max(start - top - 1, 0),
    }
    return Header(cells, start, [f"{what}: {count}." for what, count in skipped.items() if count])


def _header_row(rows: Sequence[Cells], candidates: list[int], request: Request) -> int | None:
    """The row of known names above the data, or else a first row that is unlike data."""
    width, first = usual_width(rows), None
    if all(len(rows[at]) == 1 for at in candidates):
        return next((at for at in candidates[:1] if heads_one_column(rows[at][0], request)), None)
    for at in candidates:
        row, below = rows[at], rows[at + 1 :]
        known = {place for place, cell in enumerate(row) if names.is_among(cell, request.known)}
        if len(known) > 1 or list(row) == list(map(str, range(width))):
            return at
        recurring = _recurring(row, below)
        if known - recurring and (_are_names(row) or request.asked & set(map(names.key, row))):
            return at
        if recurring:
            break
        if len(row) == width and (first is None or not any(rows[at - 1])):
            first = at
    if first is None:
        return None
    # Where columns are called by number, a doubtful row is answered rather than lost.
    numbers = "".join(names.listed(request.text or request.trained_text))
    doubted = numbers.isdigit() and not request.labelled
    sure = _above_figures(rows[first], rows[first + 1 :])
    return first if sure or (_are_names(rows[first]) and not doubted) else None


def _continues(header: Cells, row: Cells, below: Sequence[Cells]) -> bool:
    """Whether a row under the header gives types, or names what the header left nameless."""
    nameless = {at for at, name in enumerate(header) if not name.strip()}
    types = "string" in row or (any(row) and all(map(_MARKUP.fullmatch, row)))
    known = {at for at, cell in enumerate(row) if names.is_among(cell, names.USUAL)}
    naming = nameless & (known | _above_figures(row, below))
    return bool(types or naming) and not _recurring(row, below)


def _are_names(row: Cells) -> bool:
    """A few words each, or a survey's questions."""
    short = all(
        len(cell.split()) <= _NAME_WORDS and len(cell.encode()) <= _NAME_BYTES for cell in row
    )
    data = any(is_figure(cell) or cell.endswith((".", "!", "。")) for cell in row)
    return (short and not data) or all(cell.endswith("?") for cell in row)


def _above_figures(row: Cells, below: Sequence[Cells]) -> set[int]:
    """The columns in which this row has a word, and those below have only figures."""
    words = [at for at, cell in enumerate(row) if cell.strip() and not is_figure(cell.strip())]
    return {at for at in words if (values := _values(below, at)) and all(map(is_figure, values))}


def _recurring(row: Cells, below: Sequence[Cells]) -> set[int]:
    """The columns in which this row's value comes again, as a label does and a name does not."""
    others = [other for other in below if other != row]
    return {
        at
        for at, cell in enumerate(row)
        if cell.strip() and cell.strip().casefold() in map(str.casefold, _values(others, at))
    }


def _values(rows: Sequence[Cells], at: int) -> list[str]:
    return [value for row in rows if at < len(row) and (value := row[at].strip())]
