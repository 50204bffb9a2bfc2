"""From an experiment's settings to the splits of one corpus."""

from dataclasses import replace

import numpy as np

from tclf.base.arrays import Array
from tclf.base.errors import InputError, some
from tclf.base.labels import Labels
from tclf.corpus.corpus import Corpus
from tclf.features.near_copies import near_copies
from tclf.validation.dealing import units_of
from tclf.validation.splitter import Split, Splitter
from tclf.workflows.experiment import Experiment

MOST_COLUMN_FOLDS = 100
CURVE_DRAWS = 5
"""How often a learning curve draws from a single split, unless told."""


def divided(corpus: Corpus, test: Corpus | None, experiment: Experiment) -> Splitter:
    """Its rows are those of `corpus` followed, if there is one, by those of `test`."""
    check_way_to_split(experiment, test is not None)
    splitter = splitter_for(corpus, experiment)
    is_one_split = test is not None or experiment.holdout is not None
    repeats = experiment.repeats
    if experiment.train_sizes and is_one_split and repeats == 1:
        repeats = CURVE_DRAWS
    if test is not None:
        return _repeated(_with_test(splitter, corpus, test, experiment), repeats)
    if experiment.fold_column:
        return splitter.with_splits(_column_splits(corpus, experiment))
    # In the corpus's own order of classes, so that naming a positive one moves no text.
    dealer = replace(splitter, labels=corpus.labels)
    return splitter.with_splits(_dealt(dealer, experiment, repeats).splits)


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


def check_way_to_split(experiment: Experiment, has_test: bool) -> None:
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
