"""What a reader is given."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import cached_property
from itertools import chain
from pathlib import PurePath
from typing import Any

from tclf.corpus.decoding import Decoder
from tclf.corpus.records import Records
from tclf.corpus.stream import Stream
from tclf.corpus.table import DataTable, Request, Row, row_batches


class DataSource(Stream):
    """One file, unpacked and decoded, for a function of `tclf_readers`.

    A reader looks at `suffix`, `start`, `head` or `first_records`, and returns None unless the
    file is certainly its own. Otherwise it reads `lines()`, `records()` or `binary()`, and returns
    `table(...)` or `table_of_records(...)`.
    """

    def __init__(
        self,
        file: Any,
        name: str,
        request: Request,
        decoder: Decoder,
        stack: ExitStack,
        packed: int = 0,
    ) -> None:
        super().__init__(file, decoder, stack, live=not request.labelled, packed=packed)
        self.name, self.request = name, request
        self.suffix = PurePath(name).suffix.lower()
        self.labelled = request.labelled
        """False if only the texts are wanted, to predict. Every row must then be given."""
        self.keeps_cells = bool(request.keep) and not request.labelled

    @cached_property
    def json(self) -> Records | None:
        return Records.of(self, self.suffix, self.request)

    @cached_property
    def first_records(self) -> list[dict[str, Any]]:
        """The first objects of a JSON or JSON Lines file; none for any other file."""
        first = self.json.first[:100] if self.json else []
        return first if all(isinstance(record, dict) for record in first) else []

    def records(self) -> Iterator[dict[str, Any]]:
        """Every object of a JSON or JSON Lines file."""
        return chain.from_iterable(self.json.batches if self.json else ())

    def table(
        self,
        format: str,
        names: Iterable[str],
        rows: Iterable[Row],
        label: str | None = None,
        notes: Iterable[str] = (),
    ) -> DataTable:
        """From rows with a cell for each name. A label cell may be a list, or None for no label.

        `label` names the label column, if the format says which that is.
        """
        batches = row_batches(rows, self.caught_up if self.live else None)
        return DataTable.of_batches(format, list(names), batches, label=label, notes=list(notes))

    def table_of_records(
        self,
        format: str,
        records: Iterable[dict[str, Any]],
        label: str | None = None,
        notes: Iterable[str] = (),
    ) -> DataTable:
        """From dictionaries, whose keys are the columns."""
        return Records.listed(format, records).table(label=label, notes=list(notes))


Reader = Callable[[DataSource], DataTable | None]
