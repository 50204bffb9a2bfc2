"""A model's answers as columns beside the user's own: one row out for each row in."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from tclf.base.arrays import Array
from tclf.base.progress import Progress
from tclf.corpus.table import Column
from tclf.corpus.texts import Texts
from tclf.model.leading import word_finder
from tclf.model.model import Model
from tclf.runtime.judging import ANSWER

_RECORDS = ("json", "jsonl")
_WITH_LISTS = (*_RECORDS, "parquet")
_FOR_PEOPLE = ("table", "markdown", "latex")


def with_answers(
    model: Model,
    batches: Iterable[tuple[Texts, list[Column]]],
    format: str,
    *,
    top_k: int | None = None,
    min_probability: float | None = None,
    explain: bool = False,
    jobs: int | None = None,
    labelled: Progress | None = None,
) -> Iterator[list[Column]]:
    """In JSON they are `Model.records`, made column by column for speed."""
    with word_finder(model, jobs) as leading_words:
        for texts, kept in batches:
            labels, chances = list[Any](), list[Any]()
            tops = [np.empty((0, min(top_k or 0, len(model.classes))), ANSWER)]
            likeliest = [np.empty(0, int)]
            for judgement in model.judge_in_parts(texts, jobs):
                its_labels, its_chances = judgement.answers(min_probability)
                labels += its_labels
                chances += its_chances
                if top_k:
                    tops.append(judgement.top(top_k))
                if explain:
                    likeliest.append(judgement.scores.argmax(1))
            answers = _label_columns(model, labels, chances, format)
            if top_k:
                answers += _top_columns(np.vstack(tops), format)
            if explain:
                words = leading_words(list(texts), np.concatenate(likeliest))
                flat = format not in _WITH_LISTS
                answers.append(Column("words", list(map(", ".join, words)) if flat else words))
            if labelled:
                labelled.advance(len(texts))
            if format == "table" and all(column.name != "text" for column in kept):
                kept = [*kept, Column("text", list(texts))]
            yield [*_out_of_the_way(kept, {column.name for column in answers}), *answers]


def _label_columns(
    model: Model, labels: list[Any], chances: list[Any], format: str
) -> list[Column]:
    if format == "parquet":  # The types must not hang on whether any text got a label.
        import pyarrow as pa

        kinds = [pa.array(model.classes).type, pa.float64()]
        if model.multilabel:
            kinds = list(map(pa.list_, kinds))
        labels, chances = map(pa.array, (labels, chances), kinds)
    elif model.multilabel and format not in _WITH_LISTS:
        figure = "{:.4f}".format if format in _FOR_PEOPLE else str
        labels = ["|".join(map(str, own)) for own in labels]
        chances = ["|".join(map(figure, own)) for own in chances]
    return [Column("label", labels), Column("probability", chances)]


def _top_columns(top: Array, format: str) -> list[Column]:
    if format in _RECORDS:
        return [Column("top", top)]
    return [
        Column(f"{field}_{rank}", answers[field].tolist())
        for rank, answers in enumerate(top.T, 1)
        for field in ("label", "probability")
    ]


def _out_of_the_way(kept: Sequence[Column], ours: set[str]) -> Iterator[Column]:
    """A kept `label` becomes `input_label` or, if the user has that too, `input_input_label`."""
    taken = ours | {column.name for column in kept}
    for name, values in kept:
        if name in ours:
            while name in taken:
                name = f"input_{name}"
        yield Column(name, values)
