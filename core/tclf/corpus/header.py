"""Which rows of a sheet or a delimited file name its columns."""

import re
from collections import Counter
from collections.abc import Sequence

from tclf.corpus import names, samples
from tclf.corpus.table import Cells, DataTable, Request, column_sample

_CERTAIN = 2
"""This many signs make a row the header. With none it is data, and in between tclf asks."""
_TITLE_ROWS = 30
_NAME_WORDS, _NAME_BYTES = 4, 50
_RARE = 0.1
_MARKUP = re.compile(r"(class|meta|ignore|weight|\w+=\w+|string|discrete|[dc]\b|[-: ])*+")
"""Under their names, Orange puts the columns' types and roles, and Markdown a rule."""


def usual_width(rows: Sequence[Cells]) -> int:
    widths = Counter(len(row) for row in rows if any(row))
    return max(widths, key=lambda width: (widths[width], width), default=1)


def header_rows(rows: Sequence[Cells], request: Request) -> range:
    """What is above them is a title, and the data starts where they stop. They may be none."""
    # A title fills one cell, at the left. A header over an index column starts further right.
    wide = [at for at, row in enumerate(rows) if "".join(row[1:]).strip()]
    top = _header_row(rows, wide, request) if wide else _above_one_column(rows, request)
    if top is None or request.header is False:
        start = wide[0] if wide and request.labelled else 0
        return range(start, start)
    further = [at for at in range(top + 1, len(rows))[:2] if _continues(rows, top, at)]
    return range(top, max(further, default=top) + 1)


def header_cells(rows: Sequence[Cells], header: range) -> list[str]:
    """As the file spells them, or numbers if it has no header."""
    if not header:
        return [str(number + 1) for number in range(usual_width(rows))]
    lower = rows[header[-1]]
    return [cell or "".join(lower[at : at + 1]) for at, cell in enumerate(rows[header.start])]


def header_notes(rows: Sequence[Cells], header: range) -> list[str]:
    titles = [row for row in rows[: header.start] if "".join(row).strip()]
    notes = [f"Rows above the table are skipped as a title: {len(titles)}."] if titles else []
    return notes + ([f"Further header rows are skipped: {len(header) - 1}."] if header[1:] else [])


def check_header(table: DataTable, request: Request) -> None:
    if len(table.header) > 1 and _signs(table.header, table.sample, request) < _CERTAIN:
        problem = "its first row may name the columns or be data. Add --header or --no-header:"
        raise table.question(problem, ["--header"])


def _signs(row: Cells, below: Sequence[Cells], request: Request) -> int:
    """One for each usual name, one for being short, and one for being unlike a column below."""
    cells = {at: cell.strip() for at, cell in enumerate(row) if cell.strip()}
    if request.header or _counts_up(row) or request.asked & set(map(names.key, row)):
        return _CERTAIN
    signs = sum(map(names.is_heading, cells.values()))
    signs += all(map(_is_short, cells.values())) or all(c.endswith("?") for c in cells.values())
    if signs < _CERTAIN:
        signs += max(_unlikeness(cell, column_sample(below, at)) for at, cell in cells.items())
    return signs


def _header_row(rows: Sequence[Cells], wide: list[int], request: Request) -> int | None:
    """The first row that names a column, or else the first under the title, unless it is data."""
    width, first = usual_width(rows), None
    for at in wide[:_TITLE_ROWS]:
        row, below = rows[at], [other for other in rows[at + 1 :] if other != rows[at]]
        named = {place for place, cell in enumerate(row) if names.is_among(cell, request.known)}
        if len(named) >= _CERTAIN or _counts_up(row):
            return at
        recurring = {place for place, cell in enumerate(row) if _recurs(cell, below, place)}
        if named - recurring and _signs(row, below, request) >= _CERTAIN:
            return at
        if recurring:  # As a label does, and a name does not.
            break
        if len(row) == width and (first is None or not any(rows[at - 1])):
            first = at
    if first is None:
        return wide[0] if request.header else None
    return first if _signs(rows[first], rows[first + 1 :], request) else None


def _above_one_column(rows: Sequence[Cells], request: Request) -> int | None:
    """Any word may be a text to predict, so there only the model or an option makes a header."""
    known = request.known if request.labelled else request.asked or {"text"}
    cells = ["".join(row).strip() for row in rows[:_TITLE_ROWS]]
    for at, cell in enumerate(cells):
        under_a_title = at == 0 or cells[at - 1][:1] in ("", "#")
        if under_a_title and names.key(cell) in known:
            return at
    return 0 if request.header and rows else None


def _continues(rows: Sequence[Cells], top: int, at: int) -> bool:
    """Whether a row under the header is markup, or names what the header left nameless."""
    if all(map(_MARKUP.fullmatch, rows[at])):
        return not set(map(str.strip, rows[at])) <= {"", "c", "d"}
    pairs = enumerate(zip(rows[top], rows[at], strict=False))
    return any(
        not name and names.is_heading(cell) and not _recurs(cell, rows[at + 1 :], place)
        for place, (name, cell) in pairs
        if at == top + 1
    )


def _counts_up(row: Cells) -> bool:
    """pandas calls columns that have no names 0, 1 and so on."""
    cells = list(filter(None, row))
    return len(cells) > 1 and cells == list(map(str, range(len(cells))))


def _recurs(cell: str, below: Sequence[Cells], at: int) -> bool:
    return cell.strip().casefold() in map(str.casefold, column_sample(below, at))


def _unlikeness(cell: str, values: list[str]) -> int:
    """A word above figures is certain. Above labels, a cell of another form is one sign."""
    if not values or samples.is_figure(cell) or samples.are_prose(values):
        return 0
    if all(map(samples.is_figure, values)):
        return _CERTAIN
    alike = [value for value in values if _form(value) == _form(cell)]
    return int(len(alike) < _RARE * len(values))


def _form(cell: str) -> tuple[bool, ...]:
    return cell[0].isupper(), cell[-1].isdigit(), len(cell.split()) > _NAME_WORDS


def _is_short(cell: str) -> bool:
    short = len(cell.split()) <= _NAME_WORDS and len(cell.encode()) <= _NAME_BYTES
    return short and not samples.is_figure(cell) and not cell.endswith((".", "!", "。"))
