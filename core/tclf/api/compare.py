"""`tclf.compare`."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from tclf.base.errors import InputError
from tclf.base.registry import with_files
from tclf.corpus.corpus import Corpus
from tclf.workflows.compare import run_experiment
from tclf.workflows.experiment import Experiment
from tclf.workflows.results import Comparison


def compare(
    texts: Any,
    labels: Any = None,
    *,
    test: Any = None,
    groups: Iterable[Any] | None = None,
    plugins: Iterable[Path | str] | None = None,
    jobs: int | None = None,
    scheduler: Any = None,
    out: Path | str | None = None,
    **settings: Any,
) -> Comparison:
    """Score every combination of tokenizer, scheme, feature count and classifier on the same folds.

    Give texts and labels, or a `Corpus` from `tclf.read`, or a list of those. `test` is a
    `Corpus` or a pair of texts and labels, used in place of folds. Texts in one of the `groups`
    stay in one fold. `scheduler` is a Dask client or address. `out` is a folder for the report,
    from which a stopped run resumes. `settings` are those of `Experiment`, such as `schemes`.
    """
    if labels is not None:
        corpora = [Corpus.of(texts, labels)]
    else:
        corpora = list(texts) if isinstance(texts, Sequence) else [texts]
    if not corpora or not all(isinstance(corpus, Corpus) for corpus in corpora):
        raise InputError("Give texts and labels, or corpora from tclf.read.")
    if groups is not None:
        if len(corpora) > 1:
            raise InputError("With groups, give one corpus.")
        corpora = [corpora[0].with_groups(groups)]
        settings["group_column"] = "groups"
    tests = (
        []
        if test is None
        else [test if isinstance(test, Corpus) else Corpus.of(test[0], test[1], "test")]
    )
    folder = None if out is None else Path(out)
    experiment = Experiment.of(settings)
    comparison = run_experiment(
        experiment, corpora, tests, with_files(plugins), jobs=jobs, scheduler=scheduler, out=folder
    )
    if folder:
        comparison.save(folder)
    return comparison
