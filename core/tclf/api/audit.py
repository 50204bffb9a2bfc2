"""`tclf.audit`."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from tclf.base.errors import InputError, unknown_name
from tclf.base.files import protect_inputs
from tclf.base.registry import with_files
from tclf.corpus.corpus import Corpus
from tclf.corpus.reading import read
from tclf.corpus.texts import is_missing
from tclf.report.audit import Audit, check_output
from tclf.workflows.audit.auditor import Auditor
from tclf.workflows.experiment import Experiment


def audit(
    texts: Any,
    labels: Any = None,
    *,
    columns: Mapping[str, Iterable[Any]] | None = None,
    id: str | None = None,
    group_column: str | None = None,
    encoder: Any = None,
    seed: int = 0,
    plugins: Iterable[Path | str] | None = None,
    jobs: int | None = None,
    out: str | PathLike[str] | None = None,
    **reading: Any,
) -> Audit:
    """Find wrong labels, near-copies, doubtful classes and leaks, and what to label next.

    Give texts and labels, with None for an unlabelled text, and any other `columns` by name. Or
    give a `Corpus`, or a path with the options of `tclf.read`. Rows are counted from 1. `id`
    names a column to show beside them, and `out` a file to save to.
    """
    if out is not None:
        check_output(Path(out))
    registry = with_files(plugins)
    corpus = _corpus(texts, labels, columns, plugins, reading)
    if out is not None:
        protect_inputs(Path(out), corpus.sources)
    experiment = Experiment(
        id=_column_name(corpus, id),
        group_column=_column_name(corpus, group_column),
        encoders=encoder,
        seed=seed,
    )
    auditor = Auditor(corpus, experiment, registry, jobs)
    result = Audit(
        name=corpus.name,
        texts=len(corpus),
        classes=len(corpus.labels.names),
        id_column=experiment.id,
        findings=auditor.findings(),
        estimated_wrong=auditor.opinion.estimated_wrong,
        suspects=auditor.suspects,
        copies=auditor.copies,
        placeholders=auditor.placeholders,
        to_label=auditor.to_label,
        sources=corpus.sources,
    )
    if out is not None:
        result.save(out)
    return result


def _corpus(
    texts: Any, labels: Any, columns: Any, plugins: Any, reading: Mapping[str, Any]
) -> Corpus:
    if labels is None and not isinstance(texts, Corpus):
        paths = texts if isinstance(texts, list | tuple) else [texts]
        if columns is not None or not all(isinstance(path, str | PathLike) for path in paths):
            raise InputError("Give texts and labels, a path, or a corpus from tclf.read.")
        return read(texts, keep="all", plugins=plugins, **reading)
    if reading:
        raise InputError(f"tclf.audit takes no {min(reading)!r} beside texts or a corpus.")
    corpus = texts if labels is None else Corpus.of(texts, labels)
    for name, values in () if columns is None else columns.items():
        corpus = _with_column(corpus, str(name), list(values))
    return corpus


def _with_column(corpus: Corpus, name: str, values: list[Any]) -> Corpus:
    """`values` has one for every row, labelled or not."""
    unlabelled = corpus.unlabelled
    if len(values) < max(corpus.rows.max(), unlabelled.rows.max(initial=0)):
        raise InputError(f"The column {name!r} must have a value for each text.")
    cells = ["" if is_missing(value) else str(value) for value in values]
    own, others = ({name: [cells[row - 1] for row in part.rows]} for part in (corpus, unlabelled))
    unlabelled = replace(unlabelled, columns=unlabelled.columns | others)
    return replace(corpus, columns=corpus.columns | own, unlabelled=unlabelled)


def _column_name(corpus: Corpus, wanted: str | None) -> str | None:
    if wanted is None or wanted in corpus.columns:
        return wanted
    by_key = {name.strip().casefold(): name for name in corpus.columns}
    if wanted.strip().casefold() not in by_key:
        raise unknown_name("column", wanted, list(corpus.columns))
    return by_key[wanted.strip().casefold()]
