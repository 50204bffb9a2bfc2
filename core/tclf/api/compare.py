"""`tclf.compare`."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from os import PathLike
from pathlib import Path
from typing import Any

from tclf.api.comparison import Comparison
from tclf.base.errors import InputError
from tclf.base.registry import with_files
from tclf.corpus.corpus import Corpus
from tclf.workflows.compare import run_experiment
from tclf.workflows.datasets import Dataset, entry_of
from tclf.workflows.experiment import Experiment


def compare(
    texts: Any,
    labels: Any = None,
    *,
    test: Any = None,
    groups: Iterable[Any] | None = None,
    times: Iterable[Any] | None = None,
    plugins: Iterable[Path | str] | None = None,
    jobs: int | None = None,
    scheduler: Any = None,
    out: Path | str | None = None,
    export_folds: Path | str | None = None,
    **settings: Any,
) -> Comparison:
    """Score every combination of tokenizer, scheme, feature count and classifier on the same folds.

    Give texts and labels, or a `Corpus` from `tclf.read`, or a list of corpora. An item of that
    list may be a dict with the keys of an experiment file's corpus, such as `data` and `folds`.
    `test` is a `Corpus` or a pair of texts and labels, used in place of folds; for several corpora,
    a list of those, with None where folds are wanted. Texts in one of the `groups` stay in one
    fold, and with `times` only later texts are tested. `scheduler` is a Dask client or address.
    `out` is a folder for the report, from which a stopped run resumes. `settings` are the keys of
    an experiment file, such as `schemes`.
    """
    entries = _entries(texts, labels, test)
    for setting, values in ("group_column", groups), ("time_column", times):
        if values is not None:
            if len(entries) > 1 or not isinstance(entries[0]["data"], Corpus):
                raise InputError("With groups or times, give one corpus.")
            name = "groups" if values is groups else "times"
            entries[0]["data"] = entries[0]["data"].with_column(name, values)
            settings[setting] = name
    experiment = Experiment.of(settings)
    plugins = list(plugins or ())
    datasets = [Dataset.read(entry, experiment, {"plugins": plugins}) for entry in entries]
    if export_folds:
        from tclf.report.folds import write_folds

        write_folds(datasets, experiment, Path(export_folds))
    folder = None if out is None else Path(out)
    with holding(folder):
        results = run_experiment(
            experiment, datasets, with_files(plugins), jobs=jobs, scheduler=scheduler, out=folder
        )
        comparison = Comparison.of(results)
        if folder:
            comparison.save(folder)
    return comparison


def holding(folder: Path | None) -> Any:
    """The folder for a report, if there is one, kept from other runs until this one is done."""
    if folder is None:
        return nullcontext()
    from tclf.report.folder import claimed

    return claimed(folder)


def _entries(texts: Any, labels: Any, test: Any) -> list[dict[str, Any]]:
    if labels is not None:
        items = [Corpus.of(texts, labels)]
    else:
        items = list(texts) if isinstance(texts, Sequence) else [texts]
    if not items or not all(isinstance(item, Corpus | Mapping) for item in items):
        raise InputError("Give texts and labels, or corpora from tclf.read.")
    entries = [entry_of(item) for item in items]
    if test is None:
        return entries
    tests = list(test) if _is_one_for_each(test, len(entries)) else [test]
    if len(tests) != len(entries):
        raise InputError(f"Give test data, or None, for each of the {len(entries)} corpora.")
    return [
        entry if own is None else entry | {"test": own}
        for entry, own in zip(entries, tests, strict=True)
    ]


def _is_one_for_each(test: Any, corpora: int) -> bool:
    """Whether it lists test data by corpus, and is not one pair of texts and labels."""
    if not isinstance(test, list | tuple):
        return False
    whole = (isinstance(item, Corpus | str | PathLike | None) for item in test)
    return corpora > 1 or len(test) != 2 or any(whole)
