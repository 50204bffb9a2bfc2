"""From bytes in any encoding, with any line ends, to UTF-8 with line feeds."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from tclf.base.errors import InputError
from tclf.corpus import limits

BLOCK_BYTES = 2 * limits.MB
_BLOCKS_AHEAD = 4
# Twice, because Python's CSV writer on Windows often leaves two returns before a line feed.
RETURNS = [("\r\n", "\n"), ("\r\n", "\n"), ("\r", " ")]


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


class Block(NamedTuple):
    """Whole lines, and the number of the first."""

    line: int
    data: bytes

    def text(self) -> str:
        try:
            return _without_returns(self.data.decode())
        except UnicodeDecodeError as error:
            raise _undecodable(self.data[: error.start], self.line, "utf-8") from None

    def lines(self) -> list[str]:
        # Not `splitlines`, which also breaks at U+0085 and other characters that texts hold.
        return self.text().removesuffix("\n").split("\n")


class TextFile:
    """A file that is read once, in blocks. `head` is its start, for telling what it holds."""

    def __init__(self, file: Readable, encoding: str | None = None) -> None:
        self.encoding = _codec(encoding) if encoding else None
        pieces = _with_line_feeds(self._transcoded(file))
        ahead = list(islice(pieces, _BLOCKS_AHEAD)) or [b""]
        ahead[0] = ahead[0].removeprefix(codecs.BOM_UTF8)
        self._pieces = chain(ahead, pieces)
        self.small = len(ahead) < _BLOCKS_AHEAD
        self._ahead = ahead
        self.look_ahead(BLOCK_BYTES // 2)

    def look_ahead(self, size: int = limits.TEXT_BYTES) -> None:
        """Set `head` to the lines in up to `size` bytes, and `whole` to whether that is all."""
        start = self._ahead[0][:size] if size <= len(self._ahead[0]) else b"".join(self._ahead)
        self.whole = self.small and len(start) == sum(map(len, self._ahead))
        head = _without_returns(start.decode(errors="replace"))
        self.head = head if self.whole else head[: head.rfind("\n") + 1] or head

    def blocks(self) -> Iterator[Block]:
        line, rest = 1, b""
        for piece in self._pieces:
            end = piece.rfind(b"\n") + 1
            if len(rest) + (piece.find(b"\n") if end else len(piece)) > limits.TEXT_BYTES:
                raise limits.long_text(f"line {line:,}")
            if not end:
                rest += piece
                continue
            yield Block(line, rest + memoryview(piece)[:end])
            line, rest = line + _count_lines(piece), piece[end:]
        if rest:
            yield Block(line, rest)

    def text(self) -> str:
        return Block(1, b"".join(self._pieces)).text()

    def _transcoded(self, file: Readable) -> Iterator[bytes]:
        decoder, line = None, 1
        while piece := file.read(BLOCK_BYTES):
            # ASCII says nothing of the encoding, so that is judged where other bytes first occur.
            if self.encoding is None and (not piece.isascii() or b"\0" in piece):
                self.encoding = _detect(piece)
            if self.encoding and not self.encoding.startswith("utf-8"):
                decoder = decoder or codecs.getincrementaldecoder(self.encoding)()
                piece = self._decode(decoder, piece, line)
            yield piece
            line += _count_lines(piece) if decoder or not self.encoding else 0
        if decoder:
            self._decode(decoder, b"", line)

    def _decode(self, decoder: codecs.IncrementalDecoder, piece: bytes, line: int) -> bytes:
        try:
            return decoder.decode(piece, final=not piece).encode()
        except UnicodeError as error:
            before = piece[: getattr(error, "start", 0)]
            raise _undecodable(before, line, str(self.encoding)) from None


def read_text(path: str | Path) -> str:
    """The whole of a small text file."""
    with Path(path).open("rb") as file:
        try:
            return TextFile(file).text()
        except InputError as error:
            raise InputError(f"{path}: {error}") from None


def common_encoding(contents: list[bytes]) -> str | None:
    """UTF-8, if that is what they are together. Judging small files one by one is slow."""
    try:
        # The line feed keeps the first file's byte-order mark from speaking for them all.
        return "utf-8" if _detect(b"\n".join([b"", *contents])) == "utf-8" else None
    except InputError:
        return None


def _detect(data: bytes) -> str:
    import chardet

    # With DOS and old Mac code pages in the running, a lone accent is misread far more often.
    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(data, encoding_era=era, max_bytes=len(data), prefer_superset=True)
    if found["encoding"] is None:
        raise InputError(
            "this is not text, a workbook, Parquet, or a zip or gzip of one. "
            "If it is text, name its encoding with --encoding."
        )
    return _codec(found["encoding"])


def _codec(name: str) -> str:
    try:
        "a".encode(name)  # Unlike a look-up, this also refuses codecs such as base64.
    except (LookupError, ValueError):
        raise InputError(f"unknown encoding {name!r}. Try utf-8, utf-16 or cp1252.") from None
    return codecs.lookup(name).name


def _with_line_feeds(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """A lone carriage return ends a line only in a file whose first line ends so."""
    first = None
    for piece in filter(None, pieces):
        first = first or re.search(rb"\n|\r(?![\r\n])", piece)
        lone = first and first[0] == b"\r"
        yield piece.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if lone else piece


def _count_lines(data: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))  # `count` is slower.


def _without_returns(text: str) -> str:
    for old, new in RETURNS:
        text = text.replace(old, new) if "\r" in text else text
    return text


def _undecodable(before: bytes, line: int, encoding: str) -> InputError:
    line += _count_lines(before)
    return InputError(f"line {line:,} is not valid {encoding}. Name the encoding with --encoding.")
