"""Excel and OpenDocument workbooks."""

import re
import zipfile
from itertools import islice
from typing import IO, Any

from tclf.base.errors import InputError, Question, describe
from tclf.base.memory import require_memory
from tclf.corpus import names
from tclf.corpus.columns import ColumnChooser
from tclf.corpus.header import find_header
from tclf.corpus.source import DataSource
from tclf.corpus.table import SAMPLE_ROWS, DataTable, Request, cell_text

ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_OPEN_DOCUMENT = "META-INF/manifest.xml"
_ABOUT = re.compile(r"read ?me|about|notes?|cover|instructions?|info|legend|key|help|contents")
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d+)"[^>]*(?<!/)>')
_DIMENSION = re.compile(rb'<dimension ref="\w+:([A-Z]{1,3})(\d+)"')
_CELL_BYTES = 32
_LONGEST_GAP = 1000
"""More blank rows than this are not rows of the table, but the way to a stray cell."""


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return not {"[Content_Types].xml", _OPEN_DOCUMENT}.isdisjoint(archive.namelist())


def read(source: DataSource) -> DataTable | None:
    if not source.start.startswith((ZIP, _OLD_EXCEL)):
        return None
    import python_calamine as calamine

    file, request, merges = source.binary(), source.request, source.labelled
    if source.start.startswith(ZIP):
        merges = _check_size(file) and merges
    try:
        book = calamine.load_workbook(source.binary())
        every = [str(name) for name in book.sheet_names]
        shown = calamine.SheetVisibleEnum.Visible
        wanted = [sheet.name for sheet in book.sheets_metadata if sheet.visible == shown] or every
        if request.sheet is not None:
            wanted = [_named(every, str(request.sheet))]
        tables = [_table(book, name, request, merges) for name in wanted]
    except calamine.CalamineError as error:
        remedy = " Delete stray cells far from the table." if "limit" in str(error) else ""
        raise InputError(
            f"this is not a workbook that can be read ({describe(error)}).{remedy}"
        ) from None
    filled = [table for table in tables if table.sample] or tables
    if len(filled) == 1:
        return filled[0]
    fits = [_fit(table, request) for table in filled]
    best = [table for table, fit in zip(filled, fits, strict=True) if fit == max(fits)]
    if len(best) > 1:
        raise _which_sheet("it has several sheets.", wanted, best[0].details["sheet"])
    others = [table.details["sheet"] for table in filled if table is not best[0]]
    best[0].notes.append(f"Other sheets are not read: {', '.join(others)}.")
    return best[0]


def _check_size(file: IO[bytes]) -> bool:
    """Whether merged cells can be read. The library ends the process if a sheet does not fit."""
    with zipfile.ZipFile(file) as archive:
        for entry in archive.infolist():
            if not entry.filename.startswith("xl/worksheets/sheet"):
                continue
            with archive.open(entry) as sheet:
                start = sheet.read(2000)
                stated = _DIMENSION.search(start)
                if stated and _column_number(stated[1]) * int(stated[2]) > entry.file_size:
                    cells = _FILLED_CELL.findall(start + sheet.read()) or [(b"A", b"1")]
                    column = max((letters for letters, _ in cells), key=_column_number)
                    row = max(int(row) for _, row in cells)
                    require_memory(
                        _CELL_BYTES * _column_number(column) * row,
                        f"a sheet that reaches {column.decode()}{row}",
                        "Delete stray cells far from the table, or save it as CSV.",
                    )
        return _OPEN_DOCUMENT not in archive.namelist()


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))


def _named(sheets: list[str], wanted: str) -> str:
    for name in sheets:
        if name.casefold() == wanted.casefold():
            return name
    if wanted.isdecimal() and 1 <= int(wanted) <= len(sheets):
        return sheets[int(wanted) - 1]
    raise _which_sheet(f"there is no sheet {wanted!r}.", sheets, sheets[0])


def _which_sheet(problem: str, sheets: list[str], likeliest: str) -> Question:
    message = f"{problem} Choose one with --sheet: {', '.join(sheets)}."
    question = Question(message, ["--sheet", likeliest])
    question.found = {"format": "workbook", "sheets": sheets}
    return question


def _table(book: Any, name: str, request: Request, merges: bool) -> DataTable:
    sheet = book.get_sheet_by_name(name, load_merged_cells=merges)
    rows, notes = _rows(sheet)
    first = [list(map(cell_text, row)) for row in islice(rows.values(), SAMPLE_ROWS)]
    header = find_header(first, request)
    data = dict(list(rows.items())[header.start :])
    # A cell that is merged down several rows, such as their label, belongs to each.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if merges and data else ():
        column = left - sheet.start[1]
        if top in data and 0 <= column < len(header.cells):
            for row in filter(None, map(data.get, range(top, bottom + 1))):
                row[column] = data[top][column]
    more = {"details": {"sheet": name}, "notes": header.notes + notes, "header": header.cells}
    return DataTable.of_rows("workbook", header.names, data.values(), **more)


def _rows(sheet: Any) -> tuple[dict[int, list[Any]], list[str]]:
    """Rows by their number from 0, without the blank space around the table."""
    rows: dict[int, list[Any]] = {}
    far, last, width = set(), None, sheet.width
    for number, row in enumerate(sheet.iter_rows(empty_as_none=True) if sheet.height else ()):
        if row.count(None) == width:
            continue
        if last is not None and 1 < number - last <= _LONGEST_GAP:
            rows |= {blank: [None] * width for blank in range(last + 1, number)}
        elif last is not None and number - last > _LONGEST_GAP:
            far.add(number)
        rows[number] = [int(c) if type(c) is float and c.is_integer() else c for c in row]
        last = number
    if not far:
        return rows, []
    near = [row for number, row in rows.items() if number not in far]
    width = 1 + max(at for row in near for at, cell in enumerate(row) if cell is not None)
    strays = [number for number in sorted(far) if rows[number][:width].count(None) == width]
    rows = {number: row[:width] for number, row in rows.items() if number not in strays}
    return rows, [f"A stray cell in row {number + 1:,} is left out." for number in strays]


def _fit(table: DataTable, request: Request) -> tuple[bool, bool, bool]:
    """How surely a sheet is the data, and not a page about it."""
    chooser = ColumnChooser(table, request)
    try:
        text = chooser.text()
        if request.labelled:
            chooser.label(text)
        possible = True
    except InputError as error:
        possible = "could be" in str(error)
    about = _ABOUT.fullmatch(names.key(table.details["sheet"]))
    return not about, possible, len(table.names) > 1 or table.names[0] in request.asked
