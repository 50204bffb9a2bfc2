"""How a delimited file separates and quotes its cells: one way, from its first row to its last."""

import csv
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from tclf.base.arrays import Array
from tclf.base.errors import InputError
from tclf.corpus import limits
from tclf.corpus.header import usual_width
from tclf.corpus.source import DataSource
from tclf.corpus.table import Cells

DELIMITERS = {"\t": "tab", ",": "comma", ";": "semicolon", "|": "pipe"}
_FIRST_ROWS = 200


class Dialect(NamedTuple):
    delimiter: str
    quote: str | None = '"'
    escape: str | None = None
    padded: bool = False
    """Whether a space may stand between a delimiter and an opening quote."""

    def reader(self, lines: Iterable[str]) -> Any:
        csv.field_size_limit(max(csv.field_size_limit(), limits.TEXT_BYTES))
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            quotechar=self.quote,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            escapechar=self.escape,
            skipinitialspace=self.padded,
            strict=True,
        )

    def head(self, source: DataSource, most: int | None = None) -> tuple[list[list[str]], bool]:
        """The first rows, and whether they end at a broken quote."""
        rows: list[list[str]] = []
        try:
            rows.extend(islice(self.reader(source.head_lines), most))
        except csv.Error as error:
            return rows, source.whole or "end of data" not in str(error)
        return rows, False

    def pairs(self, values: Array, quotes: Array) -> bool:
        """Whether each of these quotes in the bytes opens a cell, closes it or is doubled."""
        may_adjoin = np.zeros(256, bool)
        may_adjoin[list(f"{self.delimiter}{self.quote}\r\n".encode())] = True
        neighbours = np.concatenate([quotes[::2] - 1, quotes[1::2] + 1])
        return bool(may_adjoin[values.take(neighbours, mode="clip")].all())


def named_delimiter(name: str) -> str:
    delimiter = {"\\t": "\t", "space": " "} | {word: mark for mark, word in DELIMITERS.items()}
    if len(found := delimiter.get(name.lower(), name)) != 1 or found in "\r\n\"'\\":
        raise InputError(f"--delimiter takes one character, or the word tab, not {name!r}.")
    return found


def regularity(rows: Sequence[Cells]) -> float:
    """The share of rows that have the usual number of cells, or 0 if that is one."""
    width = usual_width(rows)
    fits = [len(row) == width for row in rows if any(row)]
    return sum(fits) / len(fits) if width > 1 else 0


def delimiters(source: DataSource) -> list[str]:
    """The marks under which the first rows are most regular."""
    shares = {}
    for mark in filter(source.head.__contains__, DELIMITERS):
        rows, broken = _quoting(source, mark, _FIRST_ROWS).head(source, _FIRST_ROWS)
        shares[mark] = regularity(rows) / 2 if broken else regularity(rows)
    return [mark for mark, share in shares.items() if share == max(shares.values()) > 0] or [","]


def find_dialect(source: DataSource, delimiter: str) -> Dialect:
    if delimiter == "\t":
        rows, _ = _quoting(source, delimiter, _FIRST_ROWS).head(source, _FIRST_ROWS)
        if not _quotes_count(source, usual_width(rows)):
            return Dialect(delimiter, None)
    return _quoting(source, delimiter)


def _quoting(source: DataSource, mark: str, most: int | None = None) -> Dialect:
    """The usual way, unless the rows cannot be read so and can be read in another."""
    start = "".join(["\n", *source.head_lines[:most]])
    first = next(filter(str.strip, source.head_lines), "").lstrip()
    padded = first.count(mark) == first.count(f"{mark} ") > 0
    usual = Dialect(mark, "'" if f"'{mark}'" in first else '"', padded=padded)
    candidates = [usual]
    if "\\" in start:
        candidates.append(usual._replace(escape="\\"))
    if mark == "\t":
        candidates.append(Dialect(mark, None))
    elif f"{mark}'" in start or "\n'" in start:
        candidates += [Dialect(mark, "'"), Dialect(mark, "'", "\\")]
    for dialect in candidates if candidates[1:] else ():
        rows, broken = dialect.head(source, most)
        if not broken and max(map(len, rows), default=0) <= usual_width(rows):
            return dialect
    return usual


def _quotes_count(source: DataSource, width: int) -> bool:
    """Most programs that write tabs quote nothing, and a stray quote would swallow rows.

    So quotes count only if a row needs them to be whole, or if none in the file is stray.
    """
    quoted, stray = False, False
    for _, data in source.preview():
        if b'"' not in data:
            continue
        values = np.frombuffer(data + b"\n", np.uint8)
        quotes, tabs, ends = (np.flatnonzero(values == ord(mark)) for mark in '"\t\n')
        widths = np.diff(tabs.searchsorted(ends), prepend=0) + 1
        if (widths[ends.searchsorted(quotes)] != width).any():
            return True
        open_at_an_edge = bool((quotes.searchsorted(np.append(tabs, ends)) % 2).any())
        quoted, stray = True, stray or open_at_an_edge or not Dialect("\t").pairs(values, quotes)
    return quoted and not stray
