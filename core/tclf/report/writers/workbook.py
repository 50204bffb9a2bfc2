"""Workbooks in which text stays text: never a formula, a link, a number or a date."""

import math
import tempfile
from collections.abc import Mapping, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any, BinaryIO

from tclf.base.errors import InputError
from tclf.report.writers.cells import LARGEST_EXACT_INTEGER, Batches, listed, spelled

MOST_ROWS, MOST_COLUMNS, MOST_CHARACTERS = 1_048_576, 16_384, 32_767
_INSTEAD = "Write .csv, .jsonl or .parquet instead."
_TIME_FORMATS = {
    datetime: "yyyy-mm-dd hh:mm:ss",
    date: "yyyy-mm-dd",
    time: "hh:mm:ss",
    timedelta: "[h]:mm:ss",
}
_FIRST_RELIABLE_YEAR = 1901
_ROWS_MEASURED, _WIDEST_COLUMN, _ROOM_FOR_A_FILTER = 200, 80, 4


class _AllDigits(float):
    """XlsxWriter formats 16 digits, where a float may need 17."""

    def __format__(self, spec: str) -> str:
        return float.__repr__(self)


def write_sheets(file: BinaryIO, sheets: Mapping[str, tuple[Sequence[str], Batches]]) -> None:
    """Each sheet's name, with the names of its columns and their values."""
    import xlsxwriter

    # Rows wait on disk, in a folder that is removed even if the input turns out to be faulty.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        options = {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        book = xlsxwriter.Workbook(file, options)
        styles = {kind: book.add_format({"num_format": f}) for kind, f in _TIME_FORMATS.items()}
        bold = book.add_format({"bold": True})
        try:
            for title, (names, batches) in sheets.items():
                sheet = book.add_worksheet(title)
                sheet.set_row(0, None, bold)
                _fill(sheet, names, batches, styles)
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None  # The OSError, such as a full disk.
        finally:
            for sheet in book.worksheets():
                sheet.row_data_fh.close()


def require_room(rows: int) -> None:
    if rows >= MOST_ROWS:
        raise InputError(f"A sheet holds at most {MOST_ROWS - 1:,} rows. {_INSTEAD}")


def _fill(sheet: Any, names: Sequence[str], batches: Batches, styles: dict[Any, Any]) -> None:
    if len(names) > MOST_COLUMNS:
        raise InputError(f"A sheet holds at most {MOST_COLUMNS:,} columns. {_INSTEAD}")
    for column, name in enumerate(names):
        _write_text(sheet, 0, column, name)
    row = 0
    for batch in batches:
        columns = list(map(listed, batch))
        require_room(row + max(map(len, columns), default=0))
        if row == 0:
            _set_widths(sheet, names, columns)
        for cells in zip(*columns, strict=True):
            row += 1
            for column, value in enumerate(cells):
                _write_cell(sheet, row, column, value, styles)
    sheet.freeze_panes(1, 0)
    if row:
        sheet.autofilter(0, 0, row, len(names) - 1)


def _set_widths(sheet: Any, names: Sequence[str], columns: list[list[Any]]) -> None:
    for column, (name, values) in enumerate(zip(names, columns, strict=True)):
        longest = max(len(spelled(value)) for value in [name, *values[:_ROWS_MEASURED]])
        sheet.set_column(column, column, min(longest + _ROOM_FOR_A_FILTER, _WIDEST_COLUMN))


def _write_cell(sheet: Any, row: int, column: int, value: Any, styles: dict[Any, Any]) -> None:
    """A value that a cell cannot hold exactly is written as text."""
    if isinstance(value, str):
        _write_text(sheet, row, column, value)
    elif value is None or (isinstance(value, float) and math.isnan(value)):
        return
    elif isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif isinstance(value, int) and abs(value) < LARGEST_EXACT_INTEGER:
        sheet.write_number(row, column, value)
    elif _is_exact_float(value):
        sheet.write_number(row, column, _AllDigits(value))
    elif _is_plain_time(value):
        style = next(style for kind, style in styles.items() if isinstance(value, kind))
        sheet.write_datetime(row, column, value, style)
    else:
        _write_text(sheet, row, column, spelled(value))


def _is_exact_float(value: Any) -> bool:
    if isinstance(value, Decimal):
        return value.is_finite() and Decimal(repr(float(value))) == value
    return isinstance(value, float) and math.isfinite(value)


def _is_plain_time(value: Any) -> bool:
    """A cell has no time zone, and spreadsheets disagree about the earliest dates."""
    if not isinstance(value, date | time | timedelta) or getattr(value, "tzinfo", None):
        return False
    return not isinstance(value, date) or value.year >= _FIRST_RELIABLE_YEAR


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    if len(text) > MOST_CHARACTERS:
        raise InputError(
            f"Row {row:,} has {len(text):,} characters in column {column + 1}, "
            f"and a workbook's cell holds at most {MOST_CHARACTERS:,}. {_INSTEAD}"
        )
    text = text.encode(errors="backslashreplace").decode()
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its XML.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text)
