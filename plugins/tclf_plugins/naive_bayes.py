"""Naive Bayes on weighted terms.

A class has seen few of all the terms, so the models are kept as what is common to the unseen
terms plus a sparse excess for the seen ones. A thousand classes then need no dense table.
"""

from typing import Any, ClassVar, Literal

import numpy as np
from scipy import sparse

import tclf

FEW_CLASSES = 4


class _NaiveBayes(tclf.Classifier):
    alpha: tclf.Positive = 1.0

    tuning: ClassVar = {"alpha": (0.01, 0.03, 0.1, 0.3, 1.0, 3.0)}
    non_negative = True
    threaded = True

    def learn(self, X: Any, y: np.ndarray, stats: Any = None, sample_weight: Any = None) -> None:
        weights = np.ones(len(y)) if sample_weight is None else np.asarray(sample_weight, float)
        self.excess_, values, terms = _class_totals(X, y, weights)
        self.floor_, self.prior_ = self.estimate(values, terms, np.bincount(y, weights))

    def estimate(self, values: np.ndarray, terms: Any, sizes: np.ndarray) -> tuple[Any, Any]:
        """Turn the totals in `excess_` into log weights, in place. Returns floors and priors."""
        raise NotImplementedError

    def class_scores(self, X: Any) -> np.ndarray:
        seen = X @ self.excess_
        totals = X @ np.ones(X.shape[1])
        return (
            (seen.toarray() if sparse.issparse(seen) else seen)
            + np.outer(totals, self.floor_)
            + self.prior_
        )

    def linear_form(self) -> tuple[np.ndarray, np.ndarray]:
        excess = self.excess_.toarray() if sparse.issparse(self.excess_) else self.excess_
        return (excess + self.floor_).T, self.prior_


def _class_totals(X: Any, y: np.ndarray, weights: np.ndarray) -> tuple[Any, np.ndarray, Any]:
    """Term-by-class sums, their stored values (to change in place), and each value's term."""
    classes = y.max() + 1
    if classes <= FEW_CLASSES:
        totals = X.T @ (np.eye(classes)[y] * weights[:, None])
        return totals, totals, np.s_[:, None]
    members = sparse.csr_matrix((weights, (y, np.arange(len(y)))))
    totals = (members @ X).T.tocsr()
    return totals, totals.data, np.repeat(np.arange(X.shape[1]), np.diff(totals.indptr))


class MultinomialNB(_NaiveBayes):
    """Multinomial naive Bayes, as in scikit-learn."""

    citation = "McCallum and Nigam (1998)"

    class_weight: Literal["balanced"] | None = None

    def estimate(self, values: np.ndarray, terms: Any, sizes: np.ndarray) -> tuple[Any, Any]:
        vocabulary = self.excess_.shape[0]
        by_class = np.ones(vocabulary) @ self.excess_
        np.log1p(values / self.alpha, out=values)
        prior = np.zeros(len(sizes)) if self.class_weight else np.log(sizes / sizes.sum())
        return np.log(self.alpha / (by_class + self.alpha * vocabulary)), prior


class ComplementNB(_NaiveBayes):
    """Naive Bayes on each class's complement, which suits uneven classes; as in scikit-learn."""

    citation = "Rennie, Shih, Teevan and Karger (2003)"

    def estimate(self, values: np.ndarray, terms: Any, sizes: np.ndarray) -> tuple[Any, Any]:
        vocabulary = self.excess_.shape[0]
        by_class, by_term = np.ones(vocabulary) @ self.excess_, self.excess_ @ np.ones(len(sizes))
        # Each term's -log(total + alpha) is left out, since it is the same for every class.
        outside = np.maximum(by_term[terms] - values, 0)
        values[...] = np.log((by_term[terms] + self.alpha) / (outside + self.alpha))
        return np.log(by_class.sum() - by_class + self.alpha * vocabulary), np.zeros(len(sizes))


@tclf.hookimpl
def tclf_classifiers() -> dict[str, tclf.Classifier]:
    return {"multinomial-nb": MultinomialNB(), "complement-nb": ComplementNB()}
