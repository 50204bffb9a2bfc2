"""CSV and TSV, and plain lines with one text on each."""

import csv
import io
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from tclf.base.errors import InputError
from tclf.corpus import limits, names, stream
from tclf.corpus.formats import bulk
from tclf.corpus.formats.dialect import (
    Dialect,
    Trial,
    find_delimiter,
    find_quoting,
    named_delimiter,
)
from tclf.corpus.header import Header, find_header, heads_one_column
from tclf.corpus.source import DataSource
from tclf.corpus.stream import Block
from tclf.corpus.table import SAMPLE_ROWS, Batch, DataTable, columns_at, row_batches

SUFFIXES = (".csv", ".tsv", ".tab")
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\n')
_CODE = re.compile(r"[-+]?\d+|\w+(__|:)\S+")
_INNER_RETURN = re.compile(r"\r(?!\r?(?:\n|\Z))")
_HIDDEN_RETURN = "\udc0d"
"""Half of a surrogate pair, which no decoded text holds."""
_FEW_ROWS = 20
_ARROW_BLOCKS = 4
"""Importing Arrow takes longer than reading this many blocks without it."""


def read(source: DataSource) -> DataTable:
    """The reader of last resort: whatever else is text is a table, or one text a line."""
    request = source.request
    if not source.head.strip() and source.labelled:
        source.decoder.judge(source.start)
        raise InputError("it is empty.")
    first = Trial(Dialect(","), source, _FEW_ROWS)
    if len(first.rows) < _FEW_ROWS and not first.broken:  # The texts may be very long.
        source.look_ahead(_ARROW_BLOCKS * stream.BLOCK_BYTES)
    hint = _EXCEL_HINT.match(source.head)
    stated = request.delimiter or (hint and hint[1])
    trial = find_quoting(source, named_delimiter(stated) if stated else find_delimiter(source))
    table = trial.width > 1 and not trial.misfits and not trial.dialect.padded
    if not table and (trial.dialect.delimiter == " " if stated else _starts_with_codes(source)):
        rows = (line.strip().partition(" ")[::2] for line in source.lines())
        return source.table("label, space, text", ["label", "text"], rows)
    skipped = 1 if hint else 0
    header = find_header(trial.rows[skipped:SAMPLE_ROWS], request)
    header = header._replace(start=header.start + skipped)
    if len(header.cells) > 1 and (source.labelled or stated or _is_table(source, trial, header)):
        return _table(source, trial, header)
    if source.labelled and trial.broken:
        _check_head(source, trial, header)
    return _one_column(source)


def _is_table(source: DataSource, trial: Trial, header: Header) -> bool:
    """Texts to predict have columns only on good evidence, since plain lines hold commas too."""
    known = [names.is_among(cell, source.request.known) for cell in header.cells]
    rows = [row for row in trial.rows[header.start :] if row]
    misfits = sum(len(row) != len(header.cells) for row in rows)
    # People put a space after a comma, and programs do not.
    prose = trial.dialect.padded or all(cell[:1] == " " for row in trial.rows for cell in row[1:])
    if all(known) or (any(known) and not prose):
        return header.start == 1 or 2 * misfits <= len(rows)
    if source.suffix in SUFFIXES:
        return not prose and 20 * misfits <= len(rows)
    return (
        not prose
        and not misfits
        and (trial.dialect.delimiter == "\t" or len(rows) > header.start == 1)
    )


def _starts_with_codes(source: DataSource) -> bool:
    """Whether every line starts with one of a few codes, such as 3 or class__spam, and a space."""
    lines = [line.partition(" ") for line in source.head.split("\n", SAMPLE_ROWS)[:-1] if line]
    codes = Counter(code for code, _, _ in lines)
    few = source.labelled and 0 < 2 * len(codes) <= len(lines)
    return few and all(map(_CODE.fullmatch, codes)) and any(text for _, _, text in lines)


def _table(source: DataSource, trial: Trial, header: Header) -> DataTable:
    dialect, width = trial.dialect, len(header.cells)
    if trial.misfits or trial.broken:
        _check_head(source, trial, header)

    def batches(wanted: list[int]) -> Iterator[Batch]:
        blocks = _from_line(source.blocks(), trial.ends[header.start])
        large = (source.size or sys.maxsize) > _ARROW_BLOCKS * stream.BLOCK_BYTES
        repays = not source.whole and not source.paused and (large or "pyarrow" in sys.modules)
        if repays and bulk.suits(dialect):
            blocks = yield from bulk.read(source, blocks, dialect, width, wanted)
        rows = _rows(source, dialect, blocks, width, wanted[0])
        for batch, _ in row_batches(rows, source.caught_up if source.live else None):
            yield columns_at(batch, wanted)

    sample = [(row + [""] * width)[:width] for row in trial.rows[header.start :] if row]
    format = "TSV" if dialect.delimiter == "\t" else "CSV"
    details = {"delimiter": dialect.delimiter}
    return DataTable(
        format,
        header.names,
        sample,
        batches,
        source.whole,
        details,
        header.notes,
        None,
        header.cells,
    )


def _check_head(source: DataSource, trial: Trial, header: Header) -> None:
    """A broken line is a likelier cause than what would follow from it, so it is named first."""
    if source.whole or trial.broken:
        blocks = _from_line([Block(1, source.head.encode())], trial.ends[header.start])
        for _ in _rows(source, trial.dialect, blocks, len(header.cells)):
            pass


def _one_column(source: DataSource) -> DataTable:
    """Every line is a text, blank ones too. Quotes count only in a CSV file or under a header."""
    first = source.head.partition("\n")[0].strip("\"' ")
    headed = heads_one_column(first, source.request)
    skipped, notes = (1 if headed else 0), []
    if not headed and names.is_among(first, names.TEXT) and source.suffix in SUFFIXES:
        notes.append(f"The first row, {first!r}, is a text. If it is a header, add --text {first}.")
    dialect = Dialect("\t" if source.suffix == ".tsv" else ",")
    rows: Iterable[list[str]]
    if (headed or source.suffix in SUFFIXES) and not Trial(dialect, source).broken:
        records = _records(source, dialect, _from_line(source.blocks(), skipped))
        rows = ([dialect.delimiter.join(row)] for _, row in records)
    else:
        rows = ([line] for line in islice(source.lines(), skipped, None))
    format = "CSV" if headed else "one text a line"
    return source.table(format, [first if headed else "text"], rows, notes=notes)


def _from_line(blocks: Iterable[Block], skipped: int) -> Iterator[Block]:
    for block in blocks:
        if (count := skipped + 1 - block.line) > 0:
            parts = block.data.split(b"\n", count)
            block = Block(skipped + 1, parts[count] if len(parts) > count else b"")
        if block.data:
            yield block


def _records(
    source: DataSource, dialect: Dialect, blocks: Iterator[Block]
) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the line on which it starts."""
    if (first := next(blocks, None)) is None:
        return
    hidden = False

    def lines(block: Block) -> list[str]:
        """Kept cells keep their returns. The parser refuses one outside quotes, so they hide."""
        nonlocal hidden
        if not source.keeps_cells:
            return list(io.StringIO(source.text_of(block)))
        text = source.decoder.text(block.data, source.member, block.line)
        text, count = _INNER_RETURN.subn(_HIDDEN_RETURN, text)
        hidden = hidden or count > 0
        return list(io.StringIO(text))

    reader, line = dialect.reader(source.paced(map(lines, chain([first], blocks)))), first.line
    try:
        for row in reader:
            yield line, [cell.replace(_HIDDEN_RETURN, "\r") for cell in row] if hidden else row
            line = first.line + reader.line_num
    except csv.Error as error:
        if "field limit" in str(error):
            raise limits.long_text(f"the cell that starts on line {line:,}") from None
        raise InputError(
            f"line {line:,} opens a quote that is not closed at the end of its cell. "
            "Close it, and write any quote inside a quoted text twice."
        ) from None


def _rows(
    source: DataSource, dialect: Dialect, blocks: Iterator[Block], width: int, text: int = 0
) -> Iterator[list[str]]:
    for line, row in _records(source, dialect, blocks):
        if len(row) != width:
            if not "".join(row).strip():
                continue
            if "".join(row[width:]).strip() or len(row) <= text:
                raise InputError(
                    f"line {line:,} should have {width} cells, not {len(row)}. Put quotes "
                    f"around any text that holds {dialect.delimiter!r} or a line break."
                )
            row = (row + [""] * width)[:width]
        yield row
