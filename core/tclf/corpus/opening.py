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
from tclf.corpus.formats import folders, sheets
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
        with naming(source_name(path)), ExitStack() as stack:
            decoder = Decoder(request.encoding)
            table = _of_path(path, request, decoder, stack)
            if table.is_text:
                table.details = {"encoding": decoder.encoding or "utf-8"} | table.details
            yield table
            table.notes += decoder.notes()
            if decoder.encoding and table.is_text:  # It may be known only now.
                table.details["encoding"] = decoder.encoding
    except Question as question:
        question.source = str(path)
        if "columns" in question.found and decoder.encoding:
            question.found["encoding"] = decoder.encoding
        raise
    except _DAMAGE as error:
        raise InputError(f"{source_name(path)}: it is damaged or cut short ({error}).") from None
    except OSError as error:
        raise InputError(
            f"{error.filename or source_name(path)}: {error.strerror or error}."
        ) from None


def source_name(path: str | Path) -> str:
    return "standard input" if path == "-" else str(path)


def _of_path(given: str | Path, request: Request, decoder: Decoder, stack: ExitStack) -> DataTable:
    if given == "-":
        return _of_file(DataSource(sys.stdin.buffer, "", request, decoder, stack))
    path = Path(given)
    if path.is_dir():
        return Folder(list(_walk(path)), request, decoder, _of_file).table(stack)
    if not path.exists() and path.parent.is_dir() and folders.SPLIT.fullmatch(path.name):
        members = _within(list(_walk(path.parent)), (path.name,))
        return Folder(members, request, decoder, _of_file).table(stack)
    file = next((outer for outer in path.parents if outer.is_file()), path)
    source = DataSource(stack.enter_context(file.open("rb")), file.name, request, decoder, stack)
    return _of_file(source, path.relative_to(file).parts)


def _of_file(source: DataSource, inside: tuple[str, ...] = (), depth: int = 0) -> DataTable:
    """`inside` is a path within an archive, and `depth` counts the layers already unpacked."""
    if depth > _DEEPEST_NESTING:
        raise InputError(f"it is packed more than {_DEEPEST_NESTING} times. Unpack it first.")
    request, decoder, stack = source.request, source.decoder, source.stack
    for magic, unpack in _UNPACKERS.items():
        if re.match(magic, source.start):
            file = stack.enter_context(unpack(source.binary()))
            name = re.sub(r"(?i)\.(gz|bz2|xz)$", "", source.name)
            inner = DataSource(file, name, request, decoder, stack, source.size or 0)
            return _of_file(inner, inside, depth + 1)
    if (members := _archived(source)) is not None:
        deeper = partial(_of_file, depth=depth + 1)
        return Folder(_within(members, inside), request, decoder, deeper).table(
            stack, archived=True
        )
    if inside:
        raise InputError(f"{source.name} is not a folder or an archive.")
    return _first_readers_table(source)


def _first_readers_table(source: DataSource) -> DataTable:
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
    raise InputError("no reader takes it.")


def _archived(source: DataSource) -> list[Member] | None:
    """Its files, if it is an archive."""
    is_workbook = False
    if _TAR.match(source.start):
        tar = source.stack.enter_context(tarfile.open(fileobj=source.binary(), mode="r:"))  # noqa: SIM115
        members = [_member(e.name, e.size, partial(tar.extractfile, e)) for e in tar if e.isfile()]
    elif source.start.startswith(sheets.ZIP):
        archive = source.stack.enter_context(zipfile.ZipFile(source.binary()))
        entries = [entry for entry in archive.infolist() if not entry.is_dir()]
        members = [_member(e.filename, e.file_size, partial(_extract, archive, e)) for e in entries]
        is_workbook = sheets.is_workbook(archive)
    else:
        return None
    limits.check_unpacking(source.size or 0, sum(member.size for member in members))
    return None if is_workbook else members


def _member(name: str, size: int, open: Callable[[], Any]) -> Member:
    return Member(PurePosixPath(name.replace("\\", "/")).parts, size, open)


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


def _walk(
    folder: Path, parts: tuple[str, ...] = (), above: tuple[Path, ...] = ()
) -> Iterator[Member]:
    """`above` are the real folders on the way here, to which a link must not lead back."""
    above = (*above, folder.resolve())
    with os.scandir(folder) as entries:
        for entry in entries:
            if folders.is_hidden(entry.name):
                continue
            if entry.is_dir() and Path(entry).resolve() not in above:
                yield from _walk(Path(entry), (*parts, entry.name), above)
            elif entry.is_file():
                opener = partial(io.FileIO, entry.path)
                yield Member((*parts, entry.name), entry.stat().st_size, opener)
