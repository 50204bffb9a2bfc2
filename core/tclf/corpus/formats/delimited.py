"""CSV and TSV, and plain lines with one text on each."""

import csv
import io
import sys
from collections.abc import Iterable, Iterator
from itertools import chain

from tclf.base.errors import InputError
from tclf.corpus import limits
from tclf.corpus.columns import TEXT_NAMES, is_named
from tclf.corpus.decoding import Block, TextFile
from tclf.corpus.formats import bulk
from tclf.corpus.formats.dialect import DELIMITERS, Dialect, Trial, detect, named_delimiter
from tclf.corpus.header import asked_names, find_header, known_names, usual_width
from tclf.corpus.table import Batch, Request, Table, columns_at, row_batches

SUFFIXES = (".csv", ".tsv", ".tab")


def read(file: TextFile, suffix: str, request: Request) -> Table:
    delimiter = named_delimiter(request.delimiter) if request.delimiter else None
    if request.labelled or delimiter:
        trial = _trial(file, delimiter)
    elif found := _columns_to_predict(file, suffix, request):
        trial = found
    else:
        return _one_column(file, suffix, request)
    names, start, notes = find_header(trial.rows, request)
    dialect, width = trial.dialect, len(names)
    if file.whole and trial.misfits:  # A broken line is a likelier cause than what follows from it.
        for _ in _rows(
            dialect, _from_line([Block(1, file.head.encode())], trial.ends[start]), width
        ):
            pass

    def batches(wanted: list[int]) -> Iterator[Batch]:
        blocks = _from_line(file.blocks(), trial.ends[start])
        # Importing Arrow takes longer than reading a few megabytes without it.
        repays = not file.small or (not file.whole and "pyarrow" in sys.modules)
        if repays and bulk.suits(dialect) and width > 1:
            blocks = yield from bulk.read(blocks, dialect, width, wanted)
        for rows in row_batches(_rows(dialect, blocks, width, wanted[0], request.labelled)):
            yield columns_at(rows, wanted)

    sample = [(row + [""] * width)[:width] for row in trial.rows[start:] if row]
    details = {"delimiter": dialect.delimiter}
    format = "TSV" if dialect.delimiter == "\t" else "CSV"
    return Table(format, names, sample, batches, file.whole, details, notes)


def _trial(file: TextFile, delimiter: str | None) -> Trial:
    trial = detect(file.head, file.whole, delimiter)
    if len(trial.rows) < 20 and not file.whole:  # The texts are very long.
        file.look_ahead()
        return detect(file.head, file.whole, delimiter)
    return trial


def _columns_to_predict(file: TextFile, suffix: str, request: Request) -> Trial | None:
    """Unlabelled input has columns only on good evidence, since plain lines hold commas too."""
    known, lines = known_names(request), file.head.lstrip().split("\n", 30)[:30]
    if not any(mark in line for line in lines for mark in DELIMITERS):
        return None
    if is_named(lines[0].strip("\"' "), known) and not file.head.count("\t") > 1:
        return None
    if suffix not in SUFFIXES and not any(
        mark in lines[0] and (mark == "\t" or _names_columns(lines[0].split(mark), known))
        for mark in DELIMITERS
    ):
        return None
    trial = _trial(file, None)
    if usual_width(trial.rows) == 1 and len(next(filter(None, trial.rows), [])) < 2:
        return None
    header = find_header(trial.rows, request)
    if any(is_named(name, known) for name in header.names):
        return trial if len(header.names) > 1 else None
    # Prose puts a space after its commas, and programs do not.
    prose = all(cell.startswith(" ") for row in trial.rows for cell in row[1:])
    ragged = trial.misfits > (len(trial.rows) // 20 if suffix in SUFFIXES else 0)
    return None if prose or ragged else trial


def _names_columns(cells: list[str], known: set[str]) -> bool:
    named = [is_named(cell.strip("\"' "), known) for cell in cells]
    return all(named) or (any(named) and not any(cell.startswith(" ") for cell in cells))


def _one_column(file: TextFile, suffix: str, request: Request) -> Table:
    """Every line is a text, blank ones too. Quotes count only in a CSV file or under a header."""
    lines = file.head.split("\n", 200)[:200]
    first = lines[0].strip("\"' ")
    headed = is_named(first, asked_names(request) | ({"text"} if suffix == ".txt" else TEXT_NAMES))
    if suffix in SUFFIXES and first and not headed:
        headed = find_header([[line.strip('"')] for line in lines], request).start == 1
    dialect = Dialect("\t" if suffix == ".tsv" else ",")
    rows: Iterable[list[str]]
    blocks = _from_line(file.blocks(), int(headed))
    if (headed or suffix in SUFFIXES) and _parses(dialect, file):
        rows = ([dialect.delimiter.join(row)] for _, row in _records(dialect, blocks))
    else:
        rows = ([line] for block in blocks for line in block.lines())
    format = "CSV" if headed else "one text a line"
    return Table.of_rows(format, [first if headed else "text"], rows)


def _parses(dialect: Dialect, file: TextFile) -> bool:
    trial = Trial.of(dialect, file.head, file.whole)
    return trial.ends[-1] >= file.head.count("\n") * (1 if file.whole else 0.9)


def _from_line(blocks: Iterable[Block], skipped: int) -> Iterator[Block]:
    for block in blocks:
        if (count := skipped + 1 - block.line) > 0:
            parts = block.data.split(b"\n", count)
            block = Block(skipped + 1, parts[count] if len(parts) > count else b"")
        if block.data:
            yield block


def _records(dialect: Dialect, blocks: Iterator[Block]) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the line on which it starts."""
    if (first := next(blocks, None)) is None:
        return
    texts = (io.StringIO(block.text()) for block in chain([first], blocks))
    reader, line = dialect.reader(chain.from_iterable(texts)), first.line
    try:
        for row in reader:
            yield line, row
            line = first.line + reader.line_num
    except csv.Error as error:
        if "field limit" in str(error):
            raise limits.long_text(f"the cell that starts on line {line:,}") from None
        raise InputError(
            f"line {line:,} opens a quote that is not closed at the end of its cell. "
            "Close it, and write any quote inside a quoted text twice."
        ) from None


def _rows(
    dialect: Dialect, blocks: Iterator[Block], width: int, text: int = 0, labelled: bool = True
) -> Iterator[list[str]]:
    for line, row in _records(dialect, blocks):
        if len(row) != width:
            if not "".join(row).strip() and (labelled or width > 1):
                continue
            if "".join(row[width:]).strip() or 0 < len(row) <= text:
                raise InputError(
                    f"line {line:,} should have {width} cells, not {len(row)}. Put quotes "
                    f"around any text that holds {dialect.delimiter!r} or a line break."
                )
            row = (row + [""] * width)[:width]
        yield row
