"""Opening a file, folder, archive or standard input, and telling its format from its content."""

import bz2
import gzip
import io
import lzma
import os
import re
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from tclf.base.errors import InputError
from tclf.corpus import limits
from tclf.corpus.decoding import TextFile
from tclf.corpus.formats import arff, delimited, fasttext, folders, json, parquet, sheets
from tclf.corpus.formats.folders import Member
from tclf.corpus.table import Request, Table

_UNPACKERS: dict[bytes, Callable[[Any], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_ZIP, _PARQUET, _OLD_EXCEL = b"PK\x03\x04", b"PAR1\x15", b"\xd0\xcf\x11\xe0"
_DEEPEST_NESTING = 3


@contextmanager
def open_table(source: str | Path, request: Request) -> Iterator[Table]:
    """The table at a path, or on standard input for "-". Errors inside name the source."""
    try:
        with ExitStack() as stack:
            yield _Opener(request, stack).source(source)
    except InputError as error:
        raise InputError(f"{shown(source)}: {error}") from None
    except (EOFError, zlib.error, gzip.BadGzipFile, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise InputError(f"{shown(source)}: it is damaged or cut short ({error}).") from None
    except OSError as error:
        raise InputError(f"{error.filename or shown(source)}: {error.strerror or error}.") from None


def shown(source: str | Path) -> str:
    return "standard input" if source == "-" else str(source)


class _Stream:
    """A file, which may be a pipe, whose first bytes can be seen before it is read."""

    def __init__(self, file: IO[bytes], packed: "_Stream | None" = None) -> None:
        self.file, self.packed = file, packed
        self.start = self._unread = file.read(8)
        self.size = 0

    def read(self, size: int) -> bytes:
        data, self._unread = self._unread[:size], self._unread[size:]
        data += self.file.read(size - len(data))
        self.size += len(data)
        if self.packed:
            limits.check_unpacking(self.packed.origin().size, self.size)
        return data

    def origin(self) -> "_Stream":
        return self.packed.origin() if self.packed else self


class _Opener:
    def __init__(self, request: Request, stack: ExitStack) -> None:
        self.request, self.stack, self.depth = request, stack, 0

    def source(self, source: str | Path) -> Table:
        if source == "-":
            return self.stream(_Stream(sys.stdin.buffer), "")
        path = Path(source)
        if path.is_dir():
            return self.members(list(_walk(path, (), {path.resolve()})))
        for parent in path.parents if not path.exists() else ():
            if parent.is_file() and zipfile.is_zipfile(parent):
                return self.archive(self.opened(parent), path.relative_to(parent).parts)
        return self.stream(_Stream(self.opened(path)), path.name)

    def opened(self, path: Path) -> IO[bytes]:
        return self.stack.enter_context(path.open("rb"))

    def stream(self, stream: _Stream, name: str) -> Table:
        self.depth += 1
        if self.depth > _DEEPEST_NESTING + 1:
            raise InputError(f"it is packed more than {_DEEPEST_NESTING} times. Unpack it first.")
        for magic, unpack in _UNPACKERS.items():
            if re.match(magic, stream.start):
                inner = _Stream(self.stack.enter_context(unpack(stream)), stream)
                return self.stream(inner, re.sub(r"(?i)\.(gz|bz2|xz)$", "", name))
        if stream.start.startswith(_ZIP):
            return self.archive(self.seekable(stream))
        if stream.start.startswith(_PARQUET):
            return parquet.read(self.seekable(stream))
        if stream.start.startswith(_OLD_EXCEL):
            return sheets.read(self.seekable(stream), self.request)
        return self.text(TextFile(stream, self.request.encoding), Path(name).suffix.lower())

    def text(self, file: TextFile, suffix: str) -> Table:
        if self.request.labelled and file.whole and not file.head.strip():
            raise InputError("it is empty.")
        if suffix in json.SUFFIXES or json.START.match(file.head):
            table = json.read(file, suffix, self.request)
        elif suffix == ".arff" or arff.START.match(file.head):
            table = arff.read(file)
        elif not self.request.delimiter and fasttext.matches(file.head, suffix):
            table = fasttext.read(file, self.request)
        else:
            table = delimited.read(file, suffix, self.request)
        table.file = file
        return table

    def seekable(self, stream: _Stream) -> IO[bytes]:
        if self.depth == 1 and stream.file.seekable():
            file = stream.file
        else:
            file = self.stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            file.writelines(iter(partial(stream.read, limits.MB), b""))
        file.seek(0)
        return file

    def archive(self, file: IO[bytes], inside: tuple[str, ...] = ()) -> Table:
        archive = self.stack.enter_context(zipfile.ZipFile(file))
        entries = [entry for entry in archive.infolist() if not entry.is_dir()]
        limits.check_unpacking(file.seek(0, os.SEEK_END), sum(e.file_size for e in entries))
        if {"[Content_Types].xml", "META-INF/manifest.xml"} & set(archive.namelist()):
            file.seek(0)
            return sheets.read(file, self.request)
        members = []
        for entry in entries:
            parts = PurePosixPath(entry.filename.replace("\\", "/")).parts
            starts = [at for at in range(len(parts)) if parts[at : at + len(inside)] == inside]
            if starts:
                own = parts[starts[0] + len(inside) :] or parts[-1:]
                members.append(Member(own, entry.file_size, partial(_extract, archive, entry)))
        return self.members(members)

    def members(self, members: list[Member]) -> Table:
        members, notes = folders.contents(members)
        if len(members) == 1:
            file = self.stack.enter_context(members[0].open())
            table = self.stream(_Stream(file), members[0].name)
        else:
            table = folders.read(members, self.request)
        table.notes += notes
        return table


def _extract(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    try:
        return archive.open(entry)
    except RuntimeError:
        raise InputError("it has a password or an unusual compression. Unpack it first.") from None


def _walk(folder: Path, parts: tuple[str, ...], above: set[Path]) -> Iterator[Member]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if folders.is_hidden(entry.name):
                continue
            if entry.is_dir() and (real := Path(entry).resolve()) not in above:
                yield from _walk(Path(entry), (*parts, entry.name), above | {real})
            elif entry.is_file():
                opener = partial(io.FileIO, entry.path)
                yield Member((*parts, entry.name), entry.stat().st_size, opener)
