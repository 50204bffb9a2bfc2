"""Training one cell of the grid on a whole corpus."""

import logging
from dataclasses import replace
from typing import Any

import numpy as np

from tclf.base.arrays import Matrix
from tclf.base.errors import InputError
from tclf.base.escaping import printable
from tclf.base.memory import require_memory
from tclf.base.registry import Registry
from tclf.corpus.corpus import Corpus
from tclf.corpus.texts import Texts
from tclf.features.counting import count_terms
from tclf.features.training import Training
from tclf.features.vocabulary import Vocabulary
from tclf.features.workers import cores, thread_pool
from tclf.learning.batch import run_job
from tclf.learning.decision import learn_decision
from tclf.learning.fitted import Job, LearnerFit
from tclf.model.building import as_linear, linear_scorer, view_of
from tclf.model.calibrating import learn_calibration
from tclf.model.learner_scorer import LearnerScorer
from tclf.model.model import Model
from tclf.model.recording import recorded
from tclf.runtime.judging import Decision
from tclf.validation.budget import check_counting
from tclf.validation.design import corpus_labels, corpus_units, require_classes
from tclf.validation.fold import Counted, Fold
from tclf.workflows.experiment import Experiment
from tclf.workflows.grid import Cell, build_cells

log = logging.getLogger("tclf")
NO_TERMS = "No term is left in the texts. Lower --min-df, or use fewer stop words."
BYTES_PER_WEIGHT = 12
"""At the peak of training: coefficients, the model's table, and that without idle terms."""


def train(corpus: Corpus, experiment: Experiment, registry: Registry, jobs: int | None) -> Model:
    """The experiment's one cell, with probabilities and thresholds from out-of-fold scores."""
    require_classes(corpus)
    cell, *others = build_cells(experiment, registry, corpus)
    if others:
        raise InputError(
            "A model has one tokenizer, scheme, cut and classifier. "
            "To choose among several, use `tclf compare`, or --auto."
        )
    counts, vocabulary = count(corpus.texts, cell.tokenizer.component, jobs)
    settings = experiment.min_df, experiment.seed, experiment.metric, cores(jobs)
    labels, units = corpus_labels(corpus, experiment), corpus_units(corpus, experiment)
    fold = Fold(Counted(counts, labels, units, *settings), np.arange(len(corpus)))
    require_room(fold.training, [cell.job])
    job = fold.choose([cell])[cell]
    with thread_pool(min(cores(jobs), 2) if cell.threaded else 1) as pool:
        fitting = pool.submit(fit, fold.training, job, vocabulary)
        scoring = pool.submit(fold.out_of_fold, [job])
        model, scores, labels = fitting.result(), scoring.result()[job], fold.training.labels
    model = replace(
        model,
        decision=learn_decision(scores, labels) if labels.multilabel else Decision(),
        calibration=learn_calibration(scores, labels),
        entries=tuple(entry for choice in cell.choices for entry in choice.entries),
    )
    return recorded(model, corpus, members=(_setup(cell, cell.candidates[job]),))


def count(texts: Texts, tokenizer: Any, jobs: int | None) -> tuple[Matrix, Vocabulary]:
    check_counting(texts, tokenizer)
    return count_terms(texts, tokenizer, jobs=jobs)


def fit(training: Training, job: Job, vocabulary: Vocabulary) -> Model:
    """A model that gives scores, but is not yet calibrated."""
    if not len(training.vocabulary):
        raise InputError(NO_TERMS)
    outcome = run_job(training, job)
    assert outcome.fit is not None
    if outcome.note:
        log.warning("Note: %s.", outcome.note)
    names = training.labels.names
    if linear := as_linear(outcome.fit):
        scorer, intercept = linear_scorer(linear, training), linear.intercept.astype(float)
        return Model(names, [view_of(vocabulary, training, [scorer])], intercept)
    assert isinstance(outcome.fit, LearnerFit)
    view = view_of(vocabulary, training, [LearnerScorer(outcome.fit)])
    return Model(names, [view], np.zeros(len(names)))


def require_room(training: Training, jobs: list[Job]) -> None:
    classes, terms = len(training.classes), len(training.vocabulary)
    cells = sum(
        classes
        * min(job.recipe.features or terms, terms)
        * (2 if job.recipe.scheme.pooling == "per-class" else 1)
        for job in jobs
    )
    require_memory(
        BYTES_PER_WEIGHT * cells,
        f"A model of {classes:,} classes and {terms:,} terms",
        "Keep fewer terms with --min-df or --features.",
    )


def summary(model: Model) -> str:
    """What was trained, for the terminal."""
    about, kind = model.about, "multi-label model" if model.multilabel else "model"
    lines = [
        f"Trained a {kind} of {len(model.classes):,} classes and {model.terms:,} terms "
        f"on {about.texts:,} texts:",
        *(f"  {member}" for member in about.members),
    ]
    if about.estimate:
        estimate = about.estimate.metrics
        first = "micro-f1" if model.multilabel else "accuracy"
        lines.append(
            f"Estimated on held-out texts: {first} {estimate[first]:.1%}, "
            f"macro-f1 {estimate['macro-f1']:.1%}."
        )
    return printable("\n".join(lines))


def _setup(cell: Cell, tuned: dict[str, Any]) -> str:
    cut = f"{cell.features:,} features" if cell.features else ""
    cut += "" if cell.threshold is None else f"threshold {cell.threshold:g}"
    # An object's own label may hold its address, which would make equal models differ.
    names = [choice.spec or type(choice.component).__name__ for choice in cell.choices]
    chosen = " ".join(f"{key}={'all' if v is None else v}" for key, v in tuned.items())
    return ", ".join(filter(None, [*names[:-1], cut, names[-1], chosen and f"tuned to {chosen}"]))
