"""Which rows of a sheet or a delimited file name its columns."""

import re
from collections import Counter
from collections.abc import Sequence

from tclf.corpus import names
from tclf.corpus.samples import are_prose, is_figure, words
from tclf.corpus.table import Cells, DataTable, Request, column_sample

_TITLE_ROWS = 30
_NAME_WORDS = 4
_MARKUP = re.compile(r"(class|meta|ignore|weight|\w+=\w+|string|discrete|[dc]\b|[-: ])*+")
"""Under their names, Orange puts the columns' types and roles, and Markdown a rule."""


def usual_width(rows: Sequence[Cells]) -> int:
    widths = Counter(len(row) for row in rows if any(row))
    return max(widths, key=lambda width: (widths[width], width), default=1)


def header_rows(rows: Sequence[Cells], request: Request) -> range:
    """What is above them is a title, and the data starts where they stop. They may be none."""
    top = _under_the_title(rows, request)
    if not rows or _is_header(rows[top], rows[top + 1 :], request) is False:
        return range(top, top) if request.labelled else range(0)
    further = [at for at in range(top + 1, len(rows))[:2] if _continues(rows[top], rows[at])]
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
    if len(table.header) > 1 and _is_header(table.header, table.thinned, request) is None:
        problem = "its first row may name the columns or be data. Add --header or --no-header:"
        raise table.question(problem, ["--header"])


def _under_the_title(rows: Sequence[Cells], request: Request) -> int:
    """The first row of known names above the data, or else the first that spans the table."""
    width = usual_width(rows)
    spanning = [at for at, row in enumerate(rows) if len(row) >= width and any(row[1:])]
    after_a_gap = (at for at, row in enumerate(rows[:-1], 1) if "".join(row)[:1] in ("", "#"))
    for at in (spanning or [0, *after_a_gap])[: min(_TITLE_ROWS, len(rows))]:
        if _recurring(rows[at], rows[at + 1 :]):
            break
        if _are_names(rows[at]) and any(names.is_among(cell, request.known) for cell in rows[at]):
            return at
    return spanning[0] if spanning else 0


def _is_header(row: Cells, below: Sequence[Cells], request: Request) -> bool | None:
    """None if it may be either."""
    if request.header is not None:
        return request.header
    if len(row) == 1:  # Any word may be a text to predict.
        known = request.known if request.labelled else request.asked or {"text"}
        return names.key(row[0]) in known
    recurring, are_names = _recurring(row, below), _are_names(row)
    known = {cell for cell in set(row) - recurring if names.is_among(cell, request.known)}
    is_asked_for = not request.asked.isdisjoint(map(names.key, known))
    if _counts_up(row) or is_asked_for or len(known) > 1 or (known and are_names):
        return True
    if recurring:
        return False
    pairs = [(cell, column_sample(below, at)) for at, cell in enumerate(row) if cell]
    pairs = [(cell, values) for cell, values in pairs if values]
    if any(all(map(is_figure, values)) and not is_figure(cell) for cell, values in pairs):
        return True
    if request.labelled and any(are_prose([cell]) != are_prose(values) for cell, values in pairs):
        return True if are_names else None
    # Where texts to predict are called by number, a doubtful row is answered rather than lost.
    by_number = "".join(names.listed(request.text or request.trained_text)).isdigit()
    if by_number and not request.labelled:
        return False
    return None if known or are_names else False


def _counts_up(row: Cells) -> bool:
    """pandas calls columns that have no names 0, 1 and so on."""
    cells = list(filter(None, row))
    return len(cells) > 1 and cells == list(map(str, range(len(cells))))


def _continues(header: Cells, row: Cells) -> bool:
    """Whether a row under the header is markup, or names what the header left nameless."""
    if all(map(_MARKUP.fullmatch, row)):
        return not set(map(str.strip, row)) <= {"", "c", "d"}
    pairs = zip(header, row, strict=False)
    return any(not name and names.key(cell) in names.USUAL for name, cell in pairs)


def _recurring(row: Cells, below: Sequence[Cells]) -> set[str]:
    """Its cells that come again in their columns, as a label does and a name does not."""
    others = [other for other in below if other != row]
    return {
        cell
        for at, cell in enumerate(row)
        if cell.strip().casefold() in map(str.casefold, column_sample(others, at))
    }


def _are_names(row: Cells) -> bool:
    """A few words each, or a survey's questions."""
    short = all(words([cell]) <= _NAME_WORDS or cell.endswith("?") for cell in row)
    return short and not any(is_figure(cell) or cell.endswith((".", "!", "。")) for cell in row)
