"""What a reader is given."""

import io
import os
import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import cached_property
from itertools import chain
from pathlib import PurePath
from typing import IO, Any

from tclf.base.errors import Question
from tclf.corpus import json_records, limits, stream
from tclf.corpus.decoding import Decoder, is_wide
from tclf.corpus.stream import LineBlock, without_returns
from tclf.corpus.table import Cells, DataTable, Request

_SIGNATURE = re.compile(rb"PAR1\x15|PK\x03\x04|\xd0\xcf\x11\xe0")
"""Of Parquet and workbooks, whose `head` is not worth an attempt at decoding."""
_HIGH_BYTES = bytes(range(128, 256))
_PAUSE = 0.005
_FIRST_RECORDS = 100


class DataSource:
    """One file or pipe, unpacked and decoded, for a function of `tclf_readers`.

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
        """`stack` closes what is opened for it. `packed` is its size before unpacking."""
        self.name, self.suffix = name, PurePath(name).suffix.lower()
        self.request, self.decoder, self.stack = request, decoder, stack
        self.labelled = request.labelled
        """False if only the texts are wanted, to predict. Every row must then be given."""
        self.live = not self.labelled and os.name == "posix" and not file.seekable()
        """Whether it hands on what a pipe has sent so far."""
        self.paused = False
        """Whether the pipe had nothing more to send, when it was last read."""
        self.member = ""
        """Its name, if it is one file of several."""
        self.start = b""
        """Its first bytes."""
        self.whole = False
        """Whether `start` is all of it."""
        self._file, self._packed, self._caught_up = file, packed, False
        self.look_ahead(stream.BLOCK_BYTES // 2)

    def look_ahead(self, size: int) -> None:
        """Make `start` and `head` this much longer."""
        if not self.whole and not self.paused:
            more = self._read(size, stream.LONGEST_WAIT)
            self.start += more
            self.whole = len(more) < size and not self.paused
            for stale in "head", "head_lines":
                vars(self).pop(stale, None)

    @cached_property
    def head(self) -> str:
        """Its first lines: about a megabyte of them, or none if it is not text."""
        start = self.start
        if _SIGNATURE.match(start):
            return ""
        if not self.whole and not is_wide(start):
            start = start[: start.rfind(b"\n") + 1] or start.rstrip(_HIGH_BYTES)
        try:
            utf8 = b"".join(data for _, data in stream.blocks([start], start, self.decoder))
        except Question:
            return ""
        head = without_returns(utf8.decode(errors="replace"))
        return head if self.whole else head[: head.rfind("\n") + 1] or head

    @cached_property
    def head_lines(self) -> list[str]:
        return io.StringIO(self.head).readlines()

    @property
    def size(self) -> int | None:
        return self._packed or (os.fstat(self._file.fileno()).st_size if self._on_disk else None)

    def binary(self) -> IO[bytes]:
        """All of its bytes, as a file that can seek."""
        if not self._on_disk:
            copy = self.stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            copy.writelines(self._pieces())
            self._file, self.live, self.paused = copy, False, False
        self._file.seek(0)
        return self._file

    def blocks(self) -> Iterator[LineBlock]:
        return stream.blocks(self._pieces(), self.start, self.decoder)

    def preview(self) -> Iterator[LineBlock]:
        """The blocks, which can then be read again. Of a live pipe, those sent without a pause."""
        if self.live:
            self.look_ahead(limits.TEXT_BYTES)
            return iter([(1, self.head.encode())])
        if not self.whole and not self._file.seekable():
            self.binary()
        return self.blocks()

    def text_of(self, block: LineBlock, keep_returns: bool = False) -> str:
        line, data = block
        text = self.decoder.text(data, self.member, line)
        return text if keep_returns else without_returns(text)

    def lines(self) -> Iterator[str]:
        """Every line, without its line end."""
        # Not `splitlines`, which also breaks at U+0085 and other characters that texts hold.
        texts = map(self.text_of, self.blocks())
        return self.paced(text.removesuffix("\n").split("\n") for text in texts)

    def paced(self, blocks: Iterable[list[str]]) -> Iterator[str]:
        """The lines of each block, with `caught_up` kept true to them."""

        def parts() -> Iterator[Iterable[str]]:
            for lines in blocks:
                self._caught_up = False
                yield lines[:-1]
                self._caught_up = self.paused
                yield lines[-1:]

        return chain.from_iterable(parts())

    def caught_up(self) -> bool:
        """Whether asking for another line would mean waiting for the pipe."""
        return self._caught_up

    @cached_property
    def json_format(self) -> str | None:
        return json_records.format_of(self.head, self.suffix, self.request)

    @cached_property
    def first_records(self) -> list[dict[str, Any]]:
        """The first objects of a JSON or JSON Lines file; none for any other file."""
        first = next(self.record_batches())[:_FIRST_RECORDS]
        return first if all(isinstance(record, dict) for record in first) else []

    def records(self) -> Iterator[dict[str, Any]]:
        """Every object of a JSON or JSON Lines file."""
        return chain.from_iterable(self.record_batches())

    def record_batches(self) -> Iterator[list[Any]]:
        """There is always a first, and looking at that alone does not use it up."""
        first, rest = self._json
        return chain([first], rest)

    def table(
        self,
        format: str,
        names: Iterable[str],
        rows: Iterable[Cells],
        label: str | None = None,
        notes: Iterable[str] = (),
    ) -> DataTable:
        """From rows with a cell for each name. A label cell may be a list, or None for no label.

        `label` names the label column, if the format says which that is.
        """
        caught_up = self.caught_up if self.live else None
        more = {"label": label, "notes": list(notes)}
        return DataTable.of_rows(format, list(names), rows, caught_up, **more)

    def table_of_records(
        self,
        format: str,
        records: Iterable[dict[str, Any]],
        label: str | None = None,
        notes: Iterable[str] = (),
    ) -> DataTable:
        """From dictionaries, whose keys are the columns."""
        return json_records.table(
            format, iter([list(records)]), True, label=label, notes=list(notes)
        )

    @cached_property
    def _json(self) -> tuple[list[Any], Iterator[list[Any]]]:
        """The first batch of records, and the rest."""
        if self.json_format == "JSON":
            text = stream.whole_text(b"".join(self._pieces()), self.decoder, self.member)
            return json_records.of_document(text, self.request), iter(())
        blocks = self.blocks() if self.json_format else ()
        batches = (json_records.of_lines(self.text_of(block), block[0]) for block in blocks)
        first = (
            list(chain.from_iterable(batches)) if self.whole else next(filter(None, batches), [])
        )
        return first, filter(None, batches)

    @property
    def _on_disk(self) -> bool:
        plain = isinstance(self._file, io.FileIO | io.BufferedReader | io.BufferedRandom)
        raw = getattr(self._file, "raw", self._file)
        return plain and isinstance(raw, io.FileIO) and raw.seekable()

    def _pieces(self) -> Iterator[bytes]:
        yield self.start
        if self.whole:
            return
        size = len(self.start)
        if self._file.seekable():
            self._file.seek(size)
        while piece := self._read(stream.BLOCK_BYTES, _PAUSE):
            size += len(piece)
            if self._packed:
                limits.check_unpacking(self._packed, size)
            yield piece

    def _read(self, size: int, pause: float) -> bytes:
        if not self.live:
            return bytes(self._file.read(size))
        data, self.paused = stream.arrived(self._file, size, pause)
        return data
