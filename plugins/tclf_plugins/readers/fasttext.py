"""fastText's format: one text a line, with `__label__name` words among its own."""

import re
from collections.abc import Iterator

import tclf

_LABEL = re.compile(r"__label__(?<!\S__label__)(\S+)[ \t]*")
_FIRST_LINES = 20


def read(source: tclf.DataSource) -> tclf.DataTable | None:
    if "__label__" not in source.head or source.request.delimiter or source.first_records:
        return None
    lines = list(map(_unquoted, source.head.strip().split("\n", _FIRST_LINES)[:_FIRST_LINES]))
    labels = [found[1] for line in lines if (found := _LABEL.search(line))]
    # Tables sometimes keep the prefix in their label column.
    tabular = source.suffix in (".csv", ".tsv") and not _LABEL.match(lines[0])
    if 2 * len(labels) < len(lines) or tabular or re.search(",.", labels[0]):
        return None

    def rows() -> Iterator[tuple[str, tuple[str, ...] | None]]:
        for line in source.lines():
            if line or not source.labelled:
                parts = _LABEL.split(_unquoted(line) if line[-1:] == '"' else line)
                yield "".join(parts[::2]).strip(" \t"), tuple(parts[1::2]) or None

    return source.table("fastText", ["text", "label"], rows())


def _unquoted(line: str) -> str:
    """Saved through a CSV writer, a line that holds a comma is in quotes."""
    quoted = line.startswith('"__label__') and line.endswith('"')
    return line[1:-1].replace('""', '"') if quoted else line


@tclf.hookimpl
def tclf_readers() -> dict[str, object]:
    return {"fasttext": read}
