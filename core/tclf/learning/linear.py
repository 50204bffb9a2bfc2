"""The base class of the linear classifiers that tclf's own solver fits."""

from typing import Any, ClassVar, Literal

import numpy as np

from tclf.base.arrays import Array, Matrix
from tclf.base.component import Positive
from tclf.base.errors import InputError
from tclf.base.labels import Labels
from tclf.features.matrices import canonical
from tclf.features.representation import Representation
from tclf.features.stats import TermStats
from tclf.features.weighting import Weighting
from tclf.learning.classifier import Classifier, class_numbers

LEAST_C, MOST_C = 1e-12, 1e10
"""Beyond these the solver's single precision gives out, and C has long ceased to matter."""


class LinearClassifier(Classifier):
    """L2-regularised. In a comparison, many of these are solved at once."""

    C: Positive = 1.0
    class_weight: Literal["balanced"] | None = None

    tuning: ClassVar[dict[str, tuple[Any, ...]]] = {"C": (0.2, 1.0, 3.0, 10.0)}
    threaded = True

    def loss_name(self) -> Literal["squared-hinge", "hinge", "log"]:
        """The hinges are liblinear's problems, one class against the rest; `log` is multinomial."""
        raise NotImplementedError

    def check_params(self) -> None:
        super().check_params()
        if not LEAST_C <= self.C <= MOST_C:
            raise InputError(f"C must be from {LEAST_C:g} to {MOST_C:g}, not {self.C:g}.")

    def learn(
        self,
        X: Matrix,
        y: Array,
        stats: TermStats | None = None,
        sample_weight: Array | None = None,
    ) -> None:
        from tclf.learning.linear_batch import CostPath, solve_paths

        X, y = canonical(X), class_numbers(y, X.shape[0])
        terms, balanced = X.shape[1], self.class_weight == "balanced"
        unweighted = Representation(Weighting(norm="none"), np.ones(terms), np.arange(terms), 0)
        path = CostPath(unweighted, self.loss_name(), balanced, [self.C])
        solve_paths([path], Labels(tuple(range(y.max() + 1)), y, sample_weight), X, None, keep=True)
        [fit] = path.fits
        self.coef_, self.intercept_, self.note_ = fit.coef, fit.intercept, fit.note

    def class_scores(self, X: Matrix) -> Array:
        return X @ self.coef_.T + self.intercept_

    def linear_form(self) -> tuple[Array, Array]:
        return self.coef_, self.intercept_
