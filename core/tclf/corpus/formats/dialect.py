"""How a delimited file separates and quotes its cells: one way, from its first row to its last."""

import csv
import io
import re
from collections.abc import Iterable
from itertools import islice
from typing import Any, NamedTuple

from tclf.base.errors import InputError, Question
from tclf.corpus import limits, names
from tclf.corpus.header import usual_width
from tclf.corpus.source import DataSource

DELIMITERS = {",": "comma", "\t": "tab", ";": "semicolon", "|": "pipe"}
_FIRST_ROWS = 200
_QUOTED_CELLS = re.compile(rb'(?:(?:"(?:[^"\t]++|"")*+"|[^"\t]*+)(?:\t|\r*$))++')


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


class Trial:
    """The start of a file, read in one dialect."""

    def __init__(self, dialect: Dialect, source: DataSource, most: int | None = None) -> None:
        self.dialect = dialect
        self.rows: list[list[str]] = []
        self.ends = [0]
        """How many lines had been read by the end of each row."""
        self.broken = False
        reader = dialect.reader(io.StringIO(source.head))
        try:
            for row in islice(reader, most):
                self.rows.append(row)
                self.ends.append(reader.line_num)
        except csv.Error as error:
            self.broken = source.whole or "end of data" not in str(error)
        self.width = usual_width(self.rows)
        self.misfits = sum(len(row) != self.width for row in self.rows if any(row))

    @property
    def fits(self) -> bool:
        return self.width > 1 and not self.misfits and not self.broken

    @property
    def is_prose(self) -> bool:
        """People put a space after a comma, and programs do not."""
        return all(cell.startswith(" ") for row in self.rows for cell in row[1:])


def named_delimiter(name: str) -> str:
    delimiter = {"\\t": "\t", "space": " "} | {word: mark for mark, word in DELIMITERS.items()}
    if len(found := delimiter.get(name.lower(), name)) != 1 or found in "\r\n\"'\\":
        raise InputError(f"--delimiter takes one character, or the word tab, not {name!r}.")
    return found


def find_delimiter(source: DataSource) -> str:
    """The mark under which the first rows are most regular."""
    marks = [mark for mark in DELIMITERS if mark in source.head]
    if len(marks) < 2:
        return marks[0] if marks else ","

    def doubts(mark: str) -> tuple[Any, ...]:
        trial = Trial(Dialect(mark, None), source, _FIRST_ROWS)
        trial = trial if trial.fits else _quoted(source, mark, _FIRST_ROWS)
        cells = trial.rows[0] if trial.rows else []
        named = len(cells) > 1 and any(names.is_among(c.strip("\"'"), known) for c in cells)
        irregular = trial.misfits / max(len(trial.rows), 1)
        return trial.width == 1, not named, trial.broken, irregular, mark != "\t", trial.is_prose

    known = source.request.known
    (least, best), (next_least, other), *_ = sorted((doubts(mark), mark) for mark in marks)
    if least == next_least and source.labelled and _quoted(source, best, _FIRST_ROWS).fits:
        raise Question(
            f"its columns could be separated by {best!r} or by {other!r}. "
            "Say which with --delimiter.",
            ["--delimiter", DELIMITERS[other]],
        )
    return best


def find_quoting(source: DataSource, delimiter: str) -> Trial:
    if delimiter == "\t":
        plain = Trial(Dialect(delimiter, None), source)
        if not _quotes_its_cells(source, plain.width):
            return _single_quoted(plain, source) or plain
    return _quoted(source, delimiter)


def _quoted(source: DataSource, delimiter: str, most: int | None = None) -> Trial:
    """Standard quoting, unless the file plainly has another kind."""
    standard = Trial(Dialect(delimiter), source, most)
    if single := _single_quoted(standard, source, most):
        return single
    others = []
    spaced = source.head.lstrip().partition("\n")[0].split(delimiter)[1:]
    if all(cell.startswith(" ") for cell in spaced or [""]) or (
        not standard.fits and f'{delimiter} "' in source.head
    ):
        others.append(Dialect(delimiter, padded=True))
    if not standard.fits and '\\"' in source.head:
        others.append(Dialect(delimiter, escape="\\"))
    for dialect in others:
        trial = Trial(dialect, source, most)
        if not trial.broken and (standard.broken or trial.misfits <= standard.misfits):
            return trial
    return standard


def _single_quoted(usual: Trial, source: DataSource, most: int | None = None) -> Trial | None:
    """An apostrophe is a quote only if most rows are so quoted, or the file fails otherwise."""
    opened = sum(any(cell.startswith("'") for cell in row) for row in usual.rows[:_FIRST_ROWS])
    mostly = 2 * opened > len(usual.rows[:_FIRST_ROWS])
    overflows = usual.broken or any(len(row) > usual.width for row in usual.rows)
    if mostly or ("'" in source.head and (overflows or (opened > 1 and usual.misfits))):
        for escape in None, "\\":
            trial = Trial(Dialect(usual.dialect.delimiter, "'", escape), source, most)
            if trial.fits or (mostly and not trial.broken):
                return trial
    return None


def _quotes_its_cells(source: DataSource, width: int) -> bool:
    """Most programs that write tabs quote nothing, and a stray quote would swallow rows.

    So quotes count only if a row needs them to be whole, or if none in the file is stray.
    """
    quoted, stray = False, False
    for block in source.preview():
        if b'"' not in block.data:
            continue
        for line in block.data.split(b"\n"):
            if b'"' in line:
                if line.count(b"\t") != width - 1:
                    return True
                quoted, stray = True, stray or not _QUOTED_CELLS.fullmatch(line)
    return quoted and not stray
