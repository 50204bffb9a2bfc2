"""What every format is read into, and what the user may say about it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from tclf.base.errors import Question
from tclf.corpus import names
from tclf.corpus.texts import CHUNK_BYTES, is_missing

SAMPLE_ROWS = 2000
_CELL_BYTES = 50
_LISTED_COLUMNS, _LISTED_VALUES = 300, 3
Cells = Sequence[Any]
Columns = list[Any]
"""The wanted columns of some rows. Each is a list or an Arrow array."""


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
    label_separator: str | None = None
    keep: Sequence[str] = ()
    sheet: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    header: bool | None = None
    trained_text: Sequence[str] = ()
    """The text columns of the data that this should be like, such as a model's."""
    trained_label: str | None = None
    labelled: bool = True
    plugins: Sequence[str | Path] = ()

    @property
    def keeps_cells(self) -> bool:
        """Whether cells are handed back, and so must stay exactly as they are."""
        return bool(self.keep) and not self.labelled

    @cached_property
    def asked(self) -> set[str]:
        """The names by which the user or the model calls for columns."""
        options = self.text, self.label, self.keep, self.trained_text, self.trained_label
        asked = {names.key(name) for option in options for name in names.listed(option)}
        return {name for name in asked if not name.isdigit()} - {"all"}

    @cached_property
    def known(self) -> set[str]:
        return self.asked | names.USUAL


@dataclass
class DataTable:
    format: str
    names: list[str]
    """A column with no name goes by its number."""
    sample: Sequence[Cells]
    """The first rows, each as long as `names`."""
    read: Callable[[list[int]], Iterator[Columns]]
    """Gives the columns at these positions. May be called once."""
    whole: bool = False
    """Whether the sample is every row."""
    details: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    label: str | None = None
    """The label column, if the format says which that is."""
    header: Sequence[str] = ()
    """The row that was taken for the names, as the file spells it."""
    is_text: bool = True
    """Whether the format has an encoding."""
    read_all: Callable[[list[int]], Iterator[tuple[Columns, list[Column]]]] | None = None
    """`read` with the file's own columns beside it, where `names` has nested ones too."""

    @classmethod
    def of_rows(
        cls,
        format: str,
        names: list[str],
        rows: Iterable[Cells],
        caught_up: Callable[[], bool] | None = None,
        **more: Any,
    ) -> "DataTable":
        batches = row_batches(rows, caught_up)
        first, whole = next(batches, ([], True))

        def read(wanted: list[int]) -> Iterator[Columns]:
            return (columns_at(rows, wanted) for rows, _ in chain([(first, whole)], batches))

        return cls(format, names, first, read, whole, **more)

    @property
    def thinned(self) -> Sequence[Cells]:
        """Enough of the sample to judge by, from all through it."""
        return self.sample[:: len(self.sample) // SAMPLE_ROWS + 1]

    def values(self, position: int) -> list[str]:
        return column_sample(self.thinned, position)

    def positions(self, wanted: str | Sequence[str] | None) -> list[int]:
        """Of columns given by name, in any letter case, or by number from 1; none unless all are
        there. A repeated name stands for all of its columns.
        """
        keys, positions = list(map(names.key, self.names)), []
        has_comma = isinstance(wanted, str) and names.key(wanted) in keys
        for name in [str(wanted)] if has_comma else names.listed(wanted):
            found = [at for at, own in enumerate(self.names) if own == name]
            found = found or [at for at, own in enumerate(keys) if own == names.key(name)]
            if not found and name.strip().isdecimal() and 1 <= int(name) <= len(keys):
                found = [int(name) - 1]
            if not found:
                return []
            positions += found
        return positions

    def missing(self, wanted: str | Sequence[str]) -> str:
        """The first of these that is not a column."""
        listed = names.listed(wanted)
        return next((name for name in listed if not self.positions([name])), listed[0])

    def recalled(self, wanted: str | Sequence[str] | None) -> list[int]:
        """Another file's columns. A number there says nothing of a column that has a name here."""
        positions = self.positions(wanted)
        numbers = set(filter(str.isdigit, names.listed(wanted)))
        return positions if numbers <= set(self.spelled(positions)) else []

    def argument(self, position: int) -> str:
        """What to type for this column."""
        [name] = self.spelled([position])
        return str(position + 1) if "," in name or name.startswith("-") else name

    def spelled(self, positions: Sequence[int]) -> list[str]:
        """What to call these columns so that they, and no others, are found again."""
        chosen = [self.names[at] for at in positions]
        exact = [chosen.count(name) == self.names.count(name) for name in chosen]
        found = zip(positions, chosen, exact, strict=True)
        return list(dict.fromkeys(name if own else str(at + 1) for at, name, own in found))

    def layout(self) -> dict[str, Any]:
        return {"format": self.format} | self.details | {"columns": self.names}

    def question(self, problem: str, answer: Sequence[str] = ()) -> Question:
        """Lists every column with its number and first values."""
        every = range(len(self.names))
        samples = [list(dict.fromkeys(self.values(at)))[:_LISTED_VALUES] for at in every]
        lines = [problem]
        for at, name in enumerate(self.names[:_LISTED_COLUMNS]):
            values = [repr(value[:27] + "..." if value[30:] else value) for value in samples[at]]
            heading = "" if name == str(at + 1) else f"{name[:60]}: "
            lines.append(f"{at + 1:>3}  {heading}{', '.join(values) or '(empty)'}")
        if more := len(self.names[_LISTED_COLUMNS:]):
            lines.append(f"and {more:,} more")
        question = Question("\n".join(lines), answer)
        question.found = self.layout() | {"samples": samples}
        return question


def column_sample(rows: Sequence[Cells], position: int) -> list[str]:
    """The cells of a column that are not blank, as text."""
    cells = cell_texts([row[position] for row in rows if position < len(row)])
    return list(filter(None, map(str.strip, cells)))


def row_batches(
    rows: Iterable[Cells], caught_up: Callable[[], bool] | None = None
) -> Iterator[tuple[list[Cells], bool]]:
    """Rows in batches of a few megabytes, each with whether it is known to be the last."""
    batch, size = [], 0
    for row in rows:
        batch.append(row)
        for cell in row:
            size += len(cell) + _CELL_BYTES if type(cell) is str else _CELL_BYTES
        if size > CHUNK_BYTES or (caught_up and caught_up()):
            yield batch, False
            batch, size = [], 0
    if batch:
        yield batch, True


def columns_at(rows: Sequence[Cells], wanted: list[int]) -> Columns:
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


def is_arrow_text(column: Any) -> bool:
    strings = not isinstance(column, list) and str(column.type) in ("string", "large_string")
    return strings and not column.null_count


def cell_values(column: Any) -> list[Any]:
    if isinstance(column, list):
        return column
    # Python's own dates and times hold neither nanoseconds nor distant years.
    timed = str(column.type).startswith(("time", "date", "duration"))
    return list((column.cast("string") if timed else column).to_pylist())


def cell_texts(column: Any) -> list[str]:
    cells = cell_values(column)
    return cells if set(map(type, cells)) == {str} else list(map(cell_text, cells))
