"""How an experiment divides one corpus, and what users should know about that."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np

from tclf.base.arrays import Array
from tclf.base.errors import InputError, some
from tclf.base.labels import Labels
from tclf.corpus.corpus import Corpus
from tclf.corpus.texts import Texts
from tclf.features.near_copies import near_copies
from tclf.validation.dealing import units_of
from tclf.validation.splitter import Split, Splitter
from tclf.workflows.experiment import Experiment

MOST_COLUMN_FOLDS = 100
CURVE_DRAWS = 5
"""How often a learning curve draws from a single split, unless told."""


@dataclass(frozen=True, eq=False)
class Design:
    """The splitter's rows are those of `corpus` followed, if there is one, by those of `test`."""

    corpus: Corpus
    test: Corpus | None
    experiment: Experiment
    splitter: Splitter

    @classmethod
    def of(cls, corpus: Corpus, test: Corpus | None, experiment: Experiment) -> "Design":
        _check_protocol(experiment, test is not None)
        splitter = splitter_for(corpus, experiment)
        is_one_split = test is not None or experiment.holdout is not None
        repeats = experiment.repeats
        if experiment.train_sizes and is_one_split and repeats == 1:
            repeats = CURVE_DRAWS
        if test is not None:
            splitter = _repeated(_with_test(splitter, corpus, test, experiment), repeats)
        elif experiment.fold_column:
            splitter = splitter.with_splits(_column_splits(corpus, experiment))
        else:
            # In the corpus's own order of classes, so that naming a positive one moves no text.
            dealer = replace(splitter, labels=corpus.labels)
            splitter = splitter.with_splits(_dealt(dealer, experiment, repeats).splits)
        return cls(corpus, test, experiment, splitter)

    @property
    def tested(self) -> Corpus:
        """Where the held-out texts come from."""
        return self.corpus if self.test is None else self.test

    @property
    def repeats(self) -> int:
        return self.splitter.splits[-1].repeat + 1

    def tested_positions(self, rows: Array) -> Array:
        """Where held-out rows of the splitter are in `tested`."""
        return rows if self.test is None else rows - len(self.corpus)

    def texts(self) -> Texts:
        if self.test is None:
            return self.corpus.texts
        return Texts(chain(self.corpus.texts.chunks(), self.test.texts.chunks()))

    def majority(self) -> dict[str, float]:
        """The scores of always answering with the largest training class."""
        labels = self.splitter.labels
        answers = [
            np.full(len(split.test), labels.take(split.train).sizes.argmax())
            for split in self.splitter.splits
        ]
        guess = Labels(labels.names, np.concatenate(answers))
        if labels.multilabel:
            guess = Labels(labels.names, guess.indicator)
        return self.splitter.trials.scores(guess)

    def protocol(self) -> str:
        """The splits in words, as in "5 folds, 3 times"."""
        experiment, count = self.experiment, len(self.splitter.splits) // self.repeats
        if self.test is not None:
            words = f"tested on {len(self.test):,} more"
        elif experiment.holdout:
            latest = "the latest " if experiment.time_column else ""
            words = f"{latest}{100 * experiment.holdout:g}% held out"
        elif experiment.time_column:
            words = f"the later half tested in {count} period{'s' if count > 1 else ''}"
        else:
            words = f"{count} folds" if count > 1 else "1 split"
        return f"{words}, {self.repeats} times" if self.repeats > 1 else words

    @cached_property
    def notes(self) -> list[str]:
        corpus, test, experiment, notes = self.corpus, self.test, self.experiment, []
        names, sizes = corpus.labels.names, corpus.labels.sizes
        if test is not None:
            if unseen := self.splitter.labels.names[len(names) :]:
                notes.append(f"Only in the test data, so never predicted: {some(unseen)}.")
            if repeated := np.isin(test.text_ids, corpus.text_ids).sum():
                notes.append(f"Test texts that are also in the training data: {repeated:,}.")
            if experiment.group_duplicates:
                groups = near_copies(self.texts(), np.append(corpus.text_ids, test.text_ids))
                if near := np.count_nonzero(groups[len(corpus) :] < len(corpus)) - repeated:
                    notes.append(f"Test texts that are near-copies of a training text: {near:,}.")
            for column in experiment.group_column, experiment.time_column:
                if column and column not in test.columns:
                    notes.append(f"The test data has no column {column!r} to check the split by.")
        elif experiment.fold_column:
            units = self.splitter.units if self.splitter.copies is None else self.splitter.copies
            if any(np.isin(units[s.test], units[s.train]).any() for s in self.splitter.splits):
                notes.append("The fold column puts copies of a text on both sides of a split.")
        else:
            folds = experiment.folds if experiment.holdout is None else 2
            if small := [name for name, size in zip(names, sizes, strict=True) if size < folds]:
                notes.append(
                    f"Classes with fewer than {folds} texts, which some splits cannot test or "
                    f"train: {some(small)}."
                )
            copies = len(corpus) - len(np.unique(self.splitter.units))
            if self.splitter.copies is not None:
                notes.append(
                    "Many groups share copies or near-copies of a text. Those of a tested text "
                    "are kept from its training data."
                )
            if copies and not experiment.group_column:
                fate = "not tested" if experiment.time_column else "kept in one fold with it"
                notes.append(f"Copies and near-copies of another text, {fate}: {copies:,}.")
        return notes


def splitter_for(corpus: Corpus, experiment: Experiment) -> Splitter:
    """The corpus's rule for copies, groups and time, with no splits yet."""
    if len(names := corpus.labels.names) < 2:
        raise InputError(
            f"{corpus.name} has only one class, {some(names)}; at least two are needed. "
            "Check that --label names the right column."
        )
    return undivided(corpus, experiment)


def undivided(corpus: Corpus, experiment: Experiment) -> Splitter:
    """The same for any corpus, even one that could only be tested on."""
    keys = [near_copies(corpus.texts, corpus.text_ids)] if experiment.group_duplicates else []
    splitter = Splitter(
        _positive_last(corpus.labels, experiment.positive_in(corpus.name)),
        units_of(len(corpus), keys),
        _times(corpus, experiment) if experiment.time_column else None,
        experiment.seed,
        pooled=experiment.average == "pooled",
    )
    if experiment.group_column:
        return splitter.grouped(group_numbers(column_of(corpus, experiment.group_column)))
    return splitter


def column_of(corpus: Corpus, name: str) -> list[str]:
    if name not in corpus.columns:
        raise InputError(f"{corpus.name} has no column {name!r}; read it with keep=[{name!r}].")
    return corpus.columns[name]


def _check_protocol(experiment: Experiment, has_test: bool) -> None:
    ways = {
        "test data": has_test,
        "a fold column": experiment.fold_column,
        "a hold-out": experiment.holdout and not has_test,
    }
    if len(chosen := [way for way, given in ways.items() if given]) > 1:
        raise InputError(f"Choose one way to split, not both {chosen[0]} and {chosen[1]}.")
    if experiment.fold_column and experiment.time_column:
        raise InputError("Choose one way to split, not both a fold column and a time column.")
    is_fixed = has_test or experiment.fold_column or experiment.time_column
    draws_again = experiment.train_sizes and (has_test or experiment.holdout)
    if experiment.repeats > 1 and (is_fixed or not experiment.shuffle) and not draws_again:
        raise InputError(
            "These splits are fixed, so repeats would only copy them. Leave out --repeats."
        )


def _dealt(splitter: Splitter, experiment: Experiment, repeats: int) -> Splitter:
    if experiment.holdout is None:
        return splitter.in_folds(experiment.folds, repeats, experiment.shuffle)
    if experiment.time_column or not experiment.shuffle:
        return _repeated(splitter.holding_out(experiment.holdout, shuffle=False), repeats)
    return splitter.holding_out(experiment.holdout, repeats)


def _repeated(splitter: Splitter, repeats: int) -> Splitter:
    [split] = splitter.splits
    return splitter.with_splits(split._replace(repeat=repeat) for repeat in range(repeats))


def _with_test(
    splitter: Splitter, corpus: Corpus, test: Corpus, experiment: Experiment
) -> Splitter:
    known, size = splitter.labels, len(corpus)
    tested = test.labels_under(known.names)
    if not tested.sizes[: len(known.names)].any():
        raise InputError(
            f"The test data has none of the classes of {corpus.name}; it has "
            f"{some(tested.names[len(known.names) :])}. Check its label column, or map its "
            "labels with --label-map."
        )
    keys, times = [test.text_ids], splitter.times
    if (column := experiment.group_column) and column in test.columns:
        _require_groups_apart(column_of(corpus, column), test.columns[column], "the test data")
        keys.append(group_numbers(test.columns[column]))
    if times is not None:
        if experiment.time_column in test.columns:
            _require_later(corpus, test, experiment)
        times = np.append(times, np.full(len(test), np.inf))
    joined = replace(
        splitter,
        labels=Labels.joined([known.renumbered(tested.names), tested]),
        units=np.append(splitter.units, size + units_of(len(test), keys)),
        copies=None if splitter.copies is None else np.append(splitter.copies, [-1] * len(test)),
        times=times,
    )
    return joined.with_splits([Split(np.arange(size), size + np.arange(len(test)))])


def _column_splits(corpus: Corpus, experiment: Experiment) -> list[Split]:
    """Each value is held out in turn; or, if some are `test`, those alone."""
    name = str(experiment.fold_column)
    column = np.array([value.strip().lower() for value in column_of(corpus, name)])
    parts = sorted(set(column.tolist()))
    if not 2 <= len(parts) <= MOST_COLUMN_FOLDS or "" in parts:
        raise InputError(
            f"The fold column {name!r} must be filled in every row, with 2 to {MOST_COLUMN_FOLDS} "
            f"distinct values; it has {len(parts)}. For a column of authors or sources, use "
            "--group-column."
        )
    splits = [
        Split(np.flatnonzero(column != part), np.flatnonzero(column == part))
        for part in (["test"] if "test" in parts else parts)
    ]
    if experiment.group_column:
        groups = np.array(column_of(corpus, experiment.group_column), object)
        for train, test, _ in splits:
            _require_groups_apart(list(groups[train]), list(groups[test]), "the fold column")
    return splits


def _require_groups_apart(trained: list[str], tested: list[str], culprit: str) -> None:
    shared = set(map(str.strip, trained)) & set(map(str.strip, tested)) - {""}
    if shared:
        raise InputError(
            f"By {culprit}, these groups are both trained and tested on: {some(sorted(shared))}. "
            "Move each to one side, or leave out --group-column to score that split as it is."
        )


def _require_later(corpus: Corpus, test: Corpus, experiment: Experiment) -> None:
    times = _times(corpus, experiment, test)
    if early := np.count_nonzero(times[len(corpus) :] < times[: len(corpus)].max()):
        raise InputError(
            f"{early:,} test texts are earlier than some training text. Move them, or leave out "
            "--time-column to score that split as it is."
        )


def _times(corpus: Corpus, experiment: Experiment, test: Corpus | None = None) -> Array:
    """With `test`, of both together, since only times that are read together can be compared."""
    from tclf.corpus.times import parse_times

    name, parts = str(experiment.time_column), [corpus] if test is None else [corpus, test]
    values = [value for part in parts for value in column_of(part, name)]
    rows = np.concatenate([part.rows for part in parts])
    return parse_times(values, name, experiment.date_order, rows=rows)


def group_numbers(groups: list[str]) -> Array:
    """A row with no group stands alone."""
    firsts: dict[str | int, int] = {}
    return np.array(
        [firsts.setdefault(name.strip() or row, row) for row, name in enumerate(groups)]
    )


def _positive_last(labels: Labels, positive: object) -> Labels:
    """The last class loses exact ties, so the positive one must score more than the rest."""
    if positive is None:
        return labels
    return labels.renumbered(sorted(labels.names, key=lambda name: str(name) == str(positive)))
