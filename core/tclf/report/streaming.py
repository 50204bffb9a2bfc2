"""A table that comes a batch at a time, sent to a file or printed as it comes."""

import pickle
import tempfile
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import TextIO

from tclf.base.errors import InputError
from tclf.base.escaping import printable
from tclf.corpus.table import Column
from tclf.report.aligning import aligned_text
from tclf.report.tables import Table, render
from tclf.report.writers import TEXT_FORMATS, write_table
from tclf.report.writers.cells import Batches, listed
from tclf.report.writers.workbook import require_room

AnsweredParts = Iterator[list[Column]]
"""There is always one, if only to name the columns."""


def save(parts: AnsweredParts, path: Path, format: str) -> None:
    write_table(path, *_under_one_head(parts), format)


def show(parts: AnsweredParts, format: str, file: TextIO) -> None:
    for piece in _pieces(parts, format):
        file.write(printable(piece) if file.isatty() else piece)
        file.flush()


def seen_whole(parts: AnsweredParts, format: str) -> AnsweredParts:
    """The parts wait on disk until the last has come.

    Only then are all a JSON file's keys known, and whether the slow writing of a sheet can succeed.
    """
    with tempfile.TemporaryFile() as waiting:
        count, rows, names = 0, 0, list[str]()
        for part in parts:
            rows += len(part[0].values)
            if format == "xlsx":
                require_room(rows)
            pickle.dump(part, waiting)
            count, names = count + 1, [column.name for column in part]
        waiting.seek(0)
        for _ in range(count):
            part = pickle.load(waiting)
            if len(part) < len(names):
                known, blank = dict(part), [None] * len(part[0].values)
                part = [Column(name, known.get(name, blank)) for name in names]
            yield part


def _under_one_head(parts: AnsweredParts) -> tuple[list[str], Batches]:
    """Reads the first part, so that an input that cannot be read leaves no half-begun output."""
    first = next(parts)
    names = [column.name for column in first]

    def batches() -> Batches:
        for part in chain([first], parts):
            if late := [column.name for column in part if column.name not in names]:
                raise InputError(
                    f"The column {late[0]!r} first appears after the header was printed. "
                    "Write a file with -o, or use --format jsonl."
                )
            yield [column.values for column in part]

    return names, batches()


def _pieces(parts: AnsweredParts, format: str) -> Iterator[str]:
    if format == "jsonl":  # Each line stands alone, so a later part may have more columns.
        for part in parts:
            yield from TEXT_FORMATS[format](*_under_one_head(iter([part])))
        return
    names, batches = _under_one_head(parts)
    if format in TEXT_FORMATS:
        yield from TEXT_FORMATS[format](names, batches)
    elif format == "table":
        yield from aligned_text(names, batches)
    else:
        for number, batch in enumerate(batches):
            rows = list(map(list, zip(*map(listed, batch), strict=True)))
            lines = render(Table(names, rows), format).splitlines(keepends=True)
            continued = number > 0 and format == "markdown"
            yield "".join(lines[2:] if continued else lines) + "\n"
