"""A folder for each class with a text in each file, or a file for each class with one a line."""

import io
import re
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import IO, NamedTuple

from tclf.base.errors import InputError
from tclf.corpus import limits
from tclf.corpus.decoding import TextFile, common_encoding
from tclf.corpus.table import Request, Row, Table

_BATCH_BYTES = limits.MB // 4
_HIDDEN = re.compile(r"\..*|~\$.*|__MACOSX|thumbs\.db|desktop\.ini|Icon\r", re.IGNORECASE)
_ABOUT = re.compile(r"(.*[._-])?(readme|licen[cs]e|citation)([._-].*)?", re.IGNORECASE)
_SPLIT = re.compile(r"(.*[._-])?(train(ing)?|test(ing)?|dev|val(id(ation)?)?)", re.IGNORECASE)
_DATA = re.compile(r".*\.(csv|tsv|json|jsonl|ndjson|xlsx?|ods|parquet|arff|gz|zip)", re.IGNORECASE)


class Member(NamedTuple):
    """A file in a folder or an archive."""

    parts: tuple[str, ...]
    size: int
    open: Callable[[], IO[bytes]]

    @property
    def name(self) -> str:
        return "/".join(self.parts)


def is_hidden(name: str) -> bool:
    return bool(_HIDDEN.fullmatch(name))


def contents(members: list[Member]) -> tuple[list[Member], list[str]]:
    """The files that hold texts, without any folder that wraps them all, and a note on the rest."""
    members = sorted(
        (m for m in members if not any(map(is_hidden, m.parts))), key=lambda m: m.parts
    )
    if not members:
        raise InputError("it holds no files.")
    while len({m.parts[0] for m in members}) == 1 and len(members[0].parts) > 1:
        members = [member._replace(parts=member.parts[1:]) for member in members]
    nested = [member for member in members if len(member.parts) > 1]
    if len({member.parts[0] for member in nested}) > 1 or len(nested) > len(members) / 2:
        used = nested
    else:
        used = [m for m in members if len(m.parts) == 1 and not _ABOUT.fullmatch(m.name)] or members
    names = {member.name for member in used}
    others = [member.name for member in members if member.name not in names]
    return used, [f"Files that are in no class are skipped: {_some(others)}."] if others else []


def read(members: list[Member], request: Request) -> Table:
    tops = list(dict.fromkeys(member.parts[0] for member in members))
    nested = len(members[0].parts) > 1
    stems = tops if nested else [PurePosixPath(top).stem for top in tops]
    tables = [member.name for member in members if _DATA.fullmatch(member.name)]
    splits = sum(bool(_SPLIT.fullmatch(stem)) for stem in stems)
    if 2 * len(tables) > len(members) or splits > max(1, len(tops) / 2):
        raise InputError(
            f"it holds several data sets. Add one to the path: {_some(tables or tops)}."
        )
    names = ["text", "label", "file"]
    if nested or not request.labelled:
        format = "a folder per class" if nested else "a file per text"
        return Table.of_rows(format, names, _documents(members, request))
    if len(set(stems)) < len(stems):  # As in reviews.pos and reviews.neg.
        suffixes = [PurePosixPath(top).suffix[1:] for top in tops]
        stems = suffixes if len(set(stems)) == 1 else tops
    return Table.of_rows("a file per class", names, _lines(members, stems, request))


def _documents(members: list[Member], request: Request) -> Iterator[Row]:
    for batch in _batches(members):
        encoding = request.encoding or common_encoding([content for _, content in batch])
        for member, content in batch:
            try:
                yield TextFile(io.BytesIO(content), encoding).text(), member.parts[0], member.name
            except InputError as error:
                raise InputError(f"{member.name}: {error}") from None


def _batches(members: list[Member]) -> Iterator[list[tuple[Member, bytes]]]:
    batch, size = [], 0
    for member in members:
        if member.size > limits.TEXT_BYTES:
            raise limits.long_text(member.name)
        with member.open() as file:
            batch.append((member, file.read()))
        if (size := size + member.size) > _BATCH_BYTES or member is members[-1]:
            yield batch
            batch, size = [], 0


def _lines(members: list[Member], labels: list[str], request: Request) -> Iterator[Row]:
    count = 0
    for member, label in zip(members, labels, strict=True):
        with member.open() as file:
            try:
                for block in TextFile(file, request.encoding).blocks():
                    lines = [line for line in block.lines() if line.strip()]
                    count += len(lines)
                    yield from ((line, label, member.name) for line in lines)
            except InputError as error:
                raise InputError(f"{member.name}: {error}") from None
    if count <= len(members):
        raise InputError("each file holds one text, and no label. Put them in a folder per class.")


def _some(names: list[str]) -> str:
    return ", ".join(names[:8]) + (f" and {len(names) - 8:,} more" if names[8:] else "")
