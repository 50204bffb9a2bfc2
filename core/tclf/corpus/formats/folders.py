"""Several files as one data set: a folder or a file for each class, or a table in parts."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import PurePosixPath
from typing import IO, NamedTuple

from tclf.base.errors import InputError, Question, naming
from tclf.corpus import limits
from tclf.corpus.decoding import WIDE_MARKS, Decoder, is_mostly_utf8, is_wide
from tclf.corpus.source import DataSource
from tclf.corpus.stream import whole_text
from tclf.corpus.table import SAMPLE_ROWS, Cells, Columns, DataTable, Request

_BATCH_BYTES = 4 * limits.MB
_HEAD_BYTES = 64 * 1024
_HIDDEN = re.compile(
    r"\..*|~\$.*|__MACOSX|thumbs\.db|desktop\.ini|Icon\r|_(SUCCESS|\w*metadata)", re.IGNORECASE
)
_ABOUT = re.compile(
    r"(?i:(.*\.)?readme(\..*)?|licen[cs]e|citation|.*\.(ipynb|py|r|sh|pdf|png|jpe?g|bib|cff))"
    r"|(LICEN[CS]E|CITATION|README)\b.*"
)
SPLIT = re.compile(r"train(?:ing)?|test(?:ing)?|dev|val(?:id(?:ation)?)?", re.IGNORECASE)
_LABELS = re.compile(r"(?<![a-z])labels?(?![a-z])", re.IGNORECASE)
_PART = re.compile(r"(.*[-_.])?(part|chunk|shard)[-_.]?\d+.*|.*\d+-of-\d+.*", re.IGNORECASE)
_TABLE = re.compile(
    r".*\.(csv|tsv|tab|json|jsonl|ndjson|xls[xmb]?|ods|parquet|arff|gz|bz2|xz|zip)", re.IGNORECASE
)


class Member(NamedTuple):
    """A file in a folder or an archive."""

    parts: tuple[str, ...]
    size: int
    open: Callable[[], IO[bytes]]

    @property
    def name(self) -> str:
        return "/".join(self.parts)

    def head(self) -> bytes:
        with self.open() as file:
            start = file.read(_HEAD_BYTES)
        return start if self.size <= _HEAD_BYTES else start[: start.rfind(b"\n") + 1]


def is_hidden(name: str) -> bool:
    return bool(_HIDDEN.fullmatch(name))


class Folder:
    def __init__(
        self,
        members: list[Member],
        request: Request,
        decoder: Decoder,
        read_file: Callable[[DataSource], DataTable],
    ) -> None:
        self.request, self.decoder, self.read_file = request, decoder, read_file
        members = [member for member in members if not any(map(is_hidden, member.parts))]
        if not members:
            raise InputError("it holds no files.")
        self.wrapper: tuple[str, ...] = ()
        while len({m.parts[0] for m in members}) == 1 and all(m.parts[1:] for m in members):
            self.wrapper += members[0].parts[:1]
            members = [member._replace(parts=member.parts[1:]) for member in members]
        self.members = sorted(_data_files(members, request), key=lambda member: member.parts)
        skipped = sorted({m.name for m in members} - {m.name for m in self.members})
        self.notes = (
            [f"Files that are in no class are skipped: {_some(skipped)}."] if skipped else []
        )
        self.nested = any(member.parts[1:] for member in self.members)
        self.tops = list(dict.fromkeys(member.parts[0] for member in self.members))

    def table(self, stack: ExitStack, archived: bool = False) -> DataTable:
        """One file alone is a table, unless it is one document to predict."""
        first = self.members[0]
        packed_alone = archived and not self.wrapper
        is_table = self.request.labelled or _TABLE.fullmatch(first.name) or packed_alone
        if len(self.members) > 1 or not is_table:
            return self._of_several()
        table = self.read_file(self._source(first, stack))
        table.notes += self.notes
        return table

    def _source(self, member: Member, stack: ExitStack) -> DataSource:
        file = stack.enter_context(member.open())
        return DataSource(file, member.name, self.request, self.decoder, stack)

    def _of_several(self) -> DataTable:
        tables = [member for member in self.members if _TABLE.fullmatch(member.name)]
        mostly_tables = 2 * len(tables) > len(self.members)
        splits = [tuple(filter(SPLIT.fullmatch, re.split(r"[\W_]", top))) for top in self.tops]
        found = set(filter(None, splits))
        split_up = len(found) > 1 and (all(splits) or "train" in str(found).lower())
        if split_up and (self.request.labelled or self.nested or mostly_tables):
            raise self._which("it holds several data sets.")
        if not mostly_tables and (self.nested or not self.request.labelled):
            format = "a folder per class" if self.nested else "a file per text"
            return DataTable.of_rows(
                format, ["text", "label", "file"], self._documents(), notes=self.notes
            )
        heads = [b"" if member in tables else member.head() for member in self.members[:100]]
        self.decoder.judge(b"\n".join(heads))
        if len(tables) == len(self.members) or all(map(_has_its_own_labels, heads)):
            return self._tables()
        if tables:
            raise self._which("it holds both tables and other files.")
        return self._paired(heads) or self._file_per_class()

    def _which(self, problem: str) -> Question:
        likeliest = next((top for top in self.tops if "train" in top.lower()), self.tops[0])
        if sum("train" in top.lower() for top in self.tops) > 1:
            likeliest = "train"
        inside = "/".join([*self.wrapper, likeliest])
        question = Question(f"{problem} Add one to the path: {_some(self.tops)}.", inside=inside)
        question.found = {"format": "several files", "files": self.tops}
        return question

    def _classes(self) -> list[str]:
        """The class that each file's place or name stands for."""
        if self.nested:  # Spark and Arrow name their folders as in label=spam.
            return [member.parts[0].rpartition("=")[2] for member in self.members]
        paths = [PurePosixPath(re.sub(r"\.(gz|bz2|xz)$", "", top)) for top in self.tops]
        for labels in [path.stem for path in paths], [path.suffix[1:] for path in paths]:
            if len(set(labels)) == len(labels):  # The second is as in reviews.pos and reviews.neg.
                return labels
        return self.tops

    def _documents(self) -> Iterator[Cells]:
        for batch in self._batches():
            texts = [content for _, content in batch if not _is_binary(content)]
            self.decoder.judge(
                b"\n".join(text for text in texts if not text.startswith(WIDE_MARKS))
            )
            for member, content in batch:
                if _is_binary(content) and not self.request.encoding:
                    raise InputError(f"{member.name} is not text. Remove it, or add --encoding.")
                decoder = Decoder() if content.startswith(WIDE_MARKS) else self.decoder
                text = whole_text(content, decoder, member.name)
                yield text, member.parts[0] if member.parts[1:] else None, member.name

    def _batches(self) -> Iterator[list[tuple[Member, bytes]]]:
        batch, size = [], 0
        for member in self.members:
            if member.size > limits.TEXT_BYTES:
                raise limits.long_text(member.name)
            with member.open() as file:
                content = file.read()
            # Mail archives and disk images pad their files.
            batch.append((member, content if is_wide(content) else content.rstrip(b"\0")))
            if (size := size + member.size) > _BATCH_BYTES or member is self.members[-1]:
                yield batch
                batch, size = [], 0

    def _lines(self, member: Member) -> Iterator[str]:
        with naming(member.name), ExitStack() as stack:
            source = self._source(member, stack)
            source.member = member.name
            yield from source.lines()

    def _paired(self, heads: list[bytes]) -> DataTable | None:
        """A file of texts and a file of their labels, line by line."""
        named = [at for at, member in enumerate(self.members) if _LABELS.search(member.name)]
        if len(self.members) != 2:
            if named:
                raise self._which(f"{self.tops[named[0]]} holds labels, but of which texts?")
            return None
        places = named or [at for at, head in enumerate(heads) if _few_short_lines(head)]
        if len(places) != 1:
            return None
        texts, labels = self.members[1 - places[0]], self.members[places[0]]
        cells = list(self._lines(labels))
        count = sum(1 for _ in self._lines(texts))
        if len(cells) >= count and not any(cells[count:]):
            rows = zip(self._lines(texts), cells, strict=False)
            format = "texts and labels by line"
            return DataTable.of_rows(format, ["text", "label"], rows, notes=self.notes)
        if named:
            raise InputError(
                f"{texts.name} has {count:,} lines and {labels.name} has {len(cells):,}, "
                "so they cannot be paired as texts and labels."
            )
        return None

    def _file_per_class(self) -> DataTable:
        def rows() -> Iterator[Cells]:
            count = 0
            for member, label in zip(self.members, self._classes(), strict=True):
                for line in filter(str.strip, self._lines(member)):
                    count += 1
                    yield line, label, member.name
            if count <= len(self.members):
                raise InputError(
                    "each file holds one text, and no label. Put them in a folder per class."
                )

        return DataTable.of_rows(
            "a file per class", ["text", "label", "file"], rows(), notes=self.notes
        )

    def _tables(self) -> DataTable:
        """Tables of one layout, end to end. Unless they are parts, their names are a column."""
        classes = self._classes()
        in_parts = not self.nested and all(_PART.fullmatch(top) for top in self.tops)
        own = (
            [] if in_parts else [self.tops[0].partition("=")[0] if "=" in self.tops[0] else "file"]
        )
        sample: list[Cells] = []
        with naming(self.members[0].name), ExitStack() as stack:
            first = self.read_file(self._source(self.members[0], stack))
        columns = first.names + own
        shown = self.members[:: len(self.members) // 20 + 1]
        for member, label in zip(shown, classes[:: len(self.members) // 20 + 1], strict=True):
            with self._like(first, member) as (table, places):
                rows = table.sample[: SAMPLE_ROWS // len(shown)]
                sample += [[*(row[at] for at in places), label][: len(columns)] for row in rows]

        def read(wanted: list[int]) -> Iterator[Columns]:
            inner = [at for at in wanted if at < len(first.names)] or [0]
            for member, label in zip(self.members, classes, strict=True):
                with self._like(first, member) as (table, places):
                    for batch in table.read([places[at] for at in inner]):
                        found = dict(zip(inner, batch, strict=True))
                        yield [found.get(at, [label] * len(batch[0])) for at in wanted]
                    self.notes += [f"{member.name}: {note}" for note in table.notes]

        format = f"{len(self.members):,} {first.format} files"
        return replace(
            first,
            format=format,
            names=columns,
            sample=sample,
            read=read,
            whole=True,
            details={},
            notes=self.notes,
            header=[*first.header, *own] if first.header else (),
            read_all=None,
        )

    @contextmanager
    def _like(self, first: DataTable, member: Member) -> Iterator[tuple[DataTable, list[int]]]:
        """A table, and where it has each column of the first."""
        with ExitStack() as stack:
            with naming(member.name):
                table = self.read_file(self._source(member, stack))
            if sorted(table.names) != sorted(first.names):
                raise self._which(f"it holds several data sets: {member.name} has other columns.")
            same = table.names == first.names
            places = [at if same else table.names.index(n) for at, n in enumerate(first.names)]
            with naming(member.name):
                yield table, places


def _data_files(members: list[Member], request: Request) -> list[Member]:
    """Those that are not about the data. Beside folders of classes, that is all at the top."""
    nested = [member for member in members if member.parts[1:]]
    loose = [m for m in members if not m.parts[1:] and not _ABOUT.fullmatch(m.name)]
    if not request.labelled and not any(_TABLE.fullmatch(member.name) for member in loose):
        return loose + nested if nested else members
    if len({member.parts[0] for member in nested}) > 1 or len(nested) > len(members) / 2:
        return nested
    return loose or members


def _is_binary(content: bytes) -> bool:
    return b"\0" in content and not content.startswith(WIDE_MARKS) and not _is_padded(content)


def _is_padded(content: bytes) -> bool:
    """Whether it is text with NULs in it, and not text of two bytes a character."""
    return is_mostly_utf8(content) and not is_wide(content)


def _has_its_own_labels(head: bytes) -> bool:
    lines = list(filter(bytes.strip, head.splitlines()))
    return bool(lines) and all(b"\t" in line.strip() or b"__label__" in line for line in lines)


def _few_short_lines(head: bytes) -> bool:
    lines = head.splitlines()
    return 0 < len(head.split()) < 4 * len(lines) and 3 * len(set(lines)) <= len(lines)


def _some(names: list[str]) -> str:
    return ", ".join(names[:20]) + (f" and {len(names) - 20:,} more" if names[20:] else "")
