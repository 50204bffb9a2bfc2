"""Fitting setups to a corpus, and adding them up as one model."""

import logging
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from tclf.base.arrays import Array
from tclf.base.errors import PLUGIN_FAULTS, InputError, Unsuitable, describe
from tclf.base.labels import Labels
from tclf.base.memory import require_memory
from tclf.features.preparation import Counts, Preparation, Terms
from tclf.features.training import TrainingSet
from tclf.features.workers import thread_pool
from tclf.learning.batch import fit_all
from tclf.learning.fit import Fit
from tclf.learning.setup import Setup
from tclf.model.building import Scorer, as_linear, linear_scorer, view_of
from tclf.model.learner_scorer import LearnerScorer
from tclf.model.model import Model
from tclf.validation.held_out import HeldOut

NO_TERMS = "No term is left in the texts. Lower --min-df, or use fewer stop words."
BYTES_PER_WEIGHT = 12
"""At the peak of training: coefficients, the model's table, and that without idle terms."""
Shares = Mapping[Setup, float]


@dataclass(frozen=True, eq=False)
class Trained:
    """A model, and how the procedure that made it did on texts that it had not seen."""

    model: Model
    members: list[str]
    candidates: int
    refit: Callable[[Array], Model]
    """The same members, fitted to some of the rows."""
    held: HeldOut | None
    """With scores on the model's own scale. None if the corpus is too small to divide."""
    taught: int = 0
    """How many unlabelled texts it also learned from, by a teacher's labels."""


def fit_model(
    shares: Shares,
    prepared: Mapping[Preparation, Any],
    labels: Labels,
    rows: Array | None = None,
    threads: int = 1,
    rough: bool = False,
) -> Model:
    """The sum of each setup's scores times its share, fitted to `rows`. It is not calibrated."""
    # Setups on the same features add up to one table, and those on the same terms to one view.
    grouped: dict[Preparation, dict[Any, dict[Setup, float]]] = defaultdict(dict)
    for setup, share in shares.items():
        grouped[setup.preparation].setdefault((setup.scheme, setup.cut), {})[setup] = share
    tables = sum(map(len, grouped.values()))
    views, intercepts = [], []
    with threadpool_limits(1), thread_pool(threads) as pool:
        started = []
        for terms, groups in grouped.items():
            counts: Counts = prepared[terms]
            training = counts.training_set(labels, rows, max(threads // tables, 1))
            require_model_memory(training, [setup for group in groups.values() for setup in group])
            fits = [pool.submit(_scorer, training, group, rough) for group in groups.values()]
            started.append((terms, counts, training, fits))
        for terms, counts, training, fits in started:
            assert isinstance(terms, Terms)
            scorers, own = zip(*(fit.result() for fit in fits), strict=True)
            view = view_of(counts.vocabulary, training, scorers)
            views.append(replace(view, excerpt=terms.excerpt))
            intercepts += own
    specs = [spec for setup in shares for spec in setup.specs.values()]
    entries = tuple(entry for spec in specs for entry in spec.entries)
    return Model(training.truth.names, views, np.sum(intercepts, 0), entries=entries)


def require_model_memory(training: TrainingSet, setups: list[Setup]) -> None:
    classes, terms = len(training.classes), len(training.columns)
    if not terms:
        raise InputError(NO_TERMS)
    weights = 0
    for setup in setups:
        tables = 2 if setup.scheme.pooling == "per-class" else 1
        weights += tables * classes * min(setup.cut.features or terms, terms)
    require_memory(
        BYTES_PER_WEIGHT * weights,
        f"A model of {classes:,} classes and {terms:,} terms",
        "Keep fewer terms with --min-df or --features.",
    )


def _scorer(training: TrainingSet, shares: Shares, rough: bool) -> tuple[Scorer, Array]:
    """With its intercept. Only a setup that is alone in a model may be other than linear."""
    try:
        fits = fit_all(training, list(shares), keep=True, rough=rough)
    except (InputError, Unsuitable, MemoryError):
        raise
    except PLUGIN_FAULTS as error:
        raise InputError(f"Training failed: {describe(error)}") from error
    parts = []
    for fit, share in zip(fits, shares.values(), strict=True):
        if fit.note and not rough:
            logging.getLogger("tclf").warning("Note: %s.", fit.note)
        if (linear := as_linear(fit)) is None:
            assert len(shares) == 1
            return LearnerScorer(fit), np.zeros(len(training.classes))
        coef = linear.coef if share == 1 else np.float32(share) * linear.coef
        parts.append(Fit(linear.representation, coef, share * linear.intercept.astype(float)))
    coef = reduce(np.add, (part.coef for part in parts))
    intercept = reduce(np.add, (part.intercept for part in parts))
    return linear_scorer(replace(parts[0], coef=coef, intercept=intercept), training), intercept
