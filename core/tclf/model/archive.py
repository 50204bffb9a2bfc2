"""The container of a model: an uncompressed zip of `model.json` and NumPy arrays."""

import json
import math
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np

from tclf.base.arrays import Array
from tclf.base.errors import InputError
from tclf.base.files import atomic_write
from tclf.base.memory import require_memory

FORMAT, VERSION = "tclf-model", 1
MANIFEST = "model.json"


def write_archive(path: Path, manifest: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
    require_replaceable(path)
    text = json.dumps({"format": FORMAT, "version": VERSION, **manifest}, indent=1, allow_nan=False)
    with atomic_write(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(_member(MANIFEST), text)
        for name, array in arrays.items():
            with archive.open(_member(name), "w", force_zip64=array.nbytes > 1 << 30) as member:
                little = array.astype(array.dtype.newbyteorder("<"), "C", copy=False)
                np.lib.format.write_array(member, little, (1, 0), allow_pickle=False)


def require_replaceable(path: Path) -> None:
    """Only a model, or an empty file such as `mktemp` leaves, is ever written over."""
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")
    if path.exists() and not (path.is_file() and (_is_model(path) or not path.stat().st_size)):
        raise InputError(f"{path} exists and is not a tclf model. Choose another name for it.")


@contextmanager
def read_archive(path: Path) -> Iterator[tuple[dict[str, Any], dict[str, Array]]]:
    """The manifest and the arrays. A `Damaged` error in the block is reported with the path."""
    if not path.is_file() or not _is_model(path):
        cause = "is not a tclf model" if path.exists() else "does not exist"
        raise InputError(f"{path} {cause}. Give a file that `tclf train` wrote.")
    size = path.stat().st_size
    require_memory(size, f"Loading {path}", "Train a smaller model with --min-df or --features.")
    try:
        with _readable(), zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            # Nothing is compressed and nothing overlaps, so no file unpacks beyond its own size.
            packed = any(member.compress_type for member in members)
            require(not packed and sum(m.file_size for m in members) <= size, "it was repacked")
            manifest = json.loads(archive.read(MANIFEST))
            require(manifest["format"] == FORMAT, "its manifest is of another format")
            if (version := manifest["version"]) > VERSION:
                raise InputError(
                    f"{path} is in format version {version}, from a newer tclf; this one reads "
                    f"version {VERSION}. Upgrade tclf to open it."
                )
            arrays = {}
            for member in members[1:]:
                with archive.open(member) as file:
                    arrays[member.filename] = _read_array(file, member.file_size)
        with _readable():
            yield manifest, arrays
    except Damaged as error:
        raise InputError(f"{path} is damaged: {error}. Copy it again, or train it anew.") from None


class Damaged(Exception):
    """The reason why a file that began as a model is not a whole one."""


def require(holds: Any, otherwise: str) -> None:
    if not holds:
        raise Damaged(otherwise)


@contextmanager
def _readable() -> Iterator[None]:
    try:
        yield
    except (InputError, Damaged, MemoryError):
        raise
    except (zipfile.BadZipFile, EOFError) as error:
        cut = "CRC" not in str(error)
        raise Damaged("it is truncated or cut short" if cut else "a checksum is wrong") from None
    except Exception as error:  # Anything at all may be missing, or of the wrong type.
        raise Damaged(f"it has a missing or malformed part ({error!r:.80})") from None


def _member(name: str) -> zipfile.ZipInfo:
    member = zipfile.ZipInfo(name)  # Dated 1980, so that the bytes do not depend on the clock.
    member.create_system, member.external_attr = 3, 0o644 << 16
    return member


def _is_model(path: Path) -> bool:
    """By the name of the first member, which a truncated file still shows."""
    with path.open("rb") as file:
        head = file.read(30 + len(MANIFEST))
    return head.startswith(b"PK\x03\x04") and head[30:] == MANIFEST.encode()


def _read_array(file: IO[bytes], size: int) -> Array:
    np.lib.format.read_magic(file)
    shape, _, dtype = np.lib.format.read_array_header_1_0(file)
    require(math.prod(shape) * dtype.itemsize == size - file.tell(), "an array has the wrong size")
    file.seek(0)
    array = np.lib.format.read_array(file, allow_pickle=False)
    return array.astype(dtype.newbyteorder("="), "C", copy=False)
