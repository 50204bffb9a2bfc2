"""The corpora of an experiment, each with its test data and its own settings."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import Any

import numpy as np
from scipy import sparse

from tclf.base.errors import InputError, unknown_name
from tclf.base.labels import Labels
from tclf.corpus.corpus import Corpus
from tclf.corpus.reading import read
from tclf.workflows.experiment import WAYS_TO_SPLIT, Experiment, underscored

READ_OPTIONS = ("text", "label", "label_separator", "sheet", "encoding", "delimiter")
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
    corpus: Corpus
    test: Corpus | None = None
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
        return cls(corpus, test, settings, entry.get("name", ""))

    def experiment(self, shared: Experiment) -> Experiment:
        """Test data replaces the way in which the other corpora are split."""
        if self.test is not None:
            draws = shared.repeats if shared.train_sizes else 1
            shared = replace(shared, holdout=None, fold_column=None, repeats=draws)
        elif self.settings.get("fold_column") or self.settings.get("time_column"):
            shared = replace(shared, repeats=1)
        return shared.updated(self.settings)

    def title(self) -> str:
        """Training on one corpus and testing on another names both."""
        if self.name or self.test is None:
            return self.name or self.corpus.name
        trained, tested = (_PART_OF_A_SPLIT.sub("", one.name) for one in (self.corpus, self.test))
        is_one_corpus = trained == tested or not tested or self.test.name == "data"
        return self.corpus.name if is_one_corpus else f"{self.corpus.name} → {self.test.name}"

    def relabelled(self, label_map: Mapping[Any, Any]) -> "Dataset":
        if not label_map:
            return self
        renamed = {str(old): new for old, new in label_map.items()}
        test = None if self.test is None else _relabelled(self.test, renamed)
        return replace(self, corpus=_relabelled(self.corpus, renamed), test=test)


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
        if unknown := set(map(str, dataset.experiment(experiment).label_map)) - known:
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
    by_name = {name.strip().casefold(): values for name, values in test.columns.items()}
    columns = {name: by_name[name.casefold()] for name in keep if name.casefold() in by_name}
    return replace(test, columns=columns)


def _relabelled(corpus: Corpus, renamed: Mapping[str, Any]) -> Corpus:
    old = corpus.labels
    spelled = {str(name): name for name in old.names}
    targets = [renamed.get(str(name), name) for name in old.names]
    classes = Labels.of([spelled.get(str(name), name) for name in targets])
    if old.multilabel:
        values = sparse.csr_matrix(old.indicator.astype(np.int32) @ classes.indicator, dtype=bool)
    else:
        values = classes.values[old.values]
    return replace(corpus, labels=Labels(classes.names, values))
