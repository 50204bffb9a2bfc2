"""Several tables as the sheets of one workbook."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tclf.base.files import atomic_write
from tclf.report.tables.table import Table
from tclf.report.writers.workbook import MOST_CHARACTERS, write_sheets


def write_workbook(path: Path, tables: Mapping[str, Table]) -> None:
    """As in CSV, titles and notes are left out. A text too long for a cell ends in an ellipsis."""
    sheets = {}
    for title, table in tables.items():
        columns = [list(map(_within_a_cell, values)) for values in table.values()]
        sheets[title] = (table.columns, [columns])
    with atomic_write(path) as file:
        write_sheets(file, sheets)


def _within_a_cell(value: Any) -> Any:
    if isinstance(value, str) and len(value) > MOST_CHARACTERS:
        return value[: MOST_CHARACTERS - 1] + "…"
    return value
