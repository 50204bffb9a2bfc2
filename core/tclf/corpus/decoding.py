"""One encoding for a whole data set. Bytes that do not fit it are replaced and counted."""

import codecs
import re
from collections.abc import Iterable, Iterator

from tclf.base.errors import InputError, Question

WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_MISFIT = "\ufffd"
_EVIDENCE_LINES = 200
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
            self.encoding = _detect(lines)

    def as_utf8(self, pieces: Iterable[bytes], start: bytes = b"") -> Iterator[bytes]:
        """What does not fit becomes a byte that UTF-8 never holds, for `text` to count."""
        name = self.encoding or "utf-8"
        if name.startswith("utf-8"):
            return iter(pieces)
        if name in ("utf-16", "utf-32") and not start.startswith(WIDE_MARKS):
            name += "-le"
        texts = codecs.iterdecode(pieces, name, "replace")
        return (text.encode(errors="replace").replace(_MISFIT.encode(), b"\xff") for text in texts)

    def text(self, utf8: bytes, file: str = "", line: int = 1) -> str:
        try:
            return utf8.decode()
        except UnicodeDecodeError as error:
            line += utf8.count(b"\n", 0, error.start)
        text = utf8.decode(errors="replace")
        self._misfits += text.count(_MISFIT) - utf8.count(_MISFIT.encode())
        self._first_misfit = self._first_misfit or f"line {line:,}" + (file and f" of {file}")
        return text

    def notes(self) -> list[str]:
        if not self._misfits:
            return []
        return [
            f"Characters that are not valid {self.encoding} are replaced: {self._misfits:,}, "
            f"from {self._first_misfit}. If that is the wrong encoding, add --encoding NAME."
        ]


def is_wide(start: bytes) -> bool:
    """Whether a line feed takes several bytes, as in UTF-16."""
    return start.startswith(WIDE_MARKS) or b"\0" in start[:2]


def is_mostly_utf8(data: bytes) -> bool:
    """For one cut character, chardet would take all the others for Windows-1252."""
    text = data.replace(_MISFIT.encode(), b"").decode(errors="replace")
    if _MISFIT not in text:
        return True
    misfits = [_MISFIT in word for word in text.split() if not word.isascii()]
    return misfits.count(True) <= misfits.count(False)


def _detect(data: bytes) -> str:
    if not is_wide(data):
        telling_first = sorted(data.splitlines(keepends=True), key=bytes.isascii)
        data = b"".join(telling_first[:_EVIDENCE_LINES])
        if is_mostly_utf8(data):
            return "utf-8"
        data = _CUT_CHARACTER.sub(rb"\1", data)
    import chardet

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
