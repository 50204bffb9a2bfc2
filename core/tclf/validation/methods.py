"""Ways to class scores other than weighted counts."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from tclf.base.arrays import Array, Matrix
from tclf.base.component import clone
from tclf.base.errors import Unsuitable
from tclf.base.labels import Labels
from tclf.features.stats import TermStats
from tclf.learning.heads import centre_and_spread, fit_head, names_head
from tclf.learning.learners import class_scores, class_scores_of_estimator, fit_learner
from tclf.validation.splitter import Splitter

Scoring = Callable[[Any], Array]
"""From prepared rows to text-by-class scores. For multi-label data, above 0 means yes."""


@dataclass(frozen=True, eq=False)
class Method:
    """The classifier of a setup whose preparation gives something other than counts."""

    fit: Callable[[Array, Splitter], Scoring]
    """From the training rows alone. The splitter has their labels, and can divide them again."""
    threaded: bool = False
    """Whether it releases the GIL and changes nothing shared, so that threads can run it."""
    own_thresholds: bool = False
    """Whether its scores for multi-label data are already set so that 0 is the best cut."""


def on_texts(estimator: Any) -> Method:
    """Any scikit-learn classifier of raw texts."""
    return Method(partial(_fit_to_texts, estimator))


def on_vectors(classifier: Any) -> Method:
    """Any classifier, on vectors that are centred and scaled to a typical length of 1."""
    return Method(partial(_fit_to_vectors, classifier), getattr(classifier, "threaded", False))


def kernel_ridge(facet: int) -> Method:
    """What a blend learns from one facet of the vectors. Its scoring is a `Head`."""
    return Method(lambda inputs, splitter: fit_head(inputs, splitter.labels, facet), threaded=True)


def class_names(vectors: Mapping[Any, Array]) -> Method:
    """A `Head` of how near a text is to each class's name, for where examples are fewest."""

    def fit(inputs: Array, splitter: Splitter) -> Scoring:
        return names_head(inputs, np.array([vectors[name] for name in splitter.labels.names]))

    return Method(fit, threaded=True)


def _fit_to_texts(estimator: Any, inputs: Array, splitter: Splitter) -> Scoring:
    labels, texts = splitter.labels, inputs.tolist()
    if not labels.multilabel:
        fitted = clone(estimator).fit(texts, labels.values.copy())
        return lambda new: class_scores_of_estimator(fitted, new.tolist())
    sides = [labels.holds(number).astype(int) for number in range(len(labels.names))]
    fits = [None if y.all() else clone(estimator).fit(texts, y) for y in sides]

    def lead(fit: Any, new: Array) -> Array:
        if fit is None:  # Every training text has this label.
            return np.ones(len(new))
        no, yes = class_scores_of_estimator(fit, new.tolist()).T
        return yes - no

    return lambda new: np.stack([lead(fit, new) for fit in fits], 1)


def _fit_to_vectors(classifier: Any, inputs: Array, splitter: Splitter) -> Scoring:
    labels, (centre, spread) = splitter.labels, centre_and_spread(inputs[:, 0])
    if getattr(classifier, "non_negative", False):
        if inputs[:, 0].min() < 0:
            raise Unsuitable("the encoder gives negative numbers, which this classifier cannot use")
        centre = np.zeros_like(centre)

    def features(vectors: Array) -> Matrix:
        return sparse.csr_matrix((vectors[:, 0] - centre) / spread, dtype=float)

    def learner(y: Array) -> Any:
        def stats() -> TermStats:
            return TermStats.of(abs(training), Labels(tuple(range(y.max() + 1)), y))

        return fit_learner(classifier, training, y, stats, labels.weights)

    training = features(inputs)
    if labels.multilabel:
        each = [learner(labels.holds(c).astype(np.int32)) for c in range(len(labels.names))]
        return lambda new: _leads(each, features(new))
    if len(labels.names) == 1:
        return lambda new: np.zeros((len(new), 1))
    fitted = learner(labels.values)
    return lambda new: class_scores(fitted, features(new))


def _leads(learners: list[Any], features: Matrix) -> Array:
    pairs = (class_scores(learner, features) for learner in learners)
    return np.stack([pair[:, 1] - pair[:, 0] for pair in pairs], 1)
