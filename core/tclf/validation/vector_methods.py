"""Ways from an encoder's vectors to class scores."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from tclf.base.arrays import Array, Matrix
from tclf.base.errors import Unsuitable
from tclf.base.labels import Labels
from tclf.features.stats import TermStats
from tclf.learning.heads import centre_and_spread, fit_head, names_head
from tclf.learning.learners import class_scores, fit_learner
from tclf.runtime.meaning import Head
from tclf.validation.methods import Method, Scoring
from tclf.validation.splitter import Splitter


@dataclass(frozen=True, eq=False)
class VectorClassifier(Method):
    """Any classifier, on vectors that are centred and scaled to a typical length of 1."""

    classifier: Any

    @property
    def threaded(self) -> bool:  # type: ignore[override]
        return bool(getattr(self.classifier, "threaded", False))

    def fit(self, inputs: Array, splitter: Splitter) -> Scoring:
        labels, (centre, spread) = splitter.labels, centre_and_spread(inputs[:, 0])
        if getattr(self.classifier, "non_negative", False):
            if inputs[:, 0].min() < 0:
                raise Unsuitable(
                    "the encoder gives negative numbers, which this classifier cannot use"
                )
            centre = np.zeros_like(centre)

        def features(vectors: Array) -> Matrix:
            return sparse.csr_matrix((vectors[:, 0] - centre) / spread, dtype=float)

        def learner(y: Array) -> Any:
            def stats() -> TermStats:
                return TermStats.of(abs(training), Labels(tuple(range(y.max() + 1)), y))

            return fit_learner(self.classifier, training, y, stats, labels.weights)

        training = features(inputs)
        if labels.multilabel:
            each = [learner(labels.holds(c).astype(np.int32)) for c in range(len(labels.names))]
            return lambda new: _leads(each, features(new))
        if len(labels.names) == 1:
            return lambda new: np.zeros((len(new), 1))
        fitted = learner(labels.values)
        return lambda new: class_scores(fitted, features(new))


@dataclass(frozen=True, eq=False)
class KernelRidge(Method):
    """What a blend learns from one facet."""

    facet: int

    threaded = True

    def fit(self, inputs: Array, splitter: Splitter) -> Head:
        return fit_head(inputs, splitter.labels, self.facet)


@dataclass(frozen=True, eq=False)
class ClassNames(Method):
    """How near a text is to each class's name, which says most where examples are fewest."""

    vectors: Mapping[Any, Array]

    threaded = True

    def fit(self, inputs: Array, splitter: Splitter) -> Head:
        return names_head(inputs, np.array([self.vectors[name] for name in splitter.labels.names]))


def _leads(learners: list[Any], features: Matrix) -> Array:
    pairs = (class_scores(learner, features) for learner in learners)
    return np.stack([pair[:, 1] - pair[:, 0] for pair in pairs], 1)
