"""One corpus made ready for a comparison: its labels, its units and its splits."""

from dataclasses import dataclass
from itertools import chain

import numpy as np

from tclf.base.arrays import Array
from tclf.base.errors import InputError
from tclf.base.labels import Labels
from tclf.corpus.corpus import Corpus
from tclf.corpus.texts import Texts
from tclf.validation.metrics import METRICS, score
from tclf.validation.splits import Split, make_splits, splits_from_column, units_of
from tclf.workflows.experiment import Experiment
from tclf.workflows.results import Trials


@dataclass(frozen=True, eq=False)
class Design:
    """Rows are those of `corpus` followed, if there is one, by those of `test`."""

    corpus: Corpus
    test: Corpus | None
    labels: Labels
    units: Array
    splits: list[Split]
    notes: list[str]

    @classmethod
    def of(cls, corpus: Corpus, test: Corpus | None, experiment: Experiment) -> "Design":
        require_classes(corpus)
        _check_protocol(experiment, test is not None)
        labels, units = corpus_labels(corpus, experiment), corpus_units(corpus, experiment)
        if test is not None:
            tested = test.labels_under(labels.names)
            if tested.sizes[: len(labels.names)].sum() == 0:
                raise InputError(
                    f"The test data has none of the classes of {corpus.name}; it has "
                    f"{some(tested.names[len(labels.names) :])}. Check its label column."
                )
            labels = Labels.joined([labels.renumbered(tested.names), tested])
            units = np.append(units, len(corpus) + units_of(len(test), [test.text_ids]))
            splits = [Split(np.arange(len(corpus)), np.arange(len(corpus), len(labels)))]
        elif column := experiment.fold_column:
            splits = splits_from_column(column, _column(corpus, column))
        else:
            splits = make_splits(corpus.labels, units, experiment)
        design = cls(corpus, test, labels, units, splits, [])
        design.notes.extend(design._remarks(experiment))
        return design

    def texts(self) -> Texts:
        if self.test is None:
            return self.corpus.texts
        return Texts(chain(self.corpus.texts.chunks(), self.test.texts.chunks()))

    def trials(self) -> Trials:
        rows = np.concatenate([split.test for split in self.splits])
        return Trials(
            rows=rows if self.test is None else rows - len(self.corpus),
            splits=np.repeat(np.arange(len(self.splits)), [len(s.test) for s in self.splits]),
            units=self.units[rows],
            truth=self.labels.take(rows),
            train_sizes=np.array([len(split.train) for split in self.splits]),
        )

    def majority(self) -> dict[str, float]:
        scores = []
        for train, test in self.splits:
            largest = np.full(len(test), self.labels.take(train).sizes.argmax())
            guess = Labels(self.labels.names, largest)
            guess = Labels(guess.names, guess.indicator) if self.labels.multilabel else guess
            scores.append(score(self.labels.take(test), guess))
        return {name: float(np.mean([one[name] for one in scores])) for name in METRICS}

    def _remarks(self, experiment: Experiment) -> list[str]:
        corpus, test, notes = self.corpus, self.test, []
        names, sizes = corpus.labels.names, corpus.labels.sizes
        if test is not None:
            if unseen := self.labels.names[len(names) :]:
                notes.append(f"Only in the test data, so never predicted: {some(unseen)}.")
            if repeated := np.isin(test.text_ids, corpus.text_ids).sum():
                notes.append(f"Test texts that are also in the training data: {repeated:,}.")
        elif experiment.fold_column:
            ids, (train, held_out) = corpus.text_ids, self.splits[0]
            if np.isin(ids[held_out], ids[train]).any():
                notes.append("The fold column puts copies of a text on both sides of a split.")
        else:
            folds = experiment.folds if experiment.holdout is None else 2
            if small := [name for name, size in zip(names, sizes, strict=True) if size < folds]:
                notes.append(
                    f"Classes with fewer than {folds} texts, which some splits cannot test or "
                    f"train: {some(small)}."
                )
            copies = (
                len(corpus) - len(np.unique(corpus.text_ids)) if experiment.group_duplicates else 0
            )
            if copies:
                notes.append(f"Repeated texts, each kept in one fold with its copies: {copies:,}.")
        return notes


def _check_protocol(experiment: Experiment, has_test: bool) -> None:
    ways = {
        "test data": has_test,
        "a fold column": experiment.fold_column,
        "a hold-out": experiment.holdout and not has_test,
    }
    if len(chosen := [way for way, given in ways.items() if given]) > 1:
        raise InputError(f"Choose one way to split, not both {chosen[0]} and {chosen[1]}.")
    if experiment.repeats > 1 and (has_test or experiment.fold_column or not experiment.shuffle):
        raise InputError(
            "These splits are fixed, so repeats would only copy them. Leave out --repeats."
        )


def require_classes(corpus: Corpus) -> None:
    if len(names := corpus.labels.names) < 2:
        raise InputError(
            f"{corpus.name} has only one class, {some(names)}; at least two are needed. "
            "Check that --label names the right column."
        )


def corpus_labels(corpus: Corpus, experiment: Experiment) -> Labels:
    """A positive class goes last, and so loses exact ties: it must score more than the rest."""
    labels, positive = corpus.labels, experiment.positive_in(corpus.name)
    if positive is None:
        return labels
    return labels.renumbered(sorted(labels.names, key=lambda name: str(name) == str(positive)))


def corpus_units(corpus: Corpus, experiment: Experiment) -> Array:
    keys = [corpus.text_ids] if experiment.group_duplicates else []
    if experiment.group_column:
        numbers: dict[str | int, int] = {}
        groups = enumerate(_column(corpus, experiment.group_column))
        # A row with no group stands alone.
        keys.append(np.array([numbers.setdefault(g.strip() or row, row) for row, g in groups]))
    return units_of(len(corpus), keys)


def _column(corpus: Corpus, name: str) -> list[str]:
    if name not in corpus.columns:
        raise InputError(f"{corpus.name} has no column {name!r}; read it with keep=[{name!r}].")
    return corpus.columns[name]


def some(names: "list[object] | tuple[object, ...]") -> str:
    shown = ", ".join(repr(str(name)[:40]) for name in names[:5])
    return shown + (f" and {len(names) - 5:,} more" if len(names) > 5 else "")
