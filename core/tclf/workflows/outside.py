"""Folds for methods that run elsewhere, and their predictions as rows of a comparison."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from tclf.base.errors import InputError, naming
from tclf.base.labels import Labels
from tclf.corpus.corpus import Corpus
from tclf.corpus.reading import read
from tclf.validation.held_out import HeldOut
from tclf.workflows.datasets import Dataset

FOLD_COLUMNS = ("corpus", "split", "part", "row", "text", "label")
ANSWER_COLUMN = "prediction"
LABEL_SEPARATOR = "|"


def fold_batches(datasets: Mapping[str, Dataset]) -> Iterator[list[list[Any]]]:
    """`FOLD_COLUMNS` for each side of each split. Splits and rows count from 1."""
    for name, dataset in datasets.items():
        for number, split in enumerate(dataset.splitter.splits, 1):
            sides = {
                "train": dataset.corpus.take(split.train),
                "test": dataset.tested.take(dataset.tested_positions(split.test)),
            }
            for part, corpus in sides.items():
                labels = corpus.labels.decode()
                if corpus.labels.multilabel:
                    labels = [LABEL_SEPARATOR.join(map(str, each)) for each in labels]
                constants = [[value] * len(corpus) for value in (name, number, part)]
                yield [*constants, corpus.rows.tolist(), list(corpus.texts), list(map(str, labels))]


def read_predictions(name: str, dataset: Dataset) -> dict[str, HeldOut]:
    """Those that the experiment names, by the label to show."""
    files = dataset.experiment.predictions
    return {label: _held_out(path, name, dataset) for label, path in files.items()}


def _held_out(path: Any, name: str, dataset: Dataset) -> HeldOut:
    trials = dataset.splitter.trials
    separator = LABEL_SEPARATOR if trials.truth.multilabel else None
    with naming(f"Predictions need the columns split, row and {ANSWER_COLUMN}"):
        table = read(path, text="row", label=ANSWER_COLUMN, label_separator=separator, keep=["all"])
    answers = table.labels_under(trials.truth.names)
    classes = len(trials.truth.names)
    if len(answers.names) > classes and not answers.sizes[:classes].any():
        raise InputError(f"{path} predicts none of the classes of {name}. Give their names.")
    places = _places(table, name, path, dataset)
    rows = dataset.tested.rows[dataset.tested_positions(trials.rows)]
    wanted = list(zip((trials.splits + 1).tolist(), rows.tolist(), strict=True))
    if trials.truth.multilabel:  # A text that was given no label has a blank cell.
        blanks = _places(table.unlabelled, name, path, dataset)
        places |= dict.fromkeys(blanks, len(answers))
        nothing = Labels.of([[]]).renumbered(answers.names)
        answers = Labels.joined([answers, nothing])
    if unmatched := set(wanted) ^ places.keys():
        split, row = min(unmatched)
        fault = "has a prediction for" if (split, row) in places else "lacks"
        raise InputError(
            f"{path} {fault} row {row} in split {split} of {name}, so it was not made on these "
            "folds. Export them again with the same data and options."
        )
    predicted = answers.take(np.array([places[place] for place in wanted]))
    if predicted.sizes[classes:].any():
        strange = np.flatnonzero(predicted.sizes).max()
        raise InputError(f"{path} predicts {predicted.names[strange]!r}, not a class of {name}.")
    return HeldOut(predicted=predicted.renumbered(trials.truth.names))


def _places(
    table: Corpus | Any, name: str, path: Any, dataset: Dataset
) -> dict[tuple[int, int], int]:
    """Where the test lines of this corpus are in the table, by split and row."""
    count, columns = len(table), table.columns
    if count and "split" not in columns and len(dataset.splitter.splits) > 1:
        raise InputError(f"{path} needs the columns split, row and {ANSWER_COLUMN}.")
    lines = zip(
        columns.get("corpus", [name] * count),
        columns.get("part", ["test"] * count),
        columns.get("split", ["1"] * count),
        table.texts,
        strict=True,
    )
    places: dict[tuple[int, int], int] = {}
    for place, (corpus, part, split, row) in enumerate(lines):
        if corpus != name or part != "test":
            continue
        try:
            key = int(float(split)), int(float(row))
        except ValueError:
            raise InputError(f"In {path}, split and row must be numbers, not {row!r}.") from None
        if places.setdefault(key, place) != place:
            raise InputError(f"{path} answers row {key[1]} of split {key[0]} twice.")
    return places
