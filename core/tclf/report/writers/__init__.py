"""Tables for programs and spreadsheets, written a batch at a time with their values unchanged."""

from collections.abc import Sequence
from pathlib import Path

from tclf.base.errors import InputError
from tclf.base.files import atomic_write
from tclf.report.writers.cells import Batches
from tclf.report.writers.delimited import csv_text, tsv_text
from tclf.report.writers.records import json_text, jsonl_text
from tclf.report.writers.workbook import write_sheets

TEXT_FORMATS = {"csv": csv_text, "tsv": tsv_text, "json": json_text, "jsonl": jsonl_text}
FILE_FORMATS = ("xlsx", *TEXT_FORMATS, "parquet")


def file_format(path: Path) -> str:
    format = path.suffix.lower().removeprefix(".")
    if format not in FILE_FORMATS:
        endings = ", ".join(f".{known}" for known in FILE_FORMATS)
        raise InputError(
            f"Cannot tell what to write in {path}. End its name with one of {endings}."
        )
    return format


def write_table(path: Path, names: Sequence[str], batches: Batches, format: str = "") -> None:
    """By default in the format that the name's ending says. It appears only once it is whole."""
    format = format or file_format(path)
    with atomic_write(path) as file:
        if format == "xlsx":
            write_sheets(file, {"Sheet1": (names, batches)})
        elif format == "parquet":
            from tclf.report.writers.parquet import write_parquet

            write_parquet(file, names, batches)
        else:
            for piece in TEXT_FORMATS[format](names, batches):
                file.write(piece.encode(errors="backslashreplace"))
