"""CSV and TSV, and plain lines with one text on each: whatever text no other reader takes."""

import re
from collections.abc import Iterable
from functools import partial
from itertools import islice

from tclf.base.errors import InputError, Question
from tclf.corpus import names, stream
from tclf.corpus.formats import csv_rows
from tclf.corpus.formats import dialect as dialects
from tclf.corpus.formats.dialect import DELIMITERS, Dialect
from tclf.corpus.header import header_cells, header_notes, header_rows
from tclf.corpus.source import DataSource
from tclf.corpus.table import SAMPLE_ROWS, DataTable

SUFFIXES = (".csv", ".tsv", ".tab")
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\n')
_FEW_ROWS, _FURTHER_BLOCKS = 20, 4
_REGULAR = 0.9


def read(source: DataSource) -> DataTable:
    if not source.head.strip() and source.labelled:
        source.decoder.judge(source.start)
        raise InputError("it is empty.")
    rows, broken = Dialect(",").head(source, _FEW_ROWS)
    if len(rows) < _FEW_ROWS and not broken:  # The texts may be very long.
        source.look_ahead(_FURTHER_BLOCKS * stream.BLOCK_BYTES)
    hint = _EXCEL_HINT.match(source.head)
    skipped, stated = (1 if hint else 0), source.request.delimiter or (hint and hint[1])
    mark, *rivals = [dialects.named_delimiter(stated)] if stated else dialects.delimiters(source)
    dialect = dialects.find_dialect(source, mark)
    rows, broken = dialect.head(source, None if source.whole else SAMPLE_ROWS)
    rows = rows[skipped:]
    header = header_rows(rows[:SAMPLE_ROWS], source.request)
    is_table = source.labelled or stated or _has_columns(source, dialect, rows, header)
    if rivals and mark != "\t" and (is_table or source.suffix in SUFFIXES):
        problem = f"its columns could be separated by {mark!r} or by {rivals[0]!r}."
        answer = ["--delimiter", DELIMITERS[rivals[0]]]
        raise Question(f"{problem} Say which with --delimiter.", answer)
    cells = header_cells(rows, header)
    if not is_table or (len(cells) == 1 and not (broken and source.labelled)):
        return _one_column(source, skipped)
    first_line = 1 + skipped + sum(1 + "".join(row).count("\n") for row in rows[: header.stop])
    sample = rows[header.stop :]
    if broken or any(len(row) != len(cells) for row in sample):
        # A broken line is a likelier cause than what would follow from it, so it is named first.
        head = stream.from_line(first_line, [(1, source.head.encode())])
        count = None if source.whole or broken else sum(len(row) == len(cells) for row in sample)
        sample = list(islice(csv_rows.rows(source, dialect, head, len(cells)), count))
    return DataTable(
        "TSV" if mark == "\t" else "CSV",
        names.of_header(cells),
        sample,
        partial(csv_rows.columns, source, dialect, first_line, len(cells)),
        source.whole,
        details={"delimiter": mark},
        notes=header_notes(rows, header),
        header=cells if header else (),
    )


def _has_columns(
    source: DataSource, dialect: Dialect, rows: list[list[str]], header: range
) -> bool:
    """Texts to predict have columns only on good evidence, since plain lines hold commas too."""
    cells = rows[header.start] if header else []
    known = sum(names.is_among(cell, source.request.known) for cell in cells)
    regularity = dialects.regularity(rows[header.start :])
    # People put a space after a comma, and programs do not.
    prose = dialect.padded or all(cell[:1] == " " for row in rows for cell in row[1:])
    if known > 1 or (known and not prose):
        return header.start == 0 or regularity > 0
    tabular = source.suffix in SUFFIXES or dialect.delimiter == "\t" or (header and len(rows) > 2)
    return bool(tabular) and regularity >= _REGULAR and (known > 0 or not prose)


def _one_column(source: DataSource, skipped: int) -> DataTable:
    """Every line is a text to predict. Quotes count only in a CSV file or under a header."""
    tabular = source.suffix in SUFFIXES
    titled = source.head_lines[skipped : SAMPLE_ROWS if tabular else skipped + 1]
    top = [[line.strip("\"' \n")] for line in titled]
    header = header_rows(top, source.request)
    name, notes = top[header.start][0] if top else "", header_notes(top, header)
    if not header and tabular and names.is_among(name, names.TEXT):
        notes.append(f"The first row, {name!r}, is a text. If it is a header, add --text {name}.")
    dialect, skipped = Dialect("\t" if source.suffix == ".tsv" else ","), skipped + header.stop
    rows: Iterable[list[str]]
    if (header or tabular) and not dialect.head(source)[1]:
        blocks = stream.from_line(skipped + 1, source.blocks())
        rows = ([dialect.delimiter.join(row)] for row in csv_rows.rows(source, dialect, blocks))
    else:
        rows = ([line] for line in islice(source.lines(), skipped, None))
    if source.labelled:  # It is one class's file, in which a blank line is no text of that class.
        rows = (row for row in rows if row[0].strip())
    format = "CSV" if header else "one text a line"
    return source.table(format, [name if header else "text"], rows, notes=notes)
