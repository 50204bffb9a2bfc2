"""The rows of a delimited file, once its dialect and first line are known."""

import csv
import io
import re
import sys
from collections.abc import Iterator
from itertools import chain

from tclf.base.errors import InputError
from tclf.corpus import limits, stream
from tclf.corpus.formats import bulk
from tclf.corpus.formats.dialect import Dialect
from tclf.corpus.source import DataSource
from tclf.corpus.stream import LineBlock
from tclf.corpus.table import Columns, columns_at, row_batches

_INNER_RETURN = re.compile(r"\r(?!\r?(?:\n|\Z))")
_HIDDEN_RETURN = "\udc0d"
"""Half of a surrogate pair, which no decoded text holds."""
_ARROW_BLOCKS = 4
"""Importing Arrow takes longer than reading this many blocks without it."""


def columns(
    source: DataSource, dialect: Dialect, first_line: int, width: int, wanted: list[int]
) -> Iterator[Columns]:
    blocks = stream.from_line(first_line, source.blocks())
    large = (source.size or sys.maxsize) > _ARROW_BLOCKS * stream.BLOCK_BYTES
    repays = not source.whole and not source.paused and (large or "pyarrow" in sys.modules)
    if repays and bulk.suits(dialect):
        blocks = yield from bulk.read(source, blocks, dialect, width, wanted)
    left = rows(source, dialect, blocks, width, wanted[0])
    for batch, _ in row_batches(left, source.caught_up if source.live else None):
        yield columns_at(batch, wanted)


def rows(
    source: DataSource, dialect: Dialect, blocks: Iterator[LineBlock], width: int = 0, text: int = 0
) -> Iterator[list[str]]:
    """With a `width`, each has that many cells, and must reach the column `text`."""
    if (first := next(blocks, None)) is None:
        return
    hides = source.request.keeps_cells

    def lines(block: LineBlock) -> list[str]:
        """Kept cells keep their returns. The parser refuses one outside quotes, so they hide."""
        text = source.text_of(block, keep_returns=hides)
        return list(io.StringIO(_INNER_RETURN.sub(_HIDDEN_RETURN, text) if hides else text))

    reader = dialect.reader(source.paced(map(lines, chain([first], blocks))))
    line = first_line = first[0]
    try:
        for row in reader:
            if hides:
                row = [cell.replace(_HIDDEN_RETURN, "\r") for cell in row]
            if len(row) == width or not width:
                yield row
            elif "".join(row).strip():
                if "".join(row[width:]).strip() or len(row) <= text:
                    raise InputError(
                        f"line {line:,} should have {width} cells, not {len(row)}. Put double "
                        f"quotes around any text that holds {dialect.delimiter!r} or a line break."
                    )
                yield (row + [""] * width)[:width]
            line = first_line + reader.line_num
    except csv.Error as error:
        if "field limit" in str(error):
            raise limits.long_text(f"the cell that starts on line {line:,}") from None
        raise InputError(
            f"line {line:,} opens a quote that is not closed at the end of its cell. "
            "Close it, and write any quote inside a quoted text twice."
        ) from None
