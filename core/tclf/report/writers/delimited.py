"""CSV and TSV that no spreadsheet will run."""

import logging
from collections.abc import Iterator, Sequence
from itertools import chain
from operator import ne
from typing import Any

from tclf.base.escaping import for_csv
from tclf.report.writers.cells import Batches, listed, spelled

log = logging.getLogger("tclf")


def csv_text(names: Sequence[str], batches: Batches, delimiter: str = ",") -> Iterator[str]:
    protected = 0
    for batch in chain([[[name] for name in names]], batches):
        columns = []
        for values in batch:
            fields, changed = _fields(listed(values), delimiter)
            columns.append(fields)
            protected += changed
        if len(columns) == 1:  # A blank line would not count as a row.
            columns = [[field or '""' for field in columns[0]]]
        yield "\n".join([*map(delimiter.join, zip(*columns, strict=True)), ""])
    if protected:
        cells = "1 cell" if protected == 1 else f"{protected:,} cells"
        log.warning(
            f"Put an apostrophe before {cells} that a spreadsheet would run as a formula. "
            "Other formats hold every value unchanged."
        )


def tsv_text(names: Sequence[str], batches: Batches) -> Iterator[str]:
    return csv_text(names, batches, "\t")


def csv_field(value: Any) -> str:
    [field], _ = _fields([value], ",")
    return field


def _fields(values: list[Any], delimiter: str) -> tuple[list[str], int]:
    """Also counts the apostrophes added. Most columns need none, nor quotes, and skip each step."""
    kinds = set(map(type, values))
    if kinds <= {int, float}:
        return list(map(repr, values)), 0
    texts = values if kinds == {str} else list(map(spelled, values))
    protected = 0
    if any(start in "=+-@" or start.isspace() for start in {text[:1] for text in texts} - {""}):
        safe = list(map(for_csv, texts))
        texts, protected = safe, sum(map(ne, safe, texts))
    if _needs_quotes("".join(texts), delimiter):
        texts = [_quoted(text) if _needs_quotes(text, delimiter) else text for text in texts]
    return texts, protected


def _needs_quotes(text: str, delimiter: str) -> bool:
    return delimiter in text or '"' in text or "\n" in text or "\r" in text


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
