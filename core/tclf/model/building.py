"""From fitted classifiers to the parts of a model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tclf.base.arrays import Array
from tclf.features.training import TrainingSet
from tclf.features.vocabulary import Vocabulary
from tclf.learning.classifier import Classifier
from tclf.learning.fit import Fit
from tclf.model.learner_scorer import LearnerScorer
from tclf.runtime.counts import KnownTerms
from tclf.runtime.linear import LinearScorer, WeightTable
from tclf.runtime.local import BLIND_TO_OTHER_TERMS
from tclf.runtime.model import View

_CLASS_BLOCK = 16

Scorer = LinearScorer | LearnerScorer


def view_of(vocabulary: Vocabulary, training: TrainingSet, scorers: Sequence[Scorer]) -> View:
    """From scorers over the training vocabulary, less the terms that affect no score."""
    needed = np.flatnonzero(np.any([_needed(scorer) for scorer in scorers], 0))
    whole = len(needed) == len(training.columns)
    terms = vocabulary.take(training.columns[needed]).to_arrays()
    return View(
        vocabulary.tokenizer.finder(),
        KnownTerms.of(terms["bytes"], terms["offsets"]),
        (training.stats.df[needed] / len(training.truth)).astype(np.float32),
        [s if whole and isinstance(s, LinearScorer) else _over(s, needed) for s in scorers],
    )


def linear_scorer(fit: Fit, training: TrainingSet) -> LinearScorer:
    """The intercept is left to the model."""
    features, classes = fit.representation, len(fit.intercept)
    terms, width = len(features.weights), features.blocks if features.power else 0
    values, norms = (np.zeros((terms, columns), np.float32) for columns in (classes, width))
    kept = slice(None) if len(features.kept) == terms else features.kept
    measured = slice(None) if features.normalise_first else kept
    presence = training.stats.df[measured] / len(training.truth)
    for start in range(0, classes, _CLASS_BLOCK):
        block = range(start, min(start + _CLASS_BLOCK, classes))
        own = block if features.per_class else block[:1]
        weights = np.array([features.of_class(number).weights for number in own])
        if power := features.power:
            typical = (np.abs(weights[:, measured]) ** power * presence).sum(1) ** (1 / power)
            weights /= np.where(typical > 0, typical, 1)[:, None]
            norms[measured, start : block.stop] = np.abs(weights[:, measured]).T
        products = fit.coef[start : block.stop] * weights[:, kept]
        values[kept, start : block.stop] = products.T
    tables = WeightTable(values), WeightTable(norms)
    return LinearScorer(features.scheme.local_rule(), features.mean_length, features.power, *tables)


def as_linear(fit: Fit) -> Fit | None:
    """The fit as weights, if it has any. Weights outlive the classifier's code and version."""
    if not fit.learners:
        return fit
    rows, intercepts = [], []
    for learner in fit.learners:
        if (form := _linear_form(learner)) is None:
            return None
        # Naive Bayes' weights are all negative; only how they differ between classes says anything.
        coef, intercept = (
            part[1:] - part[:1] if fit.separately else part - part.mean(0) for part in form
        )
        rows.append(coef.astype(np.float32))
        intercepts.append(intercept)
    return Fit(fit.representation, np.concatenate(rows), np.concatenate(intercepts))


def _linear_form(learner: Any) -> tuple[Array, Array] | None:
    if isinstance(learner, Classifier):
        return learner.linear_form()
    # Other estimators with `coef_`, such as SVC, hold it for pairs of classes.
    if not type(learner).__module__.startswith(("sklearn.linear_model", "sklearn.svm")):
        return None
    if hasattr(learner, "support_") or not isinstance(getattr(learner, "coef_", 0), np.ndarray):
        return None
    coef = np.atleast_2d(learner.coef_)
    intercept = np.broadcast_to(learner.intercept_, len(coef)).astype(float)
    if len(coef) > 1:
        return coef, intercept
    return np.concatenate([-coef, coef]) / 2, np.concatenate([-intercept, intercept]) / 2


def _needed(scorer: Scorer) -> Array:
    """Whether each term can affect a score."""
    if isinstance(scorer, LearnerScorer):
        return scorer.needed()
    weighted = scorer.values.codes.any(1) | scorer.norms.codes.any(1)
    return np.asarray(weighted | (scorer.local not in BLIND_TO_OTHER_TERMS))


def _over(scorer: Scorer, terms: Array) -> Scorer:
    if isinstance(scorer, LearnerScorer):
        return scorer.over(terms)
    return replace(scorer, values=scorer.values.take(terms), norms=scorer.norms.take(terms))
