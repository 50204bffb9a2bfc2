"""Excel and OpenDocument workbooks."""

from typing import IO, Any

from tclf.base.errors import InputError, describe
from tclf.base.memory import require_memory
from tclf.corpus.columns import choose_label, choose_text
from tclf.corpus.header import find_header
from tclf.corpus.table import SAMPLE_ROWS, Request, Table, cell_text


def read(file: IO[bytes], request: Request) -> Table:
    import python_calamine as calamine

    try:
        book = calamine.load_workbook(file)
        names = [str(name) for name in book.sheet_names]
        if request.sheet is not None:
            return _table(book, _named(names, str(request.sheet)), request)
        shown = calamine.SheetVisibleEnum.Visible
        visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == shown]
        tables = [_table(book, name, request) for name in visible or names]
    except calamine.CalamineError as error:
        raise InputError(f"this is not a workbook that can be read ({describe(error)}).") from None
    filled = [table for table in tables if table.sample] or tables
    usable = [table for table in filled if len(filled) == 1 or _is_usable(table, request)]
    if len(usable) != 1:
        choices = ", ".join(table.details["sheet"] for table in usable or filled)
        raise InputError(f"it has several sheets. Choose one with --sheet: {choices}.")
    if others := [table.details["sheet"] for table in filled if table is not usable[0]]:
        usable[0].notes.append(f"Other sheets are not read: {', '.join(others)}.")
    return usable[0]


def _named(names: list[str], wanted: str) -> str:
    for name in names:
        if name.casefold() == wanted.casefold():
            return name
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise InputError(f"there is no sheet {wanted!r}. Its sheets are: {', '.join(names)}.")


def _table(book: Any, name: str, request: Request) -> Table:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    require_memory(70 * sheet.height * sheet.width, f"The sheet {name!r}", "Save it as CSV.")
    rows = [list(map(cell_text, row)) for row in sheet.to_python()]
    names, start, notes = find_header(rows[:SAMPLE_ROWS], request)
    return Table.of_rows("workbook", names, rows[start:], details={"sheet": name}, notes=notes)


def _is_usable(table: Table, request: Request) -> bool:
    """Whether a sheet could be the corpus, as a cover page could not."""
    try:
        text = choose_text(table, request)
        return not request.labelled or bool(choose_label(table, request, text))
    except InputError as error:
        return "could be" in str(error)
