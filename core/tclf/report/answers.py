"""A model's answers as columns beside the user's own: one row out for each row in."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from tclf.base.arrays import Array
from tclf.base.progress import Progress
from tclf.corpus.table import Column
from tclf.corpus.texts import Texts
from tclf.model.leading import Words, word_finder
from tclf.model.model import Model
from tclf.report.writers.records import SpelledJson, json_objects
from tclf.runtime.judging import DIGITS, Judgement

_RECORDS = ("json", "jsonl")
_WITH_LISTS = (*_RECORDS, "parquet")
_FOR_PEOPLE = ("table", "markdown", "latex")


@dataclass(frozen=True)
class Answers:
    """In JSON they are `Model.records`, made column by column for speed."""

    model: Model
    format: str
    top_k: int | None = None
    min_probability: float | None = None
    explain: bool = False
    jobs: int | None = None

    def beside(
        self, batches: Iterable[tuple[Texts, list[Column]]], labelled: Progress | None = None
    ) -> Iterator[list[Column]]:
        with word_finder(self.model, self.jobs) as leading_words:
            for texts, kept in batches:
                if self.format == "table" and all(column.name != "text" for column in kept):
                    kept = [*kept, Column("text", list(texts))]
                answers = self._columns(texts, leading_words)
                if labelled:
                    labelled.advance(len(texts))
                ours = {column.name for column in answers}
                yield [*_out_of_the_way(kept, ours), *answers]

    def _columns(
        self, texts: Texts, leading_words: Callable[[list[str], Array], Words]
    ) -> list[Column]:
        labels: list[Any] = []
        chances: list[Any] = []
        ranks = min(max(self.top_k or 0, int(self.explain)), len(self.model.classes))
        best, best_chances = [np.empty((0, ranks), int)], [np.empty((0, ranks))]
        for judgement in self.model.judge_in_parts(texts, self.jobs):
            its_labels, its_chances = self._chosen(judgement)
            labels += its_labels
            chances += its_chances
            if ranks:
                classes, probabilities = judgement.top(ranks)
                best.append(classes.copy())  # A view would hold on to every class's rank.
                best_chances.append(probabilities)
        columns = self._typed(labels, chances)
        if self.top_k:
            columns += self._ranked(np.vstack(best), np.vstack(best_chances))
        if self.explain:
            words = leading_words(list(texts), np.vstack(best)[:, 0])
            flat = self.format not in _WITH_LISTS
            columns.append(Column("words", list(map(", ".join, words)) if flat else words))
        return columns

    def _chosen(self, judgement: Judgement) -> tuple[list[Any], list[Any]]:
        chosen = judgement.choose(self.min_probability)
        labels, chances = self._named(chosen.classes), chosen.probabilities.round(DIGITS).tolist()
        if not self.model.multilabel:
            return labels, chances
        starts = chosen.rows.searchsorted(np.arange(len(judgement) + 1)).tolist()
        rows = [slice(start, end) for start, end in pairwise(starts)]
        return [labels[row] for row in rows], [chances[row] for row in rows]

    def _typed(self, labels: list[Any], chances: list[Any]) -> list[Column]:
        if self.format == "parquet":  # The types must not hang on whether any text got a label.
            import pyarrow as pa

            kinds = [pa.array(self.model.classes).type, pa.float64()]
            if self.model.multilabel:
                kinds = list(map(pa.list_, kinds))
            labels, chances = map(pa.array, (labels, chances), kinds)
        elif self.model.multilabel and self.format not in _WITH_LISTS:
            figure = "{:.4f}".format if self.format in _FOR_PEOPLE else str
            labels = ["|".join(map(str, own)) for own in labels]
            chances = ["|".join(map(figure, own)) for own in chances]
        return [Column("label", labels), Column("probability", chances)]

    def _ranked(self, classes: Array, chances: Array) -> list[Column]:
        pairs = list(
            zip(map(self._named, classes.T), chances.round(DIGITS).T.tolist(), strict=True)
        )
        if self.format in _RECORDS:
            objects = [json_objects(["label", "probability"], pair) for pair in pairs]
            lists = (f"[{', '.join(row)}]" for row in zip(*objects, strict=True))
            return [Column("top", SpelledJson(lists))]
        columns = []
        for rank, (labels, own) in enumerate(pairs, 1):
            columns += [Column(f"label_{rank}", labels), Column(f"probability_{rank}", own)]
        return columns

    def _named(self, classes: Array) -> list[Any]:
        """The class number of an abstention is -1, which finds the None."""
        names: list[Any] = np.array([*self.model.classes, None], object)[classes].tolist()
        return names


def _out_of_the_way(kept: Sequence[Column], ours: set[str]) -> Iterator[Column]:
    """A kept `label` becomes `input_label` or, if the user has that too, `input_input_label`."""
    taken = ours | {column.name for column in kept}
    for name, values in kept:
        if name in ours:
            while name in taken:
                name = f"input_{name}"
        yield Column(name, values)
