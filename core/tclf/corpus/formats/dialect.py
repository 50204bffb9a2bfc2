"""How a delimited file separates and quotes its cells."""

import csv
import io
import re
from collections.abc import Iterable
from functools import cache, partial
from typing import Any, NamedTuple

from tclf.base.errors import InputError
from tclf.corpus import limits
from tclf.corpus.header import usual_width

DELIMITERS = {",": "comma", "\t": "tab", ";": "semicolon", "|": "pipe"}
_SNIFFED_CHARACTERS = 30_000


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


class Trial(NamedTuple):
    """The start of a file, read in one dialect."""

    dialect: Dialect
    rows: list[list[str]]
    ends: list[int]
    """How many lines had been read by the end of each row."""
    misfits: int
    """Lines that could not be read, and rows of an unusual width."""

    @classmethod
    def of(cls, dialect: Dialect, head: str, whole: bool) -> "Trial":
        reader, rows, ends, unread = dialect.reader(io.StringIO(head)), [], [0], 0
        try:
            for row in reader:
                rows.append(row)
                ends.append(reader.line_num)
        except csv.Error as error:
            if whole or "end of data" not in str(error):
                unread = head.count("\n") + 1 - ends[-1]
        width = usual_width(rows)
        return cls(dialect, rows, ends, unread + sum(len(r) != width for r in rows if any(r)))

    @property
    def is_table(self) -> bool:
        return not self.misfits and usual_width(self.rows) > 1


def named_delimiter(name: str) -> str:
    delimiter = {"\\t": "\t", "space": " "} | {word: mark for mark, word in DELIMITERS.items()}
    if len(found := delimiter.get(name.lower(), name)) != 1 or found in "\r\n\"'\\":
        raise InputError(f"--delimiter takes one character, or the word tab, not {name!r}.")
    return found


def detect(head: str, whole: bool, delimiter: str | None) -> Trial:
    if delimiter:
        return _best_quoting(head, whole, delimiter)
    # Loading the sniffer takes longer than reading most files, so it is spared the plain ones.
    first, start = head.lstrip().partition("\n")[0], head[:_SNIFFED_CHARACTERS].replace("\0", "")
    trial = cache(partial(_best_quoting, head, whole))
    if len(plain := [mark for mark in DELIMITERS if mark in first and trial(mark).is_table]) == 1:
        return trial(plain[0])
    from clevercsv import Detector

    sniffed = Detector().detect(start, delimiters=list(DELIMITERS))
    # It sees too little of a file with long texts, so its choice must also fit best.
    marks = [(sniffed and sniffed.delimiter) or ",", *(m for m in DELIMITERS if m in head)]
    return min(map(trial, marks), key=lambda found: (usual_width(found.rows) == 1, found.misfits))


def _best_quoting(head: str, whole: bool, delimiter: str) -> Trial:
    """The quoting under which most rows have the same width; of equals, the likeliest."""
    quotes = ["'", '"'] if _always_quoted(head, delimiter, "'") else ['"', "'"]
    styles = [Dialect(delimiter, quote) for quote in quotes]
    styles += [Dialect(delimiter, quote, "\\") for quote in quotes if f"\\{quote}" in head]
    if f"{delimiter} " in head and not delimiter.isspace():
        first = head.lstrip().partition("\n")[0]
        spaced = first.count(delimiter) == first.count(f"{delimiter} ") > 0
        styles.insert(0 if spaced else len(styles), Dialect(delimiter, padded=True))
    if delimiter == "\t":
        # Most programs that write tabs quote nothing, and a stray quote would swallow rows.
        stray = '"' in head and not _always_quoted(head, delimiter, '"')
        styles.insert(0 if stray and quotes[0] == '"' else 2, Dialect(delimiter, None))
    trials = []
    for style in styles:
        if style.quote == "'" and not re.search(f"(?m)(^|{re.escape(delimiter)})'", head):
            continue
        trials.append(Trial.of(style, head, whole))
        if not trials[-1].misfits:
            break
    return min(trials, key=lambda trial: trial.misfits)


def _always_quoted(head: str, delimiter: str, quote: str) -> bool:
    """Whether this mark occurs, and only as a quoting program would write it."""
    edge = f"[^{re.escape(delimiter)}\n]"
    if not re.search(f"{quote}(?<!{edge}{quote})", head):
        return False
    cell = re.compile(f"(?<!{edge}){quote}(?:[^{quote}]++|{quote}{quote})*+{quote}(?!{edge})")
    # A "cell" whose every line has a delimiter is more likely rows between two stray marks.
    rest = cell.sub(lambda m: m[0] if _spans_rows(m[0], delimiter) else "", head)
    return quote not in rest


def _spans_rows(cell: str, delimiter: str) -> bool:
    return "\n" in cell and cell.count(delimiter) >= cell.count("\n") and delimiter == "\t"
