"""The container of a model: a zip of `model.json` and NumPy arrays."""

import json
import math
import zipfile
import zlib
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

FORMAT, VERSION = "tclf-model", 2
MANIFEST = "model.json"
LARGEST_NUMBER = 1e18
"""Larger ones would overflow in single precision when they are squared."""
_MOST_MANIFEST_BYTES = 1 << 26
_WORTH_A_THREAD, _THREADS = 1 << 20, 2


class ModelError(ValueError):
    """A model cannot be used. The message says why, and what to do."""


class Damaged(Exception):
    """The reason why a file that began as a model is not a whole one."""


class Archive:
    def __init__(self, file: zipfile.ZipFile) -> None:
        self._file = file
        self._ahead: dict[str, Future[np.ndarray]] = {}
        self.unpacked_size = sum(member.file_size for member in file.infolist())
        self.compressed = any(member.compress_type for member in file.infolist())
        require(file.getinfo(MANIFEST).file_size < _MOST_MANIFEST_BYTES, "its manifest is too long")
        self.manifest: dict[str, Any] = json.loads(file.read(MANIFEST))

    def shape(self, name: str) -> tuple[int, ...]:
        with self._file.open(name) as member:
            np.lib.format.read_magic(member)
            shape, _, dtype = np.lib.format.read_array_header_1_0(member)
            size = self._file.getinfo(name).file_size - member.tell()
        require(math.prod(shape) * dtype.itemsize == size, "an array has the wrong size")
        return shape

    def array(self, name: str, shape: tuple[int, ...] | None = None) -> np.ndarray:
        found = self.shape(name)
        require(shape in (None, found), "an array has the wrong shape")
        return self._ahead.pop(name).result() if name in self._ahead else self._read(name)

    @contextmanager
    def reading_ahead(self) -> Iterator[None]:
        """Unpacking is most of the time that a large model takes to open, and frees the GIL."""
        large = [m.filename for m in self._file.infolist()[1:] if m.file_size > _WORTH_A_THREAD]
        pool = ThreadPoolExecutor(_THREADS)
        try:
            self._ahead = {name: pool.submit(self._read, name) for name in large}
            yield
        finally:
            pool.shutdown(cancel_futures=True)
            self._ahead = {}

    def _read(self, name: str) -> np.ndarray:
        self.shape(name)
        with self._file.open(name) as member:
            array = np.lib.format.read_array(member, allow_pickle=False)
        return array.astype(array.dtype.newbyteorder("="), "C", copy=False)

    def numbers(self, stored: str | dict[str, str], dtype: type, *shape: int) -> np.ndarray:
        """An array of known shape. One with few distinct values may be picks from a palette."""
        if isinstance(stored, dict):
            array = self.array(stored["palette"]).ravel()[self.array(stored["picks"], shape)]
        else:
            array = self.array(stored, shape)
        require(array.dtype == dtype, "an array has the wrong type")
        if array.dtype.kind == "f":
            extremes = array.min(initial=0), array.max(initial=0)
            require(
                float(np.abs(extremes).max()) < LARGEST_NUMBER, "an array holds NaN or infinity"
            )
        return array


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    """Whatever goes wrong in the block is reported as damage to the file."""
    if not path.is_file() or not is_model(path):
        cause = "is not a tclf model" if path.exists() else "does not exist"
        raise ModelError(f"{path} {cause}. Give a file that `tclf train` wrote.")
    try:
        with zipfile.ZipFile(path) as file:
            archive = Archive(file)
            require(archive.manifest["format"] == FORMAT, "its manifest is of another format")
            if (version := archive.manifest["version"]) > VERSION:
                raise ModelError(
                    f"{path} is in format version {version}, from a newer tclf; this one reads "
                    f"up to version {VERSION}. Upgrade tclf to open it."
                )
            yield archive
    except (ModelError, MemoryError):
        raise
    except Exception as error:  # Anything at all may be missing, or of the wrong type.
        raise ModelError(
            f"{path} is damaged: {_damage(error)}. Copy it again, or train it anew."
        ) from None


def require(holds: Any, otherwise: str) -> None:
    if not holds:
        raise Damaged(otherwise)


def is_model(path: Path) -> bool:
    """By the name of the first member, which a truncated file still shows."""
    with path.open("rb") as file:
        head = file.read(30 + len(MANIFEST))
    return head.startswith(b"PK\x03\x04") and head[30:] == MANIFEST.encode()


def _damage(error: Exception) -> str:
    if isinstance(error, Damaged):
        return str(error)
    if isinstance(error, zlib.error) or "CRC" in str(error):
        return "a checksum is wrong"
    if isinstance(error, zipfile.BadZipFile | EOFError):
        return "it is truncated or cut short"
    return f"it has a missing or malformed part ({error!r:.80})"
