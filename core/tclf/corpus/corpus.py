"""Labelled texts, wherever they came from."""

import json
import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import xxhash

from tclf.base.arrays import Array
from tclf.base.errors import InputError
from tclf.base.labels import Labels
from tclf.corpus.classes import LabelCollector, class_key
from tclf.corpus.texts import Texts, column_values, is_missing


@dataclass(frozen=True, eq=False)
class Unlabelled:
    """The texts of a corpus that have no label yet."""

    texts: Texts = field(default_factory=lambda: Texts([]))
    rows: Array = field(default_factory=lambda: np.zeros(0, np.int64))
    columns: dict[str, list[str]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.texts)


@dataclass(eq=False, repr=False)
class Corpus:
    """Texts and their labels. `tclf.read` makes one from a file, and `Corpus.of` from columns."""

    name: str
    texts: Texts
    labels: Labels
    columns: dict[str, list[str]] = field(default_factory=dict)
    """The other columns that were asked for with `keep`."""
    notes: list[str] = field(default_factory=list)
    origin: dict[str, Any] = field(default_factory=dict)
    """The arguments with which `tclf.read` gives this corpus again."""
    layout: dict[str, Any] = field(default_factory=dict)
    """What was found in the file: its format, encoding, and text and label columns."""
    rows: Array = field(default_factory=lambda: np.zeros(0, np.int64))
    """Each text's data row in the user's file, from 1. Unlabelled rows are counted too."""
    unlabelled: Unlabelled = field(default_factory=Unlabelled)

    def __post_init__(self) -> None:
        if not len(self.rows):
            self.rows = np.arange(1, len(self) + 1)

    @classmethod
    def of(cls, texts: Any, labels: Any, name: str = "data") -> "Corpus":
        """From texts and one label, or list of labels, for each. Unlabelled rows are left out."""
        texts, cells = Texts.of(texts), _label_cells(labels)
        if len(texts) != len(cells):
            raise InputError(f"There are {len(texts):,} texts but {len(cells):,} labels.")
        collector = LabelCollector(from_file=False)
        labelled = collector.add(cells)
        if not labelled.any():
            raise InputError("There are no labelled texts.")
        classes, notes = collector.finish()
        corpus = cls.of_rows(name, texts, classes, labelled, {})
        if not labelled.all():
            notes.append(f"Rows with no label are left out: {np.count_nonzero(~labelled):,}.")
        for note in notes:
            logging.getLogger("tclf").warning(note)
        corpus.notes = notes
        return corpus

    @classmethod
    def of_rows(
        cls, name: str, texts: Texts, labels: Labels, labelled: Array, columns: dict[str, list[str]]
    ) -> "Corpus":
        """From the text and kept columns of every row, and the labels of the `labelled` ones."""
        if labelled.all():
            unlabelled = Unlabelled(columns={name: [] for name in columns})
            return cls(name, texts, labels, columns, unlabelled=unlabelled)
        waiting = ~labelled & (texts.sizes() > 0)
        rows, others = np.flatnonzero(labelled), np.flatnonzero(waiting)
        unlabelled = Unlabelled(texts.where(waiting), others + 1, _taken(columns, others))
        texts, columns = texts.where(labelled), _taken(columns, rows)
        return cls(name, texts, labels, columns, rows=rows + 1, unlabelled=unlabelled)

    def __len__(self) -> int:
        return len(self.texts)

    def __repr__(self) -> str:
        return f"<Corpus {self.name!r}: {len(self):,} texts, {len(self.labels.names):,} classes>"

    @cached_property
    def text_ids(self) -> Array:
        """A stable hash of each text, equal for texts that differ only in case or outer spaces."""
        digest = xxhash.xxh3_64_intdigest
        ids = (digest(text.strip().lower().encode()) for text in self.texts)
        return np.fromiter(ids, np.uint64, len(self))

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the exact texts, labels and kept columns."""
        content, rest = xxhash.xxh3_128(), xxhash.xxh3_128()
        for chunk in self.texts.chunks():
            content.update(chunk.data.data)
            rest.update(np.diff(chunk.offsets).astype("<i8").tobytes())
        marks = self.labels.indicator.sorted_indices()
        rest.update(np.append(marks.indptr, marks.indices).astype("<i8").tobytes())
        rest.update(json.dumps([list(map(str, self.labels.names)), self.columns]).encode())
        return xxhash.xxh3_128_hexdigest(content.digest() + rest.digest())

    @property
    def sources(self) -> tuple[str, ...]:
        """What it was read from. Nothing, if it was made in Python."""
        source = self.origin.get("source", [])
        return (source,) if isinstance(source, str) else tuple(source)

    def take(self, positions: Sequence[int] | Array) -> "Corpus":
        """The texts at these positions, from 0. They keep their `rows`, and all class names."""
        positions = np.asarray(positions, np.int64)
        return replace(
            self,
            texts=Texts.of(self.texts.take(positions)),
            labels=self.labels.take(positions),
            columns=_taken(self.columns, positions),
            rows=self.rows[positions],
        )

    def with_column(self, name: str, values: Iterable[Any]) -> "Corpus":
        """With one more column, such as the texts' groups."""
        given = self.for_labelled(values, f"of the {name}")
        column = ["" if is_missing(value) else str(value) for value in given]
        return replace(self, columns=self.columns | {name: column})

    def for_labelled(self, values: Iterable[Any], what: str) -> list[Any]:
        """From a value for each labelled text or, as scikit-learn passes them, for each row."""
        given = list(values)
        if len(given) == len(self):
            return given
        if len(given) < max(self.rows.max(initial=0), len(self) + len(self.unlabelled)):
            raise InputError(f"Give one {what} for each text, not {len(given):,} in all.")
        return [given[row - 1] for row in self.rows.tolist()]

    def summary(self) -> dict[str, Any]:
        sizes = zip(map(str, self.labels.names), self.labels.sizes.tolist(), strict=True)
        return {"name": self.name, "documents": len(self), "classes": dict(sizes)}

    def labels_under(self, names: Sequence[Any]) -> Labels:
        """The labels numbered as in `names`, such as a model's classes; unseen ones follow."""
        # Labels from Python are taken at their word.
        spell = class_key if "format" in self.layout else str
        exact = set(names) & set(self.labels.names)
        free = [name for name in names if name not in exact]
        keys = Counter(map(spell, free))
        known = {spell(name): name for name in free if keys[spell(name)] == 1}
        own = tuple(n if n in exact else known.pop(spell(n), n) for n in self.labels.names)
        return Labels(own, self.labels.values).renumbered(list(dict.fromkeys([*names, *own])))


def _taken(columns: dict[str, list[str]], positions: Array) -> dict[str, list[str]]:
    return {name: [cells[at] for at in positions.tolist()] for name, cells in columns.items()}


def _label_cells(labels: Any) -> list[Any]:
    shape = getattr(labels, "shape", [])
    if len(shape) == 2 and shape[1] > 1:
        marks = labels.toarray() if hasattr(labels, "toarray") else np.asarray(labels)
        if not np.isin(marks, (0, 1)).all():
            raise InputError("A table of labels must hold only 0 and 1, with a column a class.")
        names = list(getattr(labels, "columns", range(shape[1])))
        return [[names[number] for number in np.flatnonzero(row)] for row in marks]
    cells = column_values(labels, "labels")
    return cells.to_pylist() if hasattr(cells, "to_pylist") else list(cells)
