"""From pieces of a file or a pipe to blocks of whole lines."""

import codecs
import re
import select
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from tclf.base.errors import naming
from tclf.corpus import limits
from tclf.corpus.decoding import Decoder, is_wide

BLOCK_BYTES = 2 * limits.MB
LONGEST_WAIT = 0.2
"""Seconds for which a line that has come down a pipe may wait for more."""
# Twice, because Python's CSV writer on Windows often leaves two returns before a line feed.
RETURNS = [("\r\n", "\n"), ("\r\n", "\n"), ("\r", " ")]
LineBlock = tuple[int, bytes]
"""The number of its first line, and whole lines in UTF-8."""


def blocks(pieces: Iterable[bytes], start: bytes, decoder: Decoder) -> Iterator[LineBlock]:
    """`start` is the first piece."""
    if is_wide(start):
        decoder.judge(start)
    # Only where a line feed is one byte can lines be cut before they are decoded.
    wide = (decoder.encoding or "").startswith(("utf-16", "utf-32"))
    if wide:
        pieces = decoder.as_utf8(pieces, start)
    for line, data in _whole_lines(_with_line_feeds(pieces)):
        if not wide:
            decoder.judge(data)
            data = b"".join(decoder.as_utf8([data]))
        if line == 1:
            data = data.removeprefix(codecs.BOM_UTF8)
        if data:
            yield line, data


def from_line(first: int, blocks: Iterable[LineBlock]) -> Iterator[LineBlock]:
    for line, data in blocks:
        if line < first:
            parts = data.split(b"\n", first - line)
            line, data = first, b"".join(parts[first - line :])
        if data:
            yield line, data


def whole_text(content: bytes, decoder: Decoder, file: str = "") -> str:
    decoder.judge(content)
    utf8 = b"".join(_with_line_feeds(decoder.as_utf8([content], content)))
    return without_returns(decoder.text(utf8, file)).removeprefix("\ufeff")


def read_text(path: str | Path) -> str:
    """The whole of a small text file."""
    with naming(str(path)):
        return whole_text(Path(path).read_bytes(), Decoder())


def without_returns(text: str) -> str:
    for old, new in RETURNS:
        if "\r" in text:
            text = text.replace(old, new)
    return text


def arrived(pipe: Any, size: int, pause: float) -> tuple[bytes, bool]:
    """Up to `size` bytes, and whether they stop because the pipe paused after a line."""
    data, deadline = bytearray(), None
    while len(data) < size and (piece := pipe.read1(size - len(data))):
        data += piece
        if deadline is None and b"\n" in piece:
            deadline = time.monotonic() + LONGEST_WAIT
        if deadline is not None:
            wait = min(pause, deadline - time.monotonic())
            if wait <= 0 or not select.select([pipe], [], [], wait)[0]:
                return bytes(data), True
    return bytes(data), False


def _with_line_feeds(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """A lone carriage return ends a line only in a file whose first line ends so."""
    first = None
    for piece in filter(None, pieces):
        first = first or re.search(rb"\n|\r(?=[^\r\n])", piece)
        lone = first and first[0] == b"\r"
        yield piece.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if lone else piece


def _whole_lines(pieces: Iterable[bytes]) -> Iterator[LineBlock]:
    line, rest = 1, b""
    for piece in pieces:
        end = piece.rfind(b"\n") + 1
        if len(rest) + (piece.find(b"\n") if end else len(piece)) > limits.TEXT_BYTES:
            raise limits.long_text(f"line {line:,}")
        if not end:
            rest += piece
            continue
        yield line, rest + memoryview(piece)[:end]
        line += int(np.count_nonzero(np.frombuffer(piece, np.uint8) == ord("\n")))
        rest = piece[end:]
    if rest:
        yield line, rest
