"""The parts of a model that turn counts into scores."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tclf.base.arrays import Array, Matrix
from tclf.features.matrices import csr
from tclf.features.representation import POWERS
from tclf.features.training import Training
from tclf.features.weighting import Weighting
from tclf.kernels.scoring import add_scores
from tclf.learning.classifier import Classifier
from tclf.learning.descent import kernel_rows
from tclf.learning.fitted import LearnerFit, LinearFit

_BLIND_TO_OTHER_TERMS = ("tf", "binary", "sqrt", "log", "log1p")
_CLASS_BLOCK = 16
_OMISSION_CELLS = 1 << 20


@dataclass(frozen=True, eq=False)
class LinearScorer:
    """A class's score is sum(local * values) / length(local * norms), over the text's terms.

    Both tables are scaled so that a typical training text has length 1. A value is therefore
    what one occurrence of the term adds to the score of such a text.
    """

    scheme: Weighting
    mean_length: float
    values: Array
    """Term-by-class float32: the global weight times the classifier's coefficient."""
    norms: Array
    """Global weights: a column for each class, one for all, or none if there is no norm."""

    @classmethod
    def of(cls, fit: LinearFit, training: Training) -> "LinearScorer":
        """The intercept is left to the model."""
        features, classes = fit.representation, len(fit.intercept)
        terms, width = len(features.weights), features.blocks if features.power else 0
        values, norms = (np.zeros((terms, columns), np.float32) for columns in (classes, width))
        kept = slice(None) if len(features.kept) == terms else features.kept
        measured = slice(None) if features.normalise_first else kept
        presence = training.stats.df[measured] / len(training.labels)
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
        return cls(features.scheme, features.mean_length, values, norms)

    def add_scores(self, counts: Matrix, out: Array, shared: dict[Any, Any]) -> None:
        """`shared` keeps the local factors for the next scorer of the same counts."""
        if (key := (self.scheme.local_key(), self.mean_length)) not in shared:
            shared[key] = kernel_rows(self.scheme.localise(counts, self.mean_length, np.float32))
        width = (0,) * next(lanes for lanes in (16, 4, 1) if lanes <= out.shape[1])
        add_scores(shared[key], self.values, self.norms, POWERS[self.scheme.row_norm()], out, width)

    def contributions(self, counts: Matrix, number: int) -> Array:
        """What each entry of a single row adds to the score of one class."""
        local = self.scheme.localise(counts, self.mean_length).data
        length = 1.0
        if width := self.norms.shape[1]:
            weighted = local * self.norms[counts.indices, min(number, width - 1)]
            length = float(np.linalg.norm(weighted, POWERS[self.scheme.row_norm()])) or 1.0
        return local * self.values[counts.indices, number] / length

    def needed(self) -> Array:
        """Whether each term can affect a score."""
        return np.asarray(self.values.any(1) | self.norms.any(1) | _sees_all_terms(self.scheme))

    def over(self, terms: Array) -> "LinearScorer":
        return replace(self, values=self.values[terms], norms=self.norms[terms])


@dataclass(frozen=True, eq=False)
class LearnerScorer:
    """Any other classifier, asked exactly as a comparison asks it."""

    fit: LearnerFit

    def add_scores(self, counts: Matrix, out: Array, shared: dict[Any, Any]) -> None:
        scores = self.fit.scores(counts)
        # The last digits of a matrix product depend on the size of the batch, so they are dropped.
        rounded, best = scores.astype(np.float32), scores.argmax(1)
        tied = np.flatnonzero(rounded.argmax(1) != best)
        rounded[tied, best[tied]] = np.nextafter(rounded[tied, best[tied]], np.inf)
        out += rounded

    def contributions(self, counts: Matrix, number: int) -> Array:
        """How far one class's lead over the mean falls without each entry of a single row."""
        size, parts = len(counts.data), [np.zeros(0)]
        whole, step = self._lead(counts, number), max(_OMISSION_CELLS // max(size, 1), 1)
        for start in range(0, size, step):
            omitted = np.arange(start, min(start + step, size))
            rest = np.nonzero(omitted[:, None] != np.arange(size))[1]
            indptr = np.arange(len(omitted) + 1, dtype=np.int32) * np.int32(size - 1)
            variants = csr(counts.data[rest], counts.indices[rest], indptr, counts.shape[1])
            parts.append(whole - self._lead(variants, number))
        return np.concatenate(parts)

    def needed(self) -> Array:
        features = self.fit.representation
        needed = np.full(len(features.weights), _sees_all_terms(features.scheme))
        needed[features.kept] = True
        return needed | (features.normalise_first & (features.weights != 0))

    def over(self, terms: Array) -> "LearnerScorer":
        features, rows = self.fit.representation, None
        if features.per_class:
            rows = np.array([features.class_weights[c][terms] for c in range(features.blocks)])
        kept, weights = terms.searchsorted(features.kept), features.weights[terms]
        features = replace(features, weights=weights, kept=kept, class_weights=rows)
        return LearnerScorer(replace(self.fit, representation=features))

    def _lead(self, counts: Matrix, number: int) -> Array:
        scores = self.fit.scores(counts)
        return scores[:, number] - (0 if self.fit.separately else scores.mean(1))


Scorer = LinearScorer | LearnerScorer


def as_linear(fit: LinearFit | LearnerFit) -> LinearFit | None:
    """The fit as weights, if it has any. Weights outlive the classifier's code and version."""
    if isinstance(fit, LinearFit):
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
    return LinearFit(fit.representation, np.concatenate(rows), np.concatenate(intercepts))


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


def _sees_all_terms(scheme: Weighting) -> bool:
    """Whether the local factor may use a text's length, to which any known term adds."""
    return scheme.local_key() not in _BLIND_TO_OTHER_TERMS
