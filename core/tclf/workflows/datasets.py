"""The corpora of an experiment, each with its test data and its own settings."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from os import PathLike
from typing import Any

import numpy as np
from scipy import sparse

from tclf.base.arrays import Array
from tclf.base.errors import InputError, unknown_name
from tclf.base.labels import Labels
from tclf.corpus.corpus import Corpus
from tclf.corpus.reading import read
from tclf.corpus.texts import Texts
from tclf.validation.splitter import Splitter
from tclf.workflows.experiment import WAYS_TO_SPLIT, Experiment
from tclf.workflows.setting_values import underscored
from tclf.workflows.split_notes import notes_on_dealing, notes_on_fold_column, notes_on_test_data
from tclf.workflows.splitting import check_way_to_split, divided

READ_OPTIONS = ("text", "label", "label_separator", "sheet", "encoding", "delimiter", "header")
OWN_SETTINGS = (
    *WAYS_TO_SPLIT,
    *("repeats", "group_column", "time_column", "date_order", "label_map", "positive", "id"),
    "predictions",
)
"""What a corpus may set for itself."""
_KEYS = ("data", "test", "name", *READ_OPTIONS, *OWN_SETTINGS)
_PART_OF_A_SPLIT = re.compile(r"[\W_]*(train(ing)?|test|dev|val(id(ation)?)?)[\W_]*", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Dataset:
    """A corpus in an experiment, with its test data and its splits."""

    corpus: Corpus
    test: Corpus | None
    experiment: Experiment
    """As it holds for this corpus."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Those of its own."""
    name: str = ""
    """What the user called it, if anything."""

    @classmethod
    def read(
        cls, entry: Mapping[str, Any], experiment: Experiment, reading: Mapping[str, Any]
    ) -> "Dataset":
        """From an entry of `corpora`. The `reading` options win over its own."""
        settings = {key: entry[key] for key in OWN_SETTINGS if key in entry}
        options = {key: entry[key] for key in READ_OPTIONS if key in entry} | dict(reading)
        own = experiment.updated(settings)
        corpus = _corpus(entry["data"], "data", own.columns(), options)
        test = entry.get("test")
        if test is not None:
            test = _test_corpus(test, own.columns(), options | {"like": corpus.layout})
        return cls(corpus, test, own, settings, entry.get("name", ""))

    def under(self, shared: Experiment) -> "Dataset":
        """The dataset as it was read, among others: with its own way to split and its label map."""
        if self.test is not None:
            draws = shared.repeats if shared.train_sizes else 1
            shared = replace(shared, holdout=None, fold_column=None, repeats=draws)
        elif self.settings.get("fold_column") or self.settings.get("time_column"):
            shared = replace(shared, repeats=1)
        own = shared.updated(self.settings)
        test = None if self.test is None else _relabelled(self.test, own.label_map)
        return replace(
            self, corpus=_relabelled(self.corpus, own.label_map), test=test, experiment=own
        )

    @cached_property
    def splitter(self) -> Splitter:
        return divided(self.corpus, self.test, self.experiment)

    def divide(self) -> "Dataset":
        """Makes the splits now, so that a refusal does not wait for other work."""
        _ = self.splitter
        return self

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
        """One for each row of the splitter."""
        if self.test is None:
            return self.corpus.texts
        return Texts(chain(self.corpus.texts.chunks(), self.test.texts.chunks()))

    def title(self) -> str:
        """Training on one corpus and testing on another names both."""
        if self.name or self.test is None:
            return self.name or self.corpus.name
        trained, tested = (_PART_OF_A_SPLIT.sub("", one.name) for one in (self.corpus, self.test))
        is_one_corpus = trained == tested or not tested or self.test.name == "data"
        return self.corpus.name if is_one_corpus else f"{self.corpus.name} → {self.test.name}"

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
        corpus, splitter, experiment = self.corpus, self.splitter, self.experiment
        if self.test is not None:
            return list(notes_on_test_data(corpus, self.test, self.texts(), splitter, experiment))
        if experiment.fold_column:
            return list(notes_on_fold_column(splitter))
        return list(notes_on_dealing(corpus, splitter, experiment))


def by_name(datasets: Sequence[Dataset], experiment: Experiment) -> dict[str, Dataset]:
    """Each under the experiment, by the name that results give it."""
    if all(dataset.test is not None for dataset in datasets):  # Else the way is for the others.
        check_way_to_split(experiment, has_test=True)
    named: dict[str, Dataset] = {}
    for number, dataset in enumerate(datasets, 1):
        name = dataset.title()
        named[f"{name}-{number}" if name in named else name] = dataset.under(experiment).divide()
    return named


def entry_of(item: Any) -> dict[str, Any]:
    """An item of `corpora` as a table with known keys."""
    entry = underscored(item) if isinstance(item, Mapping) else {"data": item}
    if unknown := entry.keys() - set(_KEYS):
        raise unknown_name("corpus key", min(unknown), _KEYS)
    if "data" not in entry:
        raise InputError('each of corpora is a path, or a table such as {data = "a.csv"}.')
    return entry


def check_label_maps(datasets: Sequence[Dataset], experiment: Experiment) -> None:
    """A label that no corpus has is a typing error, which would leave a class unmapped."""
    corpora = [one for dataset in datasets for one in (dataset.corpus, dataset.test) if one]
    known = {str(name) for corpus in corpora for name in corpus.labels.names}
    for dataset in datasets:
        if unknown := set(map(str, experiment.updated(dataset.settings).label_map)) - known:
            raise unknown_name("label to map", min(unknown), sorted(known)[:50])


def _corpus(data: Any, name: str, keep: list[str], options: Mapping[str, Any]) -> Corpus:
    if isinstance(data, Corpus):
        return data
    if isinstance(data, str | PathLike):
        return read(data, keep=keep, **options)
    if isinstance(data, list | tuple) and data:
        if all(isinstance(path, str | PathLike) for path in data):
            return read(data, keep=keep, **options)
        if len(data) == 2:
            return Corpus.of(data[0], data[1], name)
    raise InputError(f"Give the {name} as a path, a corpus from tclf.read, or (texts, labels).")


def _test_corpus(data: Any, keep: list[str], options: Mapping[str, Any]) -> Corpus:
    """Test data need not have the columns that split the training data."""
    if not keep or isinstance(data, Corpus):
        return _corpus(data, "test", [], options)
    test = _corpus(data, "test", ["all"], options)
    found = {name.strip().casefold(): values for name, values in test.columns.items()}
    columns = {name: found[name.casefold()] for name in keep if name.casefold() in found}
    return replace(test, columns=columns)


def _relabelled(corpus: Corpus, label_map: Mapping[Any, Any]) -> Corpus:
    if not label_map:
        return corpus
    old, renamed = corpus.labels, {str(name): new for name, new in label_map.items()}
    spelled = {str(name): name for name in old.names}
    targets = [renamed.get(str(name), name) for name in old.names]
    classes = Labels.of([spelled.get(str(name), name) for name in targets])
    if old.multilabel:
        values = sparse.csr_matrix(old.indicator.astype(np.int32) @ classes.indicator, dtype=bool)
    else:
        values = classes.values[old.values]
    return replace(corpus, labels=Labels(classes.names, values))
