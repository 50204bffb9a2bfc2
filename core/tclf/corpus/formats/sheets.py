"""Excel and OpenDocument workbooks."""

import re
import zipfile
from itertools import islice
from typing import Any

from tclf.base.errors import InputError, Question, describe
from tclf.base.memory import require_memory
from tclf.corpus import names
from tclf.corpus.columns import label_columns, text_columns
from tclf.corpus.header import header_cells, header_notes, header_rows
from tclf.corpus.source import DataSource
from tclf.corpus.table import SAMPLE_ROWS, DataTable, Request, cell_text

ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_OPEN_DOCUMENT = "META-INF/manifest.xml"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_SPANNING = re.compile(rb'number-rows-spanned="(?!1")')
_ABOUT = re.compile(r"read ?me|about|notes?|cover|instructions?|info|legend|key|help|contents")
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d+)"[^>]*(?<!/)>')
_DIMENSION = re.compile(rb'<dimension ref="\w+:([A-Z]{1,3})(\d+)"')
_CELL_BYTES = 32
_LONGEST_GAP = 1000
"""More blank rows than this are not rows of the table, but the way to a stray cell."""
Area = tuple[tuple[int, int], tuple[int, int]]
"""The row and column of its first cell and of its last, from 0."""


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return not {"[Content_Types].xml", _OPEN_DOCUMENT}.isdisjoint(archive.namelist())


def read(source: DataSource) -> DataTable | None:
    if not source.start.startswith((ZIP, _OLD_EXCEL)):
        return None
    import python_calamine as calamine

    request, merges = source.request, None
    if source.start.startswith(ZIP):
        with zipfile.ZipFile(source.binary()) as archive:
            _check_size(archive)
            if _OPEN_DOCUMENT in archive.namelist():  # The library does not know its merges.
                merges = _open_document_merges(archive.read("content.xml"))
    try:
        book = calamine.load_workbook(source.binary())
        every = [str(name) for name in book.sheet_names]
        shown = calamine.SheetVisibleEnum.Visible
        wanted = [sheet.name for sheet in book.sheets_metadata if sheet.visible == shown] or every
        if request.sheet is not None:
            wanted = [_named(every, str(request.sheet))]
        tables = []
        for name in wanted:
            sheet = book.get_sheet_by_name(name, load_merged_cells=merges is None)
            merged = sheet.merged_cell_ranges if merges is None else merges.get(name, [])
            tables.append(_table(sheet, merged if source.labelled else [], request))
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


def _check_size(archive: zipfile.ZipFile) -> None:
    """The library ends the process if a sheet does not fit in memory."""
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


def _open_document_merges(content: bytes) -> dict[str, list[Area]]:
    """For each sheet, the cells that are merged downwards."""
    if not _SPANNING.search(content):
        return {}
    from xml.etree import ElementTree

    def count(element: Any, what: str) -> int:
        return int(element.get(f"{_TABLE}number-{what}", 1))

    merges: dict[str, list[Area]] = {}
    for sheet in ElementTree.fromstring(content).iter(f"{_TABLE}table"):
        areas, top = merges.setdefault(sheet.get(f"{_TABLE}name", ""), []), 0
        for row in sheet.iter(f"{_TABLE}table-row"):
            left = 0
            for cell in row:
                if (height := count(cell, "rows-spanned")) > 1:
                    areas.append(((top, left), (top + height - 1, left)))
                left += count(cell, "columns-repeated")
            top += count(row, "rows-repeated")
    return merges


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


def _table(sheet: Any, merged: list[Area], request: Request) -> DataTable:
    rows, notes = _rows(sheet)
    first = [list(map(cell_text, row)) for row in islice(rows.values(), SAMPLE_ROWS)]
    header = header_rows(first, request)
    cells, data = header_cells(first, header), dict(list(rows.items())[header.stop :])
    # A cell that is merged down several rows, such as their label, belongs to each.
    for (top, left), (bottom, _) in merged if data else ():
        column = left - sheet.start[1]
        if top in data and 0 <= column < len(cells):
            for number in range(top + 1, bottom + 1):
                # pandas overstates how far its merges reach in ODS.
                if (row := data.get(number)) is None or row[column] not in (None, ""):
                    break
                row[column] = data[top][column]
    return DataTable.of_rows(
        "workbook",
        names.of_header(cells),
        map(_with_integers, data.values()) if request.keeps_cells else data.values(),
        details={"sheet": sheet.name},
        notes=header_notes(first, header) + notes,
        header=cells if header else (),
        is_text=False,
    )


def _with_integers(row: list[Any]) -> list[Any]:
    """A workbook holds every number as a float."""
    return [int(cell) if type(cell) is float and cell.is_integer() else cell for cell in row]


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
        rows[number] = row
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
    try:
        text = text_columns(table, request)
        if request.labelled:
            label_columns(table, request, text)
        possible = True
    except InputError as error:
        possible = "could be" in str(error)
    about = _ABOUT.fullmatch(names.key(table.details["sheet"]))
    return not about, possible, len(table.names) > 1 or table.names[0] in request.asked
