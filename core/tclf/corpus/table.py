"""What every format is read into, and what the user may say about it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any, NamedTuple

from tclf.corpus.decoding import TextFile
from tclf.corpus.texts import CHUNK_BYTES, is_missing

SAMPLE_ROWS = 2000
Row = Sequence[Any]
Batch = list[Any]
"""The wanted columns of some rows. Each is a list, or an Arrow array of strings without nulls."""


class Column(NamedTuple):
    """Some rows of one of the user's columns, to be handed back unchanged."""

    name: str
    """As the file spells it, so it may be empty or repeated."""
    values: Any
    """A list of Python values or, from Parquet, an Arrow array."""


@dataclass(frozen=True)
class Request:
    text: str | Sequence[str] | None = None
    label: str | None = None
    keep: Sequence[str] = ()
    hint: str | Sequence[str] | None = None
    """Text columns to use if the file has them."""
    sheet: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    labelled: bool = True


@dataclass
class Table:
    format: str
    names: list[str]
    sample: Sequence[Row]
    """The first rows, each as long as `names`."""
    read: Callable[[list[int]], Iterator[Batch]]
    """Gives the columns at these positions. May be called once."""
    whole: bool = False
    """Whether the sample is every row."""
    details: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    file: TextFile | None = None
    """What is being read, if that is text. Its encoding may be known only at its end."""

    @classmethod
    def of_rows(cls, format: str, names: list[str], rows: Iterable[Row], **more: Any) -> "Table":
        first, whole, batches = peek(row_batches(rows))

        def read(wanted: list[int]) -> Iterator[Batch]:
            return (columns_at(batch, wanted) for batch in batches)

        return cls(format, names, first, read, whole, **more)

    def layout(self, text: list[int]) -> dict[str, Any]:
        encoding = {"encoding": self.file.encoding or "utf-8"} if self.file else {}
        columns = {"columns": self.names, "text": [self.names[at] for at in text]}
        return {"format": self.format} | encoding | self.details | columns


def peek(batches: Iterator[list[Any]]) -> tuple[list[Any], bool, Iterator[list[Any]]]:
    """The first batch, whether it is the only one, and all of them."""
    ahead = list(islice(batches, 2))
    return ahead[0] if ahead else [], len(ahead) < 2, chain(ahead, batches)


def row_batches(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """Rows in batches of a few megabytes."""
    batch, size = [], 0
    for row in rows:
        batch.append(row)
        for cell in row:
            size += len(cell) + 50 if type(cell) is str else 50
        if size > CHUNK_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def columns_at(rows: Sequence[Row], wanted: list[int]) -> Batch:
    return [[row[position] for row in rows] for position in wanted]


def cell_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    if isinstance(cell, list):
        return " ".join(map(cell_text, cell))
    if is_missing(cell):
        return ""
    # Spreadsheets hold every number as a float.
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def cell_texts(column: Any) -> list[str]:
    if not isinstance(column, list):
        return column.to_pylist()
    return column if set(map(type, column)) == {str} else list(map(cell_text, column))
