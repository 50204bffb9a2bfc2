"""How a delimited file separates and quotes its cells: one way, from its first row to its last."""

import csv
from collections.abc import Iterable
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from tclf.base.arrays import Array
from tclf.base.errors import InputError, Question
from tclf.corpus import limits, names
from tclf.corpus.header import usual_width
from tclf.corpus.source import DataSource

DELIMITERS = {",": "comma", "\t": "tab", ";": "semicolon", "|": "pipe"}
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

    def pairs(self, values: Array, quotes: Array) -> bool:
        """Whether each of these quotes in the bytes opens a cell, closes it or is doubled."""
        may_adjoin = np.zeros(256, bool)
        may_adjoin[list(f"{self.delimiter}{self.quote}\r\n".encode())] = True
        neighbours = np.concatenate([quotes[::2] - 1, quotes[1::2] + 1])
        return bool(may_adjoin[values.take(neighbours, mode="clip")].all())


class Trial:
    """The start of a file, read in one dialect."""

    def __init__(self, dialect: Dialect, source: DataSource, most: int | None = None) -> None:
        self.dialect = dialect
        self.rows: list[list[str]] = []
        self.ends = [0]
        """How many lines had been read by the end of each row."""
        self.broken = False
        reader = dialect.reader(source.head_lines)
        try:
            for row in islice(reader, most):
                self.rows.append(row)
                self.ends.append(reader.line_num)
        except csv.Error as error:
            self.broken = source.whole or "end of data" not in str(error)
        self.width = usual_width(self.rows)
        self.misfits = sum(len(row) != self.width for row in self.rows if any(row))
        self.sound = not self.broken and all(len(row) <= self.width for row in self.rows)


def named_delimiter(name: str) -> str:
    delimiter = {"\\t": "\t", "space": " "} | {word: mark for mark, word in DELIMITERS.items()}
    if len(found := delimiter.get(name.lower(), name)) != 1 or found in "\r\n\"'\\":
        raise InputError(f"--delimiter takes one character, or the word tab, not {name!r}.")
    return found


def find_delimiter(source: DataSource) -> str:
    """The mark under which the first rows are most regular."""
    marks, known = [mark for mark in DELIMITERS if mark in source.head], source.request.known
    if len(marks) < 2:
        return marks[0] if marks else ","

    def doubts(mark: str) -> tuple[Any, ...]:
        trial = Trial(Dialect(mark, None), source, _FIRST_ROWS)
        trial = _quoted(source, mark, _FIRST_ROWS) if trial.misfits else trial
        first = trial.rows[0] if trial.width > 1 else []
        named = any(names.is_among(cell.strip("\"'"), known) for cell in first)
        irregular = trial.misfits / max(len(trial.rows), 1) + trial.broken
        return trial.width == 1, irregular, not named, mark != "\t", _is_spaced(source, mark)

    (least, best), (next_least, other), *_ = sorted((doubts(mark), mark) for mark in marks)
    if least == next_least and least[:2] == (False, 0) and source.labelled:
        problem = f"its columns could be separated by {best!r} or by {other!r}."
        raise Question(f"{problem} Say which with --delimiter.", ["--delimiter", DELIMITERS[other]])
    return best


def find_quoting(source: DataSource, delimiter: str) -> Trial:
    if delimiter == "\t":
        plain, quoted = Dialect(delimiter, None), Trial(Dialect(delimiter), source, _FIRST_ROWS)
        width = Trial(plain, source, _FIRST_ROWS).width if quoted.broken else quoted.width
        if not _quotes_its_cells(source, width):
            return Trial(plain, source)
    return _quoted(source, delimiter)


def _quoted(source: DataSource, delimiter: str, most: int | None = None) -> Trial:
    """Standard quoting, unless the file cannot be read so and can be read otherwise."""
    all_in_single = f"'{delimiter}'" in source.head.partition("\n")[0]
    usual = Dialect(delimiter, "'" if all_in_single else '"', padded=_is_spaced(source, delimiter))
    if (standard := Trial(usual, source, most)).sound:
        return standard
    others = [usual._replace(escape="\\"), usual._replace(padded=True)]
    if f"{delimiter}'" in source.head or "\n'" in f"\n{source.head}":
        others += [Dialect(delimiter, "'"), Dialect(delimiter, "'", "\\")]
    trials = (Trial(dialect, source, most) for dialect in others)
    return next((trial for trial in trials if trial.sound), standard)


def _is_spaced(source: DataSource, delimiter: str) -> bool:
    first = source.head.lstrip().partition("\n")[0]
    return first.count(delimiter) == first.count(f"{delimiter} ") > 0


def _quotes_its_cells(source: DataSource, width: int) -> bool:
    """Most programs that write tabs quote nothing, and a stray quote would swallow rows.

    So quotes count only if a row needs them to be whole, or if none in the file is stray.
    """
    quoted, stray = False, False
    for block in source.preview():
        if b'"' not in block.data:
            continue
        values = np.frombuffer(block.data + b"\n", np.uint8)
        quotes, tabs, ends = (np.flatnonzero(values == ord(mark)) for mark in '"\t\n')
        widths = np.diff(tabs.searchsorted(ends), prepend=0) + 1
        if (widths[ends.searchsorted(quotes)] != width).any():
            return True
        open_at_an_edge = bool((quotes.searchsorted(np.append(tabs, ends)) % 2).any())
        quoted, stray = True, stray or open_at_an_edge or not Dialect("\t").pairs(values, quotes)
    return quoted and not stray
