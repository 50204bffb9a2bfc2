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

from ..base.errors import InputError

FORMAT, VERSION = "tclf-model", 2
MANIFEST = "model.json"
LARGEST_NUMBER = 1e18
"""Larger ones would overflow in single precision when they are squared."""
_MOST_MANIFEST_BYTES = 1 << 26
_WORTH_A_THREAD, _THREADS = 1 << 20, 2
_ZIP_SIGNATURE, _ZIP_HEADER_BYTES = b"PK\x03\x04", 30

Stored = dict[str, Any]
"""A part of the manifest."""


class Archive:
    """An open model file. It gives an array only once that has passed its checks."""

    def __init__(self, path: Path, file: zipfile.ZipFile) -> None:
        self._path, self._file = path, file
        self._ahead: dict[str, Future[np.ndarray]] = {}
        self.unpacked_size = sum(member.file_size for member in file.infolist())
        self.compressed = any(member.compress_type for member in file.infolist())
        is_short = file.getinfo(MANIFEST).file_size < _MOST_MANIFEST_BYTES
        self.require(is_short, "its manifest is too long")
        self.manifest: Stored = json.loads(file.read(MANIFEST), parse_constant=self._refuse)

    @property
    def classes(self) -> list[Any]:
        return self.manifest["classes"]

    def require(self, holds: Any, otherwise: str) -> None:
        if not holds:
            raise self.damaged(otherwise)

    def damaged(self, reason: str) -> InputError:
        return _damaged(self._path, reason)

    def shape(self, name: str) -> tuple[int, ...]:
        with self._file.open(name) as member:
            np.lib.format.read_magic(member)
            shape, _, dtype = np.lib.format.read_array_header_1_0(member)
            size = self._file.getinfo(name).file_size - member.tell()
        self.require(math.prod(shape) * dtype.itemsize == size, "an array has the wrong size")
        return shape

    def array(self, name: str, shape: tuple[int, ...] | None = None) -> np.ndarray:
        found = self.shape(name)
        self.require(shape in (None, found), "an array has the wrong shape")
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

    def _refuse(self, constant: str) -> None:
        raise self.damaged(f"its manifest holds {constant}")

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
        self.require(array.dtype == dtype, "an array has the wrong type")
        if array.dtype.kind == "f":
            largest = float(np.abs([array.min(initial=0), array.max(initial=0)]).max())
            self.require(largest < LARGEST_NUMBER, "an array holds NaN or infinity")
        return array


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    """Whatever goes wrong in the block is reported as damage to the file."""
    if not path.is_file() or not is_model(path):
        cause = "is not a tclf model" if path.exists() else "does not exist"
        raise InputError(f"{path} {cause}. Give a file that `tclf train` wrote.")
    try:
        with zipfile.ZipFile(path) as file:
            archive = Archive(path, file)
            archive.require(
                archive.manifest["format"] == FORMAT, "its manifest is of another format"
            )
            if (version := archive.manifest["version"]) > VERSION:
                raise InputError(
                    f"{path} is in format version {version}, from a newer tclf; this one reads "
                    f"up to version {VERSION}. Upgrade tclf to open it."
                )
            yield archive
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Anything at all may be missing, or of the wrong type.
        raise _damaged(path, _reason(error)) from None


def is_model(path: Path) -> bool:
    """By the name of the first member, which a truncated file still shows."""
    with path.open("rb") as file:
        header, name = file.read(_ZIP_HEADER_BYTES), file.read(len(MANIFEST))
    return header.startswith(_ZIP_SIGNATURE) and name == MANIFEST.encode()


def _damaged(path: Path, reason: str) -> InputError:
    return InputError(f"{path} is damaged: {reason}. Copy it again, or train it anew.")


def _reason(error: Exception) -> str:
    if isinstance(error, zlib.error) or "CRC" in str(error):
        return "a checksum is wrong"
    if isinstance(error, zipfile.BadZipFile | EOFError):
        return "it is truncated or cut short"
    return f"it has a missing or malformed part ({error!r:.80})"
