"""The base class of the linear classifiers that tclf's own solver fits."""

from typing import Any, ClassVar, Literal

import numpy as np

from tclf.base.arrays import Array, Matrix
from tclf.base.component import Positive
from tclf.base.labels import Labels
from tclf.features.matrices import canonical
from tclf.features.stats import TermStats
from tclf.learning.classifier import Classifier, class_numbers

NOT_CONVERGED = "the solver did not converge; lower C, or normalise the weights"


class LinearClassifier(Classifier):
    """L2-regularised. In a comparison, many of these are solved at once."""

    C: Positive = 1.0
    class_weight: Literal["balanced"] | None = None

    tuning: ClassVar[dict[str, tuple[Any, ...]]] = {"C": (0.2, 1.0, 3.0, 10.0)}
    threaded = True

    def loss_name(self) -> Literal["squared-hinge", "hinge", "log"]:
        """The hinges are liblinear's problems, one class against the rest; `log` is multinomial."""
        raise NotImplementedError

    def class_weights(self, sizes: Array) -> Array:
        balanced = self.class_weight == "balanced"
        return (
            sizes.sum() / (len(sizes) * np.maximum(sizes, 1)) if balanced else np.ones(len(sizes))
        )

    def side_weights(self, labels: Labels, number: int, separately: bool) -> tuple[float, float]:
        """The weight of class `number` when it stands against the rest, and that of the rest."""
        if self.class_weight is None:
            return 1.0, 1.0
        size = labels.sizes[number]
        if separately or len(labels.names) == 2:
            positive, negative = self.class_weights(np.array([size, len(labels) - size]))
            return positive, negative
        # As in liblinear, whose one-against-the-rest weighs the one class only.
        return self.class_weights(labels.sizes)[number], 1.0

    def learn(self, X: Matrix, y: Array, stats: TermStats | None = None) -> None:
        from tclf.learning.linear_batch import fit_matrix

        X, y = canonical(X), class_numbers(y, X.shape[0])
        labels = Labels(tuple(range(y.max() + 1)), y)
        self.coef_, self.intercept_, converged = fit_matrix(self, X, labels)
        self.note_ = None if converged else NOT_CONVERGED

    def class_scores(self, X: Matrix) -> Array:
        return X @ self.coef_.T + self.intercept_

    def linear_form(self) -> tuple[Array, Array]:
        return self.coef_, self.intercept_
