"""What users should know about the way in which a corpus was divided."""

from collections.abc import Iterator

import numpy as np

from tclf.base.errors import some
from tclf.corpus.corpus import Corpus
from tclf.corpus.texts import Texts
from tclf.features.near_copies import near_copies
from tclf.validation.splitter import Splitter
from tclf.workflows.experiment import Experiment


def notes_on_test_data(
    corpus: Corpus, test: Corpus, both: Texts, splitter: Splitter, experiment: Experiment
) -> Iterator[str]:
    if unseen := splitter.labels.names[len(corpus.labels.names) :]:
        yield f"Only in the test data, so never predicted: {some(unseen)}."
    if repeated := np.isin(test.text_ids, corpus.text_ids).sum():
        yield f"Test texts that are also in the training data: {repeated:,}."
    if experiment.group_duplicates:
        groups = near_copies(both, np.append(corpus.text_ids, test.text_ids))
        if near := np.count_nonzero(groups[len(corpus) :] < len(corpus)) - repeated:
            yield f"Test texts that are near-copies of a training text: {near:,}."
    for column in experiment.group_column, experiment.time_column:
        if column and column not in test.columns:
            yield f"The test data has no column {column!r} to check the split by."


def notes_on_fold_column(splitter: Splitter) -> Iterator[str]:
    units = splitter.units if splitter.copies is None else splitter.copies
    if any(np.isin(units[split.test], units[split.train]).any() for split in splitter.splits):
        yield "The fold column puts copies of a text on both sides of a split."


def notes_on_dealing(corpus: Corpus, splitter: Splitter, experiment: Experiment) -> Iterator[str]:
    folds = experiment.folds if experiment.holdout is None else 2
    sizes = zip(corpus.labels.names, corpus.labels.sizes, strict=True)
    if small := [name for name, size in sizes if size < folds]:
        yield (
            f"Classes with fewer than {folds} texts, which some splits cannot test or "
            f"train: {some(small)}."
        )
    if splitter.copies is not None:
        yield (
            "Many groups share copies or near-copies of a text. Those of a tested text "
            "are kept from its training data."
        )
    copies = len(corpus) - len(np.unique(splitter.units))
    if copies and not experiment.group_column:
        fate = "not tested" if experiment.time_column else "kept in one fold with it"
        yield f"Copies and near-copies of another text, {fate}: {copies:,}."
