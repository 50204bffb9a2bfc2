"""One encoding for a whole data set. Bytes that do not fit it are replaced and counted."""

import codecs
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from tclf.base.errors import InputError, Question, naming

# Twice, because Python's CSV writer on Windows often leaves two returns before a line feed.
RETURNS = [("\r\n", "\n"), ("\r\n", "\n"), ("\r", " ")]
WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_MISFIT = "\ufffd"
_EVIDENCE_BYTES = 100_000
# chardet rules an encoding out for one character that was cut in half at the end of a text.
_CUT_CHARACTER = re.compile(rb'((?:[\x80-\xff][\x30-\xff])++)(?:[\x80-\xff](?=[\r\n\t,"]))?')


class Decoder:
    """Turns the bytes of one data set into text. ASCII leaves the encoding open."""

    def __init__(self, encoding: str | None = None) -> None:
        self.encoding = _codec(encoding) if encoding else None
        self._misfits, self._first_misfit = 0, ""

    def judge(self, lines: bytes) -> None:
        """Settle the encoding by these whole lines, unless it is settled already."""
        if self.encoding is None and (is_wide(lines) or not lines.isascii()):
            self.encoding = "utf-8" if is_utf8(lines) else _detect(lines)

    def as_utf8(self, pieces: Iterable[bytes]) -> Iterator[bytes]:
        """What does not fit becomes a byte that UTF-8 never holds, for `text` to count."""
        decoder = None
        for piece in pieces:
            if self.encoding is None or self.encoding.startswith("utf-8"):
                yield piece
                continue
            if decoder is None:
                unmarked = self.encoding in ("utf-16", "utf-32") and not piece.startswith(
                    WIDE_MARKS
                )
                name = f"{self.encoding}-le" if unmarked else self.encoding
                decoder = codecs.getincrementaldecoder(name)("replace")
            yield decoder.decode(piece).encode(errors="replace").replace(_MISFIT.encode(), b"\xff")
        if decoder and decoder.decode(b"", final=True):
            yield b"\xff"

    def text(self, utf8: bytes, file: str = "", line: int = 1) -> str:
        try:
            return utf8.decode()
        except UnicodeDecodeError as error:
            line += utf8.count(b"\n", 0, error.start)
        text = utf8.decode(errors="replace")
        self._misfits += text.count(_MISFIT) - utf8.count(_MISFIT.encode())
        self._first_misfit = self._first_misfit or f"line {line:,}" + (file and f" of {file}")
        return text

    def whole(self, content: bytes, file: str = "") -> str:
        self.judge(content)
        pieces = with_line_feeds(self.as_utf8([content]))
        return without_returns(self.text(b"".join(pieces), file)).removeprefix("\ufeff")

    def notes(self) -> list[str]:
        if not self._misfits:
            return []
        return [
            f"Characters that are not valid {self.encoding} are replaced: {self._misfits:,}, "
            f"from {self._first_misfit}. If that is the wrong encoding, add --encoding NAME."
        ]


def read_text(path: str | Path) -> str:
    """The whole of a small text file."""
    with naming(str(path)):
        return Decoder().whole(Path(path).read_bytes())


def is_wide(data: bytes) -> bool:
    """Whether this starts as UTF-16 and UTF-32 do."""
    return (
        data.startswith(WIDE_MARKS)
        or b"\0" in data[:2]
        or data[:100].rstrip(b"\0").count(b"\0") > 5
    )


def is_utf8(data: bytes) -> bool:
    """Whether most words beyond ASCII are valid UTF-8. Other encodings do not come near that."""
    evidence = _telling_lines(data)
    words = [word for word in evidence.decode(errors="replace").split() if not word.isascii()]
    misfits = sum(_MISFIT in word for word in words) - evidence.count(_MISFIT.encode())
    return 2 * misfits <= len(words) and not is_wide(data)


def with_line_feeds(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """A lone carriage return ends a line only in a file whose first line ends so."""
    first = None
    for piece in filter(None, pieces):
        first = first or re.search(rb"\n|\r(?=[^\r\n])", piece)
        lone = first and first[0] == b"\r"
        yield piece.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if lone else piece


def without_returns(text: str) -> str:
    for old, new in RETURNS:
        text = text.replace(old, new) if "\r" in text else text
    return text


def _telling_lines(data: bytes) -> bytes:
    """Enough to judge by, with the lines that are not ASCII first."""
    return b"".join(sorted(data.splitlines(keepends=True), key=bytes.isascii))[:_EVIDENCE_BYTES]


def _detect(data: bytes) -> str:
    import chardet

    if not is_wide(data):
        data = _CUT_CHARACTER.sub(rb"\1", _telling_lines(data).replace(b"\0\0", b""))
    # With DOS and old Mac code pages in the running, a lone accent is misread far more often.
    found = chardet.detect(data, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True)
    if found["encoding"] is None:
        raise Question(
            "this is not text, a workbook, Parquet, or an archive of one. "
            "If it is text, name its encoding with --encoding."
        )
    return _codec(found["encoding"])


def _codec(name: str) -> str:
    try:
        b"\xff".decode(name, "replace")  # Unlike a look-up, this refuses codecs such as base64.
    except (LookupError, ValueError):
        raise InputError(f"unknown encoding {name!r}. Try utf-8, utf-16 or cp1252.") from None
    return codecs.lookup(name).name
