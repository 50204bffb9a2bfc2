"""From a table's rows to a corpus, accounting for every row."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, product
from typing import Any

import numpy as np

from tclf.base.errors import InputError
from tclf.base.labels import Labels
from tclf.corpus.classes import LabelCollector, class_key
from tclf.corpus.columns import choose_label, choose_text, find
from tclf.corpus.corpus import Corpus
from tclf.corpus.table import Batch, Request, Table, cell_texts
from tclf.corpus.texts import TextChunk, Texts

_UNLABELLED = "Rows with no label are left out"


def collect(name: str, tables: Iterable[Table], request: Request, separator: str | None) -> Corpus:
    collector, tally = LabelCollector(separator), Counter[str]()
    columns: dict[str, list[str]] = {}
    masks, layouts, notes = [], [], []

    def chunks(table: Table) -> Iterator[TextChunk]:
        if table.whole and not table.sample:
            raise InputError("it has no rows.")
        text = choose_text(table, request)
        label = choose_label(table, request, text)
        if list(request.keep) == ["all"]:
            kept = {name: at for at, name in enumerate(table.names) if at not in text + label}
        else:
            kept = {name: find(table, [name], "it")[0] for name in request.keep}
        text_name, label_names = table.names[text[0]], [table.names[at] for at in label]
        for batch in table.read(text + label + list(kept.values())):
            chunk, rest = joined(batch[: len(text)]), batch[len(text) :]
            cells = rest[0] if len(label) == 1 else _marked(label_names, rest[: len(label)])
            if headers := _repeated_headers(chunk, text_name, cells, label_names[0]):
                cells = cells if isinstance(cells, list) else cells.to_pylist()
                cells = [None if at in headers else cell for at, cell in enumerate(cells)]
                strings = chunk.strings()
                chunk = TextChunk.of(["" if at in headers else s for at, s in enumerate(strings)])
            labelled, empty = collector.add(cells), np.diff(chunk.offsets) == 0
            masks.append(labelled)
            tally[_UNLABELLED] += (~labelled & ~empty).sum()
            tally["Empty rows are skipped"] += (~labelled & empty).sum() - len(headers)
            tally["Rows that repeat the header are skipped"] += len(headers)
            tally["Empty texts are kept"] += (labelled & empty).sum()
            for name, column in zip(kept, rest[len(label) :], strict=True):
                columns.setdefault(name, []).extend(cell_texts(column))
            yield chunk
        layouts.append(table.layout(text) | {"label": ",".join(label_names)})
        notes.extend(table.notes)

    texts = Texts(chain.from_iterable(map(chunks, tables)))
    labels, label_notes = collector.finish()
    layout, labelled = layouts[0], np.concatenate(masks)
    if not labels.names:
        raise InputError(f"no row has a label in the column {layout['label']!r}.")
    if not texts.nbytes:
        raise InputError(f"the column {layout['text'][0]!r} is empty. Choose another with --text.")
    if labels.multilabel:
        sizes = np.diff(labels.indicator.indptr)
        empty = int((sizes == 0).sum())
        # An empty list means "none of these" where rows can have several labels, else "not known".
        if sizes.max() > 1:
            tally["Rows with an empty list of labels are kept, in no class"] += empty
        else:
            tally[_UNLABELLED] += empty
            labelled[labelled] = sizes > 0
            labels = Labels(labels.names, labels.indicator.indices.astype(np.int32))
    corpus = Corpus.of_rows(name, texts, labels, labelled, columns)
    counts = [f"{what}: {count:,}." for what, count in tally.items() if count]
    corpus.layout = layout
    corpus.notes = notes + counts + label_notes + _unsplit_lists(labels.names)
    return corpus


def _unsplit_lists(names: tuple[str, ...]) -> list[str]:
    """A note if some class is other classes with a mark between them."""
    classes = set(names)
    for name, mark in product(names, "|;,"):
        if mark in name and classes.issuperset(map(str.strip, name.split(mark))):
            return [f"{name!r} is read as one label. To split it, add --label-separator '{mark}'."]
    return []


def joined(batch: Batch) -> TextChunk:
    """One text for each row, with a line for each of these columns."""
    if len(batch) > 1:
        rows = zip(*map(cell_texts, batch), strict=True)
        return TextChunk.of(["\n".join(filter(None, parts)) for parts in rows])
    return TextChunk.of(cell_texts(batch[0]) if isinstance(batch[0], list) else batch[0])


def _marked(names: list[str], columns: Batch) -> list[tuple[str, ...]]:
    """Labels from a column of 0 and 1 for each class."""
    meanings = dict.fromkeys(["1", "true", "yes", "x"], True)
    meanings |= dict.fromkeys(["0", "false", "no", ""], False)
    marks = []
    for name, column in zip(names, map(cell_texts, columns), strict=True):
        meant = {cell: meanings.get(class_key(cell)) for cell in set(column)}
        if odd := [cell for cell, meaning in meant.items() if meaning is None]:
            raise InputError(
                f"several label columns must hold 0 or 1; {name} has {min(odd)!r:.40}."
            )
        marks.append([name if meant[cell] else "" for cell in column])
    return list(zip(*marks, strict=True))


def _repeated_headers(chunk: TextChunk, text: str, cells: Any, label: str) -> set[int]:
    """The rows that hold the columns' own names, as where files were joined end to end."""
    name = text.encode(errors="replace")
    rows = np.flatnonzero(np.diff(chunk.offsets) == len(name))
    places = chunk.offsets[rows, None] + np.arange(len(name))
    rows = rows[(chunk.data[places] == np.frombuffer(name, np.uint8)).all(axis=1)]
    return {row for row in rows.tolist() if str(cells[row]) == label and not label.isdigit()}
