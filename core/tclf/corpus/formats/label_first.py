"""Lines of a label, a space and a text."""

import re

from tclf.corpus.formats.delimited import SUFFIXES
from tclf.corpus.source import DataSource
from tclf.corpus.table import SAMPLE_ROWS, DataTable

_CODED = re.compile(r"([-+]?\d+|\w+(?:__|:)[^\s,]+) [^\t]*")


def read(source: DataSource) -> DataTable | None:
    """Certain if the user says so, or if each line starts with one of a few codes, such as 3."""
    lines = [line for line in source.head_lines[:SAMPLE_ROWS] if line.strip()]
    if source.request.delimiter:
        is_quoted_table = all('"' in line for line in lines[1:])
        if source.request.delimiter.lower() not in (" ", "space") or is_quoted_table:
            return None
    else:
        codes = {coded and coded[1] for coded in map(_CODED.fullmatch, lines)}
        few = None not in codes and 0 < 2 * len(codes) <= len(lines)
        if not few or not source.labelled or source.suffix in SUFFIXES:
            return None
    rows = (line.strip().partition(" ")[::2] for line in source.lines())
    return source.table("label, space, text", ["label", "text"], rows)
