"""From tables' rows to a corpus, accounting for every row."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, pairwise, product
from typing import Any

import numpy as np

from tclf.base.arrays import Array
from tclf.base.errors import InputError, Question
from tclf.base.labels import Labels
from tclf.corpus import names
from tclf.corpus.classes import LabelCollector, class_key
from tclf.corpus.columns import label_columns, named_columns, text_columns
from tclf.corpus.corpus import Corpus
from tclf.corpus.header import check_header
from tclf.corpus.table import Columns, DataTable, Request, cell_texts, cell_values, is_arrow_text
from tclf.corpus.texts import TextChunk, Texts

_UNLABELLED = "Rows with no label are left out"
_SUM, _TOTAL_WORD = r"[-+]?\d[\d.,]*", r"((grand )?totals?|sum|summe|gesamt|合计|合計):?"
_TOTAL = re.compile(rf"(?i){_SUM}|({_SUM}\s+)?{_TOTAL_WORD}(\s+{_SUM})?")
"""The text and label of a row of totals, with a space between them."""
_FOOTER_ROWS = 100
_SHARE = re.compile(r"-?[01]([.,]\d+)?|-?\d+\.\d{6,}")
_MEANINGS = dict.fromkeys(["1", "true", "yes", "x"], True) | dict.fromkeys(
    ["0", "false", "no", ""], False
)


class CorpusBuilder:
    """Takes one table after another. The first decides the columns, and the rest must have them."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self._named_label = bool(request.label or request.trained_label)
        self._labels = LabelCollector(request.label_separator)
        self._labelled: list[Array] = []
        self._tally = Counter[str]()
        self._kept: dict[str, list[str]] = {}
        self._chosen: dict[str, Any] = {}
        self._tables: list[DataTable] = []
        self._texts = Texts([])

    def add(self, tables: Iterable[DataTable]) -> None:
        self._texts = Texts(chain.from_iterable(map(self._chunks, tables)))

    def finish(self, name: str) -> Corpus:
        labels, label_notes = self._labels.finish()
        layout, labelled = self._tables[0].layout() | self._chosen, np.concatenate(self._labelled)
        if not labels.names:
            raise InputError(f"no row has a label in the column {layout['label']!r}.")
        if not self._texts.nbytes:
            text = layout["text"][0]
            raise InputError(f"the column {text!r} is empty. Choose another with --text.")
        if labels.multilabel:
            labels = self._settle_empty_lists(labels, labelled)
        corpus = Corpus.of_rows(name, self._texts, labels, labelled, self._kept)
        corpus.layout = layout
        corpus.notes = [note for table in self._tables for note in table.notes]
        corpus.notes += [f"{what}: {count:,}." for what, count in self._tally.items() if count]
        corpus.notes += label_notes + self._doubts(labels.names, layout)
        return corpus

    def _chunks(self, table: DataTable) -> Iterator[TextChunk]:
        if table.whole and not table.sample:
            raise InputError("it has no rows.")
        text, label, kept = self._columns(table)
        label_names = [table.names[at] for at in label]
        batches = table.read(text + label + list(kept.values()))
        for batch, following in pairwise(chain(batches, [None])):
            assert batch is not None
            chunk, rest = joined(batch[: len(text)]), batch[len(text) :]
            cells = _label_cells(label_names, rest[: len(label)])
            heading = "\n".join(table.names[at] for at in text)
            headers = _repeated_headers(chunk, heading, cells, label_names[0])
            totals = self._total_row(chunk, cells) if following is None else set()
            if skipped := headers | totals:
                cells = _blanked(cell_values(cells), skipped)
                chunk = TextChunk.of(_blanked(chunk.strings(), skipped))
            labelled, empty = self._labels.add(cells), np.diff(chunk.offsets) == 0
            self._labelled.append(labelled)
            self._tally[_UNLABELLED] += (~labelled & ~empty).sum()
            self._tally["Empty rows are skipped"] += (~labelled & empty).sum() - len(skipped)
            self._tally["Rows that repeat the header are skipped"] += len(headers)
            self._tally["Rows of totals are skipped"] += len(totals)
            self._tally["Empty texts are kept"] += (labelled & empty).sum()
            for name, column in zip(kept, rest[len(label) :], strict=True):
                self._kept.setdefault(name, []).extend(cell_texts(column))
            yield chunk
        table.sample = ()
        self._tables.append(table)

    def _total_row(self, chunk: TextChunk, column: Any) -> set[int]:
        """A table's last labelled row, if it sums the others up and would be a class alone."""
        ending = cell_texts(column[-_FOOTER_ROWS:])
        labelled = [back for back in range(-len(ending), 0) if ending[back].strip()]
        if not labelled:
            return set()
        last, label = len(column) + labelled[-1], ending[labelled[-1]]
        [text] = chunk.span(last, last + 1).strings()
        if not _TOTAL.fullmatch(f"{text} {label}".strip()):
            return set()
        cells = cell_values(column)
        is_new = isinstance(cells[last], str | int | float) and cells[last] not in self._labels
        return {last} if is_new and cells.count(cells[last]) == 1 else set()

    def _columns(self, table: DataTable) -> tuple[list[int], list[int], dict[str, int]]:
        check_header(table, self.request)
        text = text_columns(table, self.request)
        label = label_columns(table, self.request, text)
        chosen: dict[str, Any] = {"text": table.spelled(text)}
        chosen["label"] = ",".join(table.spelled(label))
        others = [at for at in range(len(table.names)) if at not in text + label]
        if self._tables:
            if names.key(str(chosen)) != names.key(str(self._chosen)):
                first = ", ".join([*self._chosen["text"], self._chosen["label"]])
                raise table.question(f"it lacks the first file's columns, {first}. It has:")
            keep = list(self._kept)
        else:
            self._chosen, keep = chosen, list(self.request.keep)
            self.request = replace(
                self.request, trained_text=chosen["text"], trained_label=chosen["label"]
            )
        if keep == ["all"] and "all" not in table.names:
            return text, label, {table.spelled([at])[0]: at for at in others}
        return (
            text,
            label,
            {name: named_columns(table, self.request, [name], "it")[0] for name in keep},
        )

    def _settle_empty_lists(self, labels: Labels, labelled: Array) -> Labels:
        """An empty list means "none of these" where rows can have several, else "not known"."""
        sizes = np.diff(labels.indicator.indptr)
        empty = int((sizes == 0).sum())
        if sizes.max() > 1:
            self._tally["Rows with an empty list of labels are kept, in no class"] += empty
            return labels
        self._tally[_UNLABELLED] += empty
        labelled[labelled.copy()] = sizes > 0
        return Labels(labels.names, labels.indicator.indices.astype(np.int32))

    def _doubts(self, classes: tuple[str, ...], layout: dict[str, Any]) -> list[str]:
        """Classes that look like something else are a question, unless their column was named."""
        column = layout["label"]
        keeping = f"To keep them as classes, add --label {column!r}."
        if compound := None if self.request.label_separator else _compound(classes):
            name, mark = compound
            doubt = (
                f"{name!r} looks like several labels. To split it, add --label-separator '{mark}'."
            )
            options = ["--label-separator", mark]
        elif all(map(_SHARE.fullmatch, classes)) and (parts := set(classes) - {"0", "1", "-1"}):
            doubt = f"the labels are scores such as {min(parts)}, not classes. Round them first."
            options = ["--label", column]
        else:
            return []
        if self._named_label:
            return [doubt[0].upper() + doubt[1:]]
        question = Question(f"{doubt} {keeping}", options)
        question.found = layout
        raise question


def _compound(classes: tuple[str, ...]) -> tuple[str, str] | None:
    """A class that is several with a mark between them, and that mark."""
    known = set(classes)
    for name, mark in product(classes, "|;#,"):
        parts = [part.strip() for part in name.split(mark)]
        enough = all if mark == "," else any  # A name of several words may well hold a comma.
        if len(parts) > 1 and all(parts) and enough(part in known for part in parts):
            return name, mark
    return None


def joined(batch: Columns) -> TextChunk:
    """One text for each row, with a line for each of these columns."""
    if len(batch) > 1:
        rows = zip(*map(cell_texts, batch), strict=True)
        return TextChunk.of(["\n".join(filter(None, parts)) for parts in rows])
    return TextChunk.of(batch[0] if is_arrow_text(batch[0]) else cell_texts(batch[0]))


def _label_cells(headings: list[str], columns: Columns) -> Any:
    """From one column, from several of one name, or from a column of 0 and 1 for each class."""
    if len(columns) == 1:
        return columns[0] if is_arrow_text(columns[0]) else cell_values(columns[0])
    cells = list(map(cell_texts, columns))
    if len(set(headings)) == 1:
        return [row if any(row) else None for row in zip(*cells, strict=True)]
    return list(zip(*map(_marked, headings, cells), strict=True))


def _marked(name: str, column: list[str]) -> list[str]:
    meant = {cell: _MEANINGS.get(class_key(cell)) for cell in set(column)}
    if odd := [cell for cell, meaning in meant.items() if meaning is None]:
        raise InputError(f"several label columns must hold 0 or 1; {name} has {min(odd)!r:.40}.")
    return [name if meant[cell] else "" for cell in column]


def _blanked(cells: list[Any], rows: set[int]) -> list[Any]:
    return ["" if at in rows else cell for at, cell in enumerate(cells)]


def _repeated_headers(chunk: TextChunk, text: str, cells: Any, label: str) -> set[int]:
    """The rows that hold the columns' own names, as where files were joined end to end."""
    name = text.encode(errors="replace")
    rows = np.flatnonzero(np.diff(chunk.offsets) == len(name))
    places = chunk.offsets[rows, None] + np.arange(len(name))
    rows = rows[(chunk.data[places] == np.frombuffer(name, np.uint8)).all(axis=1)]
    return {row for row in rows.tolist() if str(cells[row]) == label and not label.isdigit()}
