"""A file or a pipe as blocks of whole lines, whose start can be seen before it is read."""

import codecs
import io
import os
import select
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import cached_property
from itertools import chain
from typing import IO, Any, NamedTuple

import numpy as np

from tclf.base.errors import Question
from tclf.corpus import limits
from tclf.corpus.decoding import Decoder, is_wide, with_line_feeds, without_returns

BLOCK_BYTES = 2 * limits.MB
_LONGEST_WAIT = 0.2
"""Seconds for which a line that has come down a pipe may wait for more."""
_HIGH_BYTES = bytes(range(128, 256))
_PAUSE = 0.005


class Block(NamedTuple):
    """Whole lines in UTF-8, and the number of the first."""

    line: int
    data: bytes


class Stream:
    def __init__(
        self, file: Any, decoder: Decoder, stack: ExitStack, live: bool = False, packed: int = 0
    ) -> None:
        """`live` hands on what a pipe has sent so far. `packed` is the size before unpacking."""
        self.decoder, self.stack, self.packed = decoder, stack, packed
        self.live = live and os.name == "posix" and not file.seekable()
        self.member = ""
        """Its name, if it is one file of several."""
        self.start = b""
        """Its first bytes."""
        self.whole = False
        """Whether `start` is all of it."""
        self.paused = False
        """Whether the pipe had nothing more to send, when it was last read."""
        self._file, self._caught_up = file, False
        self.look_ahead(BLOCK_BYTES // 2)

    def look_ahead(self, size: int) -> None:
        """Make `start` and `head` this much longer."""
        if not self.whole and not self.paused:
            more = self._read(size, _LONGEST_WAIT)
            self.start += more
            self.whole = len(more) < size and not self.paused
            for stale in "head", "head_lines":
                vars(self).pop(stale, None)

    @cached_property
    def head(self) -> str:
        """Its first lines: about a megabyte of them, or none if it is not text."""
        start = self.start
        if not self.whole and not is_wide(start):
            start = start[: start.rfind(b"\n") + 1] or start.rstrip(_HIGH_BYTES)
        try:
            data = b"".join(block.data for block in self._blocks([start]))
        except Question:
            return ""
        head = without_returns(data.decode(errors="replace"))
        return head if self.whole else head[: head.rfind("\n") + 1] or head

    @cached_property
    def head_lines(self) -> list[str]:
        return io.StringIO(self.head).readlines()

    @property
    def size(self) -> int | None:
        return self.packed or (os.fstat(self._file.fileno()).st_size if self._on_disk else None)

    def binary(self) -> IO[bytes]:
        """All of its bytes, as a file that can seek."""
        if not self._on_disk:
            copy = self.stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            copy.writelines(self._pieces())
            self._file, self.live, self.paused = copy, False, False
        self._file.seek(0)
        return self._file

    def blocks(self) -> Iterator[Block]:
        return self._blocks(self._pieces())

    def preview(self) -> Iterator[Block]:
        """The blocks, which can then be read again. Of a live pipe, those sent without a pause."""
        if self.live:
            self.look_ahead(limits.TEXT_BYTES)
            return iter([Block(1, self.head.encode())])
        if not self.whole and not self._file.seekable():
            self.binary()
        return self.blocks()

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

    def text(self) -> str:
        return self.decoder.whole(b"".join(self._pieces()), self.member)

    def text_of(self, block: Block) -> str:
        return without_returns(self.decoder.text(block.data, self.member, block.line))

    @property
    def _on_disk(self) -> bool:
        plain = isinstance(self._file, io.FileIO | io.BufferedReader | io.BufferedRandom)
        raw = getattr(self._file, "raw", self._file)
        return plain and isinstance(raw, io.FileIO) and raw.seekable()

    def _blocks(self, pieces: Iterable[bytes]) -> Iterator[Block]:
        if is_wide(self.start):
            self.decoder.judge(self.start)
        # Only where a line feed is one byte can lines be cut before they are decoded.
        wide = (self.decoder.encoding or "").startswith(("utf-16", "utf-32"))
        pieces = self.decoder.as_utf8(pieces) if wide else pieces
        for line, data in _whole_lines(with_line_feeds(pieces)):
            if not wide:
                self.decoder.judge(data)
                data = b"".join(self.decoder.as_utf8([data]))
            if data := data.removeprefix(codecs.BOM_UTF8) if line == 1 else data:
                yield Block(line, data)

    def _pieces(self) -> Iterator[bytes]:
        yield self.start
        if self.whole:
            return
        size = len(self.start)
        if self._file.seekable():
            self._file.seek(size)
        while piece := self._read(BLOCK_BYTES, _PAUSE):
            size += len(piece)
            if self.packed:
                limits.check_unpacking(self.packed, size)
            yield piece

    def _read(self, size: int, pause: float) -> bytes:
        if not self.live:
            return bytes(self._file.read(size))
        data, deadline, self.paused = bytearray(), None, False
        while len(data) < size and (piece := self._file.read1(size - len(data))):
            data += piece
            if deadline is None and b"\n" in piece:
                deadline = time.monotonic() + _LONGEST_WAIT
            if deadline is not None:
                wait = min(pause, deadline - time.monotonic())
                if wait <= 0 or not select.select([self._file], [], [], wait)[0]:
                    self.paused = True
                    break
        return bytes(data)


def _whole_lines(pieces: Iterable[bytes]) -> Iterator[Block]:
    line, rest = 1, b""
    for piece in pieces:
        end = piece.rfind(b"\n") + 1
        if len(rest) + (piece.find(b"\n") if end else len(piece)) > limits.TEXT_BYTES:
            raise limits.long_text(f"line {line:,}")
        if not end:
            rest += piece
            continue
        yield Block(line, rest + memoryview(piece)[:end])
        line += int(np.count_nonzero(np.frombuffer(piece, np.uint8) == ord("\n")))
        rest = piece[end:]
    if rest:
        yield Block(line, rest)
