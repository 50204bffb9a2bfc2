"""Texts as UTF-8 buffers, held on disk once there are many."""

import logging
import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from io import BufferedRandom
from itertools import accumulate, islice, pairwise, starmap
from typing import Any, NamedTuple

import numpy as np

from tclf.base.arrays import Array
from tclf.base.errors import InputError
from tclf.corpus import limits

CHUNK_BYTES = 4 * limits.MB
RESIDENT_BYTES = 64 * limits.MB


class TextChunk(NamedTuple):
    """Text i is `data[offsets[i] : offsets[i + 1]]`. Both are contiguous; `data` may be Arrow's."""

    data: Array
    """Valid UTF-8, as uint8."""
    offsets: Array
    """int64, from 0 to `len(data)`."""

    @classmethod
    def of(cls, column: Any) -> "TextChunk":
        """From a list of values, or an Arrow array."""
        if not isinstance(column, list):
            return cls._of_arrow(column)
        try:
            encoded = list(map(str.encode, column))
        except (TypeError, UnicodeEncodeError):
            encoded = list(map(_encode, column))
        ends = np.fromiter(accumulate(map(len, encoded), initial=0), np.int64, len(encoded) + 1)
        return cls(np.frombuffer(bytearray().join(encoded), np.uint8), ends)

    @classmethod
    def _of_arrow(cls, array: Any) -> "TextChunk":
        width = {"string": np.int32, "large_string": np.int64}.get(str(array.type))
        if width is None or array.null_count or not len(array):
            return cls.of(array.to_pylist())
        _, positions, data = array.buffers()
        ends = np.frombuffer(positions, width, array.offset + len(array) + 1)[array.offset :]
        used = np.frombuffer(data or b"", np.uint8)[ends[0] : ends[-1]]
        return cls(used, ends.astype(np.int64) - ends[0])

    def strings(self) -> list[str]:
        raw = self.data.tobytes()
        return [raw[start:end].decode() for start, end in pairwise(self.offsets.tolist())]

    def where(self, mask: Array) -> "TextChunk":
        lengths = np.diff(self.offsets)
        return TextChunk(self.data[np.repeat(mask, lengths)], np.append(0, lengths[mask].cumsum()))

    def span(self, first: int, last: int) -> "TextChunk":
        ends = self.offsets[first : last + 1]
        return TextChunk(self.data[ends[0] : ends[-1]], ends - ends[0])

    def pieces(self, nbytes: int) -> Iterator["TextChunk"]:
        """Runs of whole texts, of even sizes up to about `nbytes`."""
        if (size := len(self.data)) <= nbytes:
            yield self
            return
        cuts = self.offsets.searchsorted(np.linspace(0, size, size // nbytes + 1, False, dtype=int))
        yield from starmap(self.span, pairwise(sorted({*cuts.tolist(), len(self.offsets) - 1})))


class Texts:
    """A sequence of texts that is read a chunk at a time."""

    def __init__(self, chunks: Iterable[TextChunk], spool: bool = True) -> None:
        self.nbytes = 0
        self._starts = [0]
        self._resident: list[TextChunk] = []
        self._spool: BufferedRandom | None = None
        """An unnamed temporary file. Mapping it would count as this process's memory."""
        self._spool_starts: list[int] = []
        self._lock = threading.Lock()
        for whole in chunks:
            large = len(whole.data) > limits.TEXT_BYTES
            if large and np.diff(whole.offsets).max() > limits.TEXT_BYTES:
                raise limits.long_text("A text")
            for chunk in whole.pieces(2 * CHUNK_BYTES) if len(whole.offsets) > 1 else ():
                self.nbytes += len(chunk.data)
                self._starts.append(self._starts[-1] + len(chunk.offsets) - 1)
                if spool and self.nbytes > RESIDENT_BYTES:
                    self._write(chunk)
                else:
                    self._resident.append(chunk)

    @classmethod
    def of(cls, texts: Any) -> "Texts":
        """From any sequence, iterator, array or column. Missing values become empty texts."""
        if isinstance(texts, Texts):
            return texts
        spool = not isinstance(texts, list | tuple)
        texts = column_values(texts, "texts") if spool else texts
        if not hasattr(texts, "to_pylist"):
            return cls(_packed(iter(texts)), spool)
        warn_of_missing(texts.null_count)
        return cls(map(TextChunk.of, getattr(texts, "chunks", [texts])), spool=False)

    def __len__(self) -> int:
        return self._starts[-1]

    def __iter__(self) -> Iterator[str]:
        for chunk in self.chunks():
            yield from chunk.strings()

    def __reduce__(self) -> tuple[Any, ...]:
        return Texts, (list(self.chunks()),)

    def chunks(self) -> Iterator[TextChunk]:
        return map(self._chunk, range(len(self._starts) - 1))

    def sizes(self) -> Array:
        """Each text's length in bytes."""
        sizes = [np.diff(chunk.offsets) for chunk in self.chunks()]
        return np.concatenate([np.zeros(0, np.int64), *sizes])

    def where(self, mask: Array) -> "Texts":
        masks = (mask[first:last] for first, last in pairwise(self._starts))
        return Texts(map(TextChunk.where, self.chunks(), masks))

    def take(self, rows: Sequence[int] | Array) -> list[str]:
        wanted = np.asarray(rows, np.int64)
        if len(wanted) and not 0 <= wanted.min() <= wanted.max() < len(self):
            raise IndexError(f"Rows must be from 0 to {len(self) - 1}.")
        order, found = wanted.argsort(), [""] * len(wanted)
        for number, (first, last) in enumerate(pairwise(wanted[order].searchsorted(self._starts))):
            if first < last:
                data, ends = self._chunk(number)
                places = order[first:last]
                for place, row in zip(places, wanted[places] - self._starts[number], strict=True):
                    found[place] = data[ends[row] : ends[row + 1]].tobytes().decode()
        return found

    def _write(self, chunk: TextChunk) -> None:
        if self._spool is None:
            self._spool = tempfile.TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, self._spool.close)
        self._spool_starts.append(self._spool.tell())
        try:
            self._spool.writelines([chunk.offsets.data, chunk.data.data])
            self._spool.flush()
        except OSError as error:
            raise InputError(
                f"Cannot keep the texts in {tempfile.gettempdir()}: {error.strerror}. "
                "Set TMPDIR to a folder with room for them."
            ) from None

    def _chunk(self, number: int) -> TextChunk:
        if self._spool is None or number < len(self._resident):
            return self._resident[number]
        offsets = np.empty(self._starts[number + 1] - self._starts[number] + 1, np.int64)
        with self._lock:
            self._spool.seek(self._spool_starts[number - len(self._resident)])
            self._spool.readinto(offsets.data)
            data = np.empty(offsets[-1], np.uint8)
            self._spool.readinto(data.data)
        return TextChunk(data, offsets)


def column_values(column: Any, what: str) -> Any:
    """A column from NumPy, pandas, Polars or plain Python, as an iterable or an Arrow array."""
    if isinstance(column, str | bytes | Mapping | set) or not (
        isinstance(column, Iterable) or hasattr(column, "__array__")
    ):
        raise InputError(f"Give the {what} as a list or a column, not {type(column).__name__}.")
    shape = getattr(column, "shape", (0,))
    if len(shape) != 1 and shape[1:] != (1,):
        raise InputError(f"Give the {what} as one column, not as a table of shape {shape}.")
    if len(shape) == 2:
        return np.asarray(column)[:, 0].tolist()
    if hasattr(column, "to_arrow"):
        return column.to_arrow()
    if getattr(getattr(column, "dtype", None), "storage", None) == "pyarrow":
        return getattr(column, "array", column).__arrow_array__()
    if hasattr(column, "to_pylist") or not hasattr(column, "__array__"):
        return column
    return column.tolist() if hasattr(column, "tolist") else np.asarray(column).tolist()


def is_missing(value: Any) -> bool:
    """Whether a value is None, NaN, NaT or pandas' NA."""
    return value is None or type(value).__name__ == "NAType" or bool(value != value)


def _encode(value: Any) -> bytes:
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    elif not isinstance(value, str):
        if isinstance(value, Iterable):
            raise InputError(f"Each text must be a string, not {type(value).__name__}.")
        value = "" if is_missing(value) else str(value)
    return value.encode(errors="replace")


def warn_of_missing(count: int) -> None:
    if count:
        logging.getLogger("tclf").warning(
            f"Missing texts (None or NaN) are taken as empty: {count:,}. If you joined columns "
            'with +, fill each with "" first, or a blank in one blanks them all.'
        )


def _packed(values: Iterator[Any]) -> Iterator[TextChunk]:
    count, missing = 1024, 0
    while batch := list(islice(values, count)):
        chunk = TextChunk.of(batch)
        empty = np.flatnonzero(chunk.offsets[1:] == chunk.offsets[:-1])
        missing += sum(is_missing(batch[at]) for at in empty.tolist())
        yield chunk
        count = min(count * CHUNK_BYTES // (len(chunk.data) + 1) + 1, 1 << 16)
    warn_of_missing(missing)
