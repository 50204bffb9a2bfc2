"""Support vector machines with kernels."""

from itertools import pairwise
from typing import Any, ClassVar, Literal

import numpy as np
from scipy import sparse

import tclf
from tclf_plugins import _geometry as geometry

MOST_ROWS = 30_000
"""The solver's time grows at least with the square of the rows."""
TABULATED_ROWS = 6_000
"""Up to here, all kernel values fit in 275 MB, and a table is far quicker than sparse libsvm."""


class KernelSVM(tclf.Classifier):
    """Kernel support vector machine: scikit-learn's SVC, with ties broken by confidence."""

    C: tclf.Positive = 1.0
    kernel: Literal["rbf", "linear", "poly"] = "rbf"
    gamma: tclf.Positive | Literal["scale"] = "scale"
    degree: tclf.Count = 3
    coef0: float = 0.0
    class_weight: Literal["balanced"] | None = None
    max_iter: tclf.Count = 10_000_000

    citation = "Cortes and Vapnik (1995); Chang and Lin (2011)"
    tuning: ClassVar = {"C": (0.3, 1.0, 3.0, 10.0)}

    def learn(self, X: Any, y: np.ndarray, stats: Any = None, sample_weight: Any = None) -> None:
        import warnings

        from sklearn.exceptions import ConvergenceWarning
        from sklearn.svm import SVC

        if len(y) > MOST_ROWS:
            raise tclf.Unsuitable(
                f"a kernel SVM takes up to {MOST_ROWS:,} training documents, not {len(y):,}; "
                "use linear-svm"
            )
        cells = X.shape[0] * X.shape[1]
        variance = geometry.squared_lengths(X).sum() / cells - (X.data.sum() / cells) ** 2
        scaled = 1 / (X.shape[1] * variance) if variance > 0 else 1.0
        self.gamma_ = float(scaled if self.gamma == "scale" else self.gamma)
        solver = SVC(**self.get_params() | {"gamma": self.gamma_, "random_state": 0})
        given = X = geometry.compact(X)
        if sparse.issparse(X) and len(y) <= TABULATED_ROWS:
            self._keep(X)
            solver.kernel, given = "precomputed", np.empty((len(y), len(y)))
            for block in geometry.blocks(len(y), len(y)):
                given[block] = self._kernel(X[block])
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            solver.fit(given, y, sample_weight)
        self._keep(X[solver.support_])
        self.dual_, self.intercept_ = geometry.dense(solver.dual_coef_), solver.intercept_
        self.starts_ = np.append(0, np.cumsum(solver.n_support_))
        stopped = "the solver did not converge; lower C, or normalise the weights"
        self.note_ = stopped if solver.fit_status_ else geometry.empty_rows_note(X)

    def class_scores(self, X: Any) -> np.ndarray:
        classes = len(self.starts_) - 1
        scores = np.empty((X.shape[0], classes))
        for block in geometry.blocks(X.shape[0], max(*self.vectors_[1].shape, classes**2)):
            kernel = self._kernel(X[block])
            if classes == 2:
                scores[block] = np.outer(kernel @ self.dual_[0] + self.intercept_, [-0.5, 0.5])
            else:
                scores[block] = self._votes(kernel, classes)
        return scores

    def _votes(self, kernel: np.ndarray, classes: int) -> np.ndarray:
        """Contests won against the other classes, plus under a third of a vote for confidence."""
        own = (slice(*ends) for ends in pairwise(self.starts_))
        parts = np.stack([kernel[:, some] @ self.dual_[:, some].T for some in own], 1)
        first, second = np.triu_indices(classes, 1)
        margins = parts[:, first, second - 1] + parts[:, second, first] + self.intercept_
        contests = np.zeros((len(kernel), classes, classes))
        contests[:, first, second], contests[:, second, first] = margins, -margins
        confidence = contests.sum(2)
        return (contests > 0).sum(2) + confidence / (3 * (np.abs(confidence) + 1))

    def _keep(self, vectors: Any) -> None:
        self.vectors_ = geometry.indexed(vectors)
        self.lengths_ = geometry.squared_lengths(vectors)

    def _kernel(self, X: Any) -> np.ndarray:
        products = geometry.products(X, self.vectors_)
        if self.kernel == "rbf":
            squares = self.lengths_ + geometry.squared_lengths(X)[:, None] - 2 * products
            return np.exp(-self.gamma_ * squares)
        if self.kernel == "linear":
            return products
        return (self.gamma_ * products + self.coef0) ** self.degree


@tclf.hookimpl
def tclf_classifiers() -> dict[str, tclf.Classifier]:
    return {"svm": KernelSVM()}
