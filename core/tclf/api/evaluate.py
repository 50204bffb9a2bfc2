"""`tclf.evaluate`."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from tclf.api.estimator import TextClassifier
from tclf.api.inputs import corpus_of
from tclf.api.loading import load
from tclf.base.choices import Metric
from tclf.base.component import check_value
from tclf.base.errors import InputError
from tclf.corpus.corpus import Corpus
from tclf.model.model import Model
from tclf.report.evaluation import Evaluation
from tclf.workflows.evaluating import gaps_between, given_labels, trained_share
from tclf.workflows.experiment import Experiment
from tclf.workflows.splitting import undivided

log = logging.getLogger("tclf")


def evaluate(
    models: Any,
    texts: Any,
    labels: Any = None,
    *,
    groups: Iterable[Any] | None = None,
    metric: Metric = "macro-f1",
    plugins: Iterable[Path | str] = (),
    jobs: int | None = None,
) -> Any:
    """Score a fitted `TextClassifier`, or a model file, on labelled texts or a `Corpus`.

    It gives an `Evaluation`. A list of models gives a list, in which each later model has its
    `comparison` with the first, decided by `metric`. Texts in one of the `groups` count as one
    piece of evidence.
    """
    check_value("metric", metric, Metric)
    are_several = isinstance(models, list | tuple)
    plugins = list(plugins)
    readings: list[tuple[str, Model, Corpus]] = []
    for number, given in enumerate(models if are_several else [models], 1):
        if isinstance(given, str | PathLike):
            name, classifier = str(given), load(given, plugins)
        elif isinstance(given, TextClassifier):
            name, classifier = f"model {number}" if are_several else "the model", given
        else:
            raise InputError(f"Give a TextClassifier or a model file, not {type(given).__name__}.")
        model = classifier._model()
        corpus = corpus_of(texts, labels, model.columns.get("text", []))
        if groups is not None and not readings:
            corpus = corpus.with_column("groups", groups)
        readings.append((name, model, corpus))
    if not readings:
        raise InputError("Give at least one model.")
    found = evaluations(readings, metric, None if groups is None else "groups", jobs)
    return found if are_several else found[0]


def evaluations(
    readings: Sequence[tuple[str, Model, Corpus]],
    metric: Metric,
    group_column: str | None,
    jobs: int | None,
) -> list[Evaluation]:
    """Each named model on its reading of the same rows. All are compared with the first."""
    first_name, _, first_corpus = readings[0]
    units = undivided(first_corpus, Experiment(group_column=group_column)).units
    found: list[Evaluation] = []
    for name, model, corpus in readings:
        if not np.array_equal(corpus.rows, first_corpus.rows):
            raise InputError("The models read different rows. Name the columns with --text.")
        given, promise = given_labels(model, corpus, jobs, units), model.about.promise
        evaluation = Evaluation(
            name,
            given,
            min_probability=model.decision.min_probability,
            promised_precision=promise.precision if promise else None,
            trained_share=trained_share(model, corpus),
            metric=metric,
            against=first_name,
        )
        if found:
            gaps, by_class = gaps_between(given, found[0].given, first_corpus, len(readings) - 1)
            evaluation = replace(evaluation, gaps=gaps, class_gaps=by_class)
        found.append(evaluation)
    for evaluation in found:
        for note in evaluation.notes:
            log.warning(note)
    return found
