"""Arrow's CSV parser, for the regular parts of large files.

It is several times quicker than Python's, but passes over a stray quote in silence and merges
rows. So it is given only text whose quotes have been checked.
"""

from collections import deque
from collections.abc import Generator, Iterator
from itertools import chain
from typing import Any

import numpy as np

from tclf.base.memory import GB, address_limit
from tclf.corpus.formats.dialect import Dialect
from tclf.corpus.source import DataSource
from tclf.corpus.stream import RETURNS, LineBlock
from tclf.corpus.table import Columns

_BLOCKS_AHEAD = 2
_ADDRESSES = 2 * GB
"""Arrow reserves much more than it uses, and may end the process if `ulimit -v` refuses."""


def suits(dialect: Dialect) -> bool:
    if (address_limit() or _ADDRESSES) < _ADDRESSES:
        return False
    return dialect.delimiter.isascii() and not dialect.escape and not dialect.padded


def read(
    source: DataSource, blocks: Iterator[LineBlock], dialect: Dialect, width: int, wanted: list[int]
) -> Generator[Columns, None, Iterator[LineBlock]]:
    """Yields batches for as long as the file is regular. Returns the blocks that are left."""
    from concurrent.futures import ThreadPoolExecutor

    pending: deque[tuple[LineBlock, Any]] = deque()
    rest = (0, b"")
    with ThreadPoolExecutor(_BLOCKS_AHEAD) as pool:
        while True:
            # Rows that are ready must not wait for a pipe's next.
            while len(pending) <= (0 if source.paused else _BLOCKS_AHEAD):
                if (block := next(blocks, None)) is None:
                    break
                (line, data), rest = _whole_rows(rest, block, dialect)
                pending.append(((line, data), pool.submit(_parse, data, dialect, width, wanted)))
            if not pending or (batches := pending[0][1].result()) is None:
                left = chain([rows for rows, _ in pending], [rest], blocks)
                return ((line, data) for line, data in left if data)
            pending.popleft()
            for batch in batches:
                yield batch if source.request.keeps_cells else list(map(_without_returns, batch))


def _whole_rows(rest: LineBlock, block: LineBlock, dialect: Dialect) -> tuple[LineBlock, LineBlock]:
    """The regular rows of the two together, and what is left."""
    (rest_line, rest_data), (line, data) = rest, block
    if rest_data:
        line, data = rest_line, rest_data + data
    size = _regular_size(data, dialect)
    left = data[size:]
    return (line, data[:size]), (line + data.count(b"\n", 0, size) if left else 0, left)


def _regular_size(data: bytes, dialect: Dialect) -> int:
    """How many bytes make whole rows; 0 unless every quote opens, closes or is doubled."""
    if not dialect.quote:
        return len(data)
    values = np.frombuffer(data, np.uint8)
    quotes = np.flatnonzero(values == ord(dialect.quote))
    if not dialect.pairs(values, quotes):
        return 0
    size = len(data)
    while (before := int(quotes.searchsorted(size))) % 2:
        size = data.rfind(b"\n", 0, quotes[before - 1]) + 1
    return size


def _parse(data: bytes, dialect: Dialect, width: int, wanted: list[int]) -> list[Columns] | None:
    """None if Arrow refuses the rows. Python's parser then reads them, or names the line."""
    import pyarrow as pa
    from pyarrow import csv

    names = list(map(str, range(width)))
    try:
        table = csv.read_csv(
            pa.py_buffer(data),
            # As one block, so that Arrow need not search for line breaks outside quotes.
            csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
            csv.ParseOptions(
                delimiter=dialect.delimiter,
                quote_char=dialect.quote or False,
                newlines_in_values=False,
            ),
            csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                include_columns=[names[at] for at in set(wanted)],
            ),
        )
    except pa.ArrowInvalid:
        return None
    return [[batch[names[at]] for at in wanted] for batch in table.to_batches()]


def _without_returns(column: Any) -> Any:
    for old, new in RETURNS:
        data = np.frombuffer(column.buffers()[2] or b"", np.uint8)
        if data.min(initial=255) > ord("\r") or ord("\r") not in data:
            break
        from pyarrow import compute

        column = compute.replace_substring(column, old, new)
    return column
