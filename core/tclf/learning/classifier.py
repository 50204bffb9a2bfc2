"""The base class of classifiers that are written for tclf."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, Self

import numpy as np

from tclf.base.arrays import Array, Matrix
from tclf.base.component import Component
from tclf.base.labels import Labels
from tclf.features.matrices import canonical
from tclf.features.stats import TermStats


def class_numbers(y: Any, rows: int) -> Array:
    """`y` as int32, checked, since the kernels index by it."""
    given = np.asarray(y)
    numbers = given.astype(np.int32)
    if given.shape != (rows,) or (numbers != given).any() or numbers.min() < 0:
        raise ValueError(f"y must have a class number from 0 up for each of the {rows} rows")
    return numbers


class Classifier(Component):
    """Override `learn` and `class_scores`; the rest of scikit-learn's interface follows.

    Any scikit-learn classifier works without this class. It is for those that should not import
    scikit-learn, that need the term statistics, or that can serve several settings from one fit.
    """

    tuning: ClassVar[dict[str, tuple[Any, ...]]] = {}
    """The values that `--tune` tries for each parameter."""
    non_negative: ClassVar[bool] = False
    """Whether signed weights are beyond it."""
    uses_stats: ClassVar[bool] = False
    """Whether `learn` wants the statistics of the terms that are its columns."""
    threaded: ClassVar[bool] = False
    """Whether it releases the GIL and changes nothing shared, so that threads can run it."""

    def learn(self, X: Matrix, y: Array, stats: TermStats | None = None) -> None:
        """Fit to CSR features and class numbers from 0. Keep state in attributes ending in `_`.

        To say that the fit fell short, as when it did not converge, set `note_`.
        """
        raise NotImplementedError

    def class_scores(self, X: Matrix) -> Array:
        """Document-by-class scores. The highest wins, and the first of equals."""
        raise NotImplementedError

    def linear_form(self) -> tuple[Array, Array] | None:
        """Class-by-feature weights and intercepts that give the scores, if there are such."""
        return None

    def shares_fit(self, other: Any) -> bool:
        """Whether this one's fit would serve `other` too, as with k-NN for another k."""
        return False

    def scores_for(self, X: Matrix, variants: Sequence[Self]) -> Iterable[Array]:
        """`class_scores` for each of the unfitted `variants` that share this one's fit."""
        raise NotImplementedError

    def fit(self, X: Any, y: Any) -> Self:
        from sklearn.utils.multiclass import check_classification_targets
        from sklearn.utils.validation import check_non_negative, validate_data

        self.check_params()
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=float)
        check_classification_targets(y)
        if self.non_negative:
            check_non_negative(X, type(self).__name__)
        self.classes_, numbers = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("The labels have only one class; a classifier needs two.")
        X, labels = canonical(X), Labels(tuple(self.classes_), numbers.astype(np.int32))
        self.learn(X, labels.values, TermStats.of(abs(X), labels) if self.uses_stats else None)
        return self

    def decision_function(self, X: Any) -> Array:
        scores = self._checked_scores(X)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def predict(self, X: Any) -> Array:
        best = self._checked_scores(X).argmax(1)
        return self.classes_[best]

    def score(self, X: Any, y: Any) -> float:
        return float(np.mean(self.predict(X) == np.ravel(y)))

    def _checked_scores(self, X: Any) -> Array:
        from sklearn.utils.validation import check_is_fitted, validate_data

        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", dtype=float, reset=False)
        return self.class_scores(canonical(X))

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        tags.target_tags.required = tags.input_tags.sparse = True
        tags.input_tags.positive_only = tags.classifier_tags.poor_score = self.non_negative
        return tags
