"""One way to fit and ask any classifier, whether tclf's or scikit-learn's."""

from collections.abc import Callable, Sequence
from inspect import signature
from typing import Any

import numpy as np

from tclf.base.arrays import Array, Matrix
from tclf.base.component import clone
from tclf.base.errors import Unsuitable
from tclf.base.memory import require_memory
from tclf.features.matrices import for_kernels
from tclf.features.stats import TermStats
from tclf.learning.classifier import Classifier, class_numbers


class Always(Classifier):
    def class_scores(self, X: Matrix) -> Array:
        return np.tile([0.0, 1.0], (X.shape[0], 1))

    def scores_for(self, X: Matrix, variants: Sequence[Any]) -> list[Array]:
        return [self.class_scores(X)] * len(variants)


def fit_learner(
    prototype: Any,
    X: Matrix,
    y: Array,
    stats: Callable[[], TermStats],
    sample_weight: Array | None = None,
) -> Any:
    """A fitted clone. `y` has every class number from 0 up."""
    X = for_kernels(X)
    y = class_numbers(y, X.shape[0])
    if y.all() and y.max() > 1:
        raise ValueError("y must have every class number from 0 up")
    if y.all():  # A label that every training document has.
        return Always()
    learner = clone(prototype)
    native = isinstance(learner, Classifier)
    non_negative = learner.non_negative if native else _accepts(learner).positive_only
    if non_negative and X.nnz and X.data.min() < 0:
        raise Unsuitable("the scheme gives negative weights, which this classifier cannot use")
    weighted = _weights_for(learner, sample_weight)
    if native:
        # Classifiers share one matrix, and only a threaded one vouches not to change it.
        X = X if learner.threaded else X.copy()
        learner.learn(X, y, stats() if learner.uses_stats else None, **weighted)
        return learner
    learner = _fit_estimator(learner, X, y, weighted)
    limit, iterations = getattr(learner, "max_iter", None), getattr(learner, "n_iter_", None)
    if isinstance(limit, int) and iterations is not None and 0 < limit <= np.max(iterations):
        learner.note_ = f"the classifier stopped at max_iter={limit} without converging"
    return learner


def class_scores(learner: Any, X: Matrix) -> Array:
    """Document-by-class scores whose highest is the classifier's own prediction."""
    X = for_kernels(X)
    if isinstance(learner, Classifier):
        return _checked(np.asarray(learner.class_scores(X)))
    return class_scores_of_estimator(learner, _acceptable(learner, X))


def class_scores_of_estimator(estimator: Any, X: Any) -> Array:
    """`class_scores` for a scikit-learn classifier, of input in the form that it takes."""
    predicted = np.asarray(estimator.predict(X), int)
    scores = _estimator_scores(estimator, X, (len(predicted), len(estimator.classes_)))
    # Votes and separately calibrated probabilities can disagree with `predict`.
    overruled = np.flatnonzero(scores.argmax(1) != predicted)
    scores[overruled, predicted[overruled]] = np.nextafter(scores[overruled].max(1), np.inf)
    return _checked(scores)


def _checked(scores: Array) -> Array:
    if np.isnan(scores).any():
        raise ValueError("the classifier gave NaN scores")
    return scores


def class_scores_for(learner: Any, X: Matrix, variants: list[Any]) -> list[Array]:
    """`class_scores` for each of the classifiers that share the learner's fit."""
    return (
        list(learner.scores_for(X, variants)) if len(variants) > 1 else [class_scores(learner, X)]
    )


def _estimator_scores(learner: Any, X: Any, shape: tuple[int, int]) -> Array:
    if hasattr(learner, "decision_function"):
        scores = np.array(learner.decision_function(X), float)
        if scores.ndim == 1:
            return np.stack([-scores / 2, scores / 2], 1)
        if scores.shape == shape:
            return scores
    if hasattr(learner, "predict_proba"):
        return np.log(np.maximum(learner.predict_proba(X), 1e-6), dtype=float)
    return np.zeros(shape)


def _accepts(learner: Any) -> Any:
    from sklearn.utils import InputTags, get_tags

    tagged = hasattr(learner, "__sklearn_tags__")
    return get_tags(learner).input_tags if tagged else InputTags(sparse=True)


def _weights_for(learner: Any, weights: Array | None) -> dict[str, Array]:
    if weights is None:
        return {}
    fit = learner.learn if isinstance(learner, Classifier) else learner.fit
    if "sample_weight" not in signature(fit).parameters:
        raise Unsuitable(f"{type(learner).__name__} takes no sample_weight")
    return {"sample_weight": weights.copy()}


def _fit_estimator(estimator: Any, X: Matrix, y: Array, weighted: dict[str, Array]) -> Any:
    """On sparse input, unless it says otherwise by its tags or as scikit-learn's checks do."""
    if not _accepts(estimator).sparse and not _states_its_tags(estimator):
        trial = clone(estimator)
        try:
            trial.fit(X.sorted_indices(), y.copy(), **weighted)
        except TypeError as error:
            if "dense data is required" not in str(error):
                raise
        else:
            trial.sparse_input_ = True
            return trial
    estimator.fit(_acceptable(estimator, X), y.copy(), **weighted)
    return estimator


def _states_its_tags(estimator: Any) -> bool:
    """Whether its tags are meant, and are not merely those that BaseEstimator gives to any."""
    for kind in type(estimator).__mro__:
        if kind.__module__.startswith(("sklearn.base", "sklearn.utils")):
            continue
        if kind.__module__.startswith("sklearn.") or "__sklearn_tags__" in vars(kind):
            return True
    return False


def _acceptable(learner: Any, X: Matrix) -> Any:
    if _accepts(learner).sparse or getattr(learner, "sparse_input_", False):
        return X.sorted_indices()
    job = f"{type(learner).__name__}, which takes only dense input,"
    require_memory(4 * 8 * X.shape[0] * X.shape[1], job, "Keep fewer terms with --features.")
    return X.toarray()
