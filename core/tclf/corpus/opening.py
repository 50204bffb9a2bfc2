"""Opening a file, folder, archive or standard input, and finding the reader whose it is."""

import bz2
import gzip
import io
import lzma
import os
import re
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from tclf.base import registry
from tclf.base.errors import InputError, Question, describe, naming
from tclf.corpus import limits
from tclf.corpus.decoding import Decoder
from tclf.corpus.formats import delimited, folders, parquet, sheets
from tclf.corpus.formats.folders import Folder, Member
from tclf.corpus.source import DataSource
from tclf.corpus.table import DataTable, Request

_UNPACKERS: dict[bytes, Callable[[Any], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_TAR = re.compile(rb"(?s).{257}ustar(\x0000|  \x00)")
_DAMAGE = (
    *(EOFError, zlib.error, gzip.BadGzipFile, lzma.LZMAError),
    *(zipfile.BadZipFile, tarfile.TarError),
)
_DEEPEST_NESTING = 3


@contextmanager
def open_table(path: str | Path, request: Request) -> Iterator[DataTable]:
    """The table at a path, or on standard input for "-". Errors inside name the source."""
    try:
        with naming(shown(path)), ExitStack() as stack:
            decoder = Decoder(request.encoding)
            table = _Opener(request, decoder, stack).path(path)
            if not re.search("Parquet|workbook", table.format):
                table.details = {"encoding": decoder.encoding or "utf-8"} | table.details
            yield table
            table.notes += decoder.notes()
            if decoder.encoding and "encoding" in table.details:  # It may be known only now.
                table.details["encoding"] = decoder.encoding
    except Question as question:
        question.source = str(path)
        if "columns" in question.found and decoder.encoding:
            question.found["encoding"] = decoder.encoding
        raise
    except _DAMAGE as error:
        raise InputError(f"{shown(path)}: it is damaged or cut short ({error}).") from None
    except OSError as error:
        raise InputError(f"{error.filename or shown(path)}: {error.strerror or error}.") from None


def shown(path: str | Path) -> str:
    return "standard input" if path == "-" else str(path)


class _Opener:
    def __init__(self, request: Request, decoder: Decoder, stack: ExitStack, depth: int = 0):
        self.request, self.decoder, self.stack, self.depth = request, decoder, stack, depth

    def path(self, given: str | Path) -> DataTable:
        if given == "-":
            return self.file(sys.stdin.buffer, "")
        path = Path(given)
        if path.is_dir():
            return self.members(list(_walk(path, (), {path.resolve()})))
        for parent in path.parents if not path.exists() else ():
            inside = path.relative_to(parent).parts
            if parent.is_file():
                return self.file(self.stack.enter_context(parent.open("rb")), parent.name, inside)
            if parent == path.parent and parent.is_dir() and folders.SPLIT.fullmatch(path.name):
                return self.members(_within(list(_walk(parent, (), {parent.resolve()})), inside))
        return self.file(self.stack.enter_context(path.open("rb")), path.name)

    def file(
        self, file: Any, name: str, inside: tuple[str, ...] = (), packed: int = 0
    ) -> DataTable:
        """`inside` is a path within an archive, and `packed` the size before any unpacking."""
        self.depth += 1
        if self.depth > _DEEPEST_NESTING + 1:
            raise InputError(f"it is packed more than {_DEEPEST_NESTING} times. Unpack it first.")
        source = DataSource(file, name, self.request, self.decoder, self.stack, packed)
        for magic, unpack in _UNPACKERS.items():
            if re.match(magic, source.start):
                inner = self.stack.enter_context(unpack(source.binary()))
                name = re.sub(r"(?i)\.(gz|bz2|xz)$", "", name)
                return self.file(inner, name, inside, source.size or 0)
        if (members := self.archived(source)) is not None:
            return self.members(_within(members, inside), archived=True)
        if inside:
            raise InputError(f"{name} is not a folder or an archive.")
        return _read(source)

    def archived(self, source: DataSource) -> list[Member] | None:
        files: list[tuple[str, int, Any]]
        if _TAR.match(source.start):
            tar = self.stack.enter_context(tarfile.open(fileobj=source.binary(), mode="r:"))  # noqa: SIM115
            files = [(e.name, e.size, partial(tar.extractfile, e)) for e in tar if e.isfile()]
        elif source.start.startswith(sheets.ZIP):
            archive = self.stack.enter_context(zipfile.ZipFile(source.binary()))
            entries = [entry for entry in archive.infolist() if not entry.is_dir()]
            files = [(e.filename, e.file_size, partial(_extract, archive, e)) for e in entries]
        else:
            return None
        limits.check_unpacking(source.size or 0, sum(size for _, size, _ in files))
        if source.start.startswith(sheets.ZIP) and sheets.is_workbook(archive):
            return None
        return [
            Member(PurePosixPath(name.replace("\\", "/")).parts, size, opener)
            for name, size, opener in files
        ]

    def members(self, members: list[Member], archived: bool = False) -> DataTable:
        folder = Folder(members, self.request, self.decoder, self.member)
        if (only := folder.only_table(archived)) is None:
            return folder.table()
        table = self.stack.enter_context(self.member(only))
        table.notes += folder.notes
        return table

    @contextmanager
    def member(self, member: Member) -> Iterator[DataTable]:
        with ExitStack() as stack:
            opener = _Opener(self.request, self.decoder, stack, self.depth)
            yield opener.file(stack.enter_context(member.open()), member.name)


def _read(source: DataSource) -> DataTable:
    """Plugins know particular formats, so they come before the general ones."""
    if table := parquet.read(source) or sheets.read(source):
        return table
    for entry in registry.readers(source.request.plugins):
        try:
            table = entry.prototype(source)
        except (InputError, MemoryError, OSError, *_DAMAGE):
            raise
        except Exception as error:
            raise InputError(f"the reader {entry.name!r} failed: {describe(error)}") from error
        if isinstance(table, DataTable):
            return table
        if table is not None:
            raise InputError(f"the reader {entry.name!r} must return source.table(...) or None.")
    return source.json.table() if source.json else delimited.read(source)


def _within(members: list[Member], inside: tuple[str, ...]) -> list[Member]:
    """The files under a path. A split's name, such as `train`, also picks those named after it."""
    found = []
    for member in members:
        parts = member.parts
        starts = [at for at in range(len(parts)) if parts[at : at + len(inside)] == inside]
        if starts:
            found.append(member._replace(parts=parts[starts[0] + len(inside) :] or parts[-1:]))
    if not found and inside and folders.SPLIT.fullmatch(inside[-1]):
        named = [member for member in members if inside[-1] in re.split(r"[\W_]", member.parts[-1])]
        return _within(named, inside[:-1])
    return found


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
