"""Checks for classifiers, which are fitted and asked just as a comparison would do it."""

import warnings
from typing import Any

import numpy as np

from tclf.base.arrays import Array, Matrix
from tclf.base.component import clone
from tclf.base.errors import InputError
from tclf.base.labels import Labels
from tclf.features.specs import parameter_key
from tclf.features.stats import TermStats
from tclf.learning.learners import class_scores, fit_learner
from tclf.testing import corpora
from tclf.testing.corpora import Case, require_same, require_untouched
from tclf.testing.running import Check

# Repeated, so that there are enough documents for neighbours and for inner folds.
_AWKWARD = {
    "copes with two classes": Case(corpora.ONE_CLASS.documents * 6),
    "copes with empty documents and uneven classes": Case(corpora.UNEVEN.documents * 6),
    "copes with 40 classes": Case(corpora.MANY_CLASSES.documents * 3),
}
CASES = list(_AWKWARD.values())


def _features(case: Case) -> Matrix:
    return case.counts().astype(float)


def _fitted(classifier: Any, case: Case, features: Matrix) -> Any:
    classifier, labels = clone(classifier), Labels.of(case.labels())
    if key := parameter_key(classifier, "random_state"):
        classifier.set_params(**{key: 0})
    with warnings.catch_warnings(action="ignore"):
        return fit_learner(
            classifier, features, labels.values, lambda: TermStats.of(case.counts(), labels)
        )


def _scores(classifier: Any, case: Case) -> Array:
    scores = class_scores(_fitted(classifier, case, _features(case)), _features(case))
    if scores.shape != (wanted := (len(case.documents), len(set(case.labels())))):
        raise InputError(f"its scores have shape {scores.shape}, not document-by-class {wanted}")
    return scores


def _compare(first: Array, second: Array, case: Case, change: str) -> None:
    def name(row: int, column: int) -> str:
        return f"the score of {case.documents[row][1]!r} for class {column}"

    require_same(first, second, change, name, atol=1e-5)


def _inputs(classifier: Any, case: Case) -> None:
    features = _features(case)
    class_scores(_fitted(classifier, case, features), features)
    require_untouched(features, case)


def _repeatable(classifier: Any, case: Case) -> None:
    first, second = _scores(classifier, case), _scores(classifier, case)
    _compare(first, second, case, "on a second fit with the same random_state")


def _batch(classifier: Any, case: Case) -> None:
    fitted, rows = _fitted(classifier, case, _features(case)), range(corpora.SHOWN_DOCUMENTS)
    alone = np.vstack([class_scores(fitted, _features(case)[[row]]) for row in rows])
    together = class_scores(fitted, _features(case))[rows]
    _compare(together, alone, case, "with each document predicted by itself")


CHECKS = [
    *(Check(name, _scores, blocking=True, only=[case]) for name, case in _AWKWARD.items()),
    Check("leaves its inputs unchanged", _inputs, only=CASES[:2]),
    Check("gives the same result twice", _repeatable, blocking=True, only=CASES[:2]),
    Check("ignores the other documents of a batch", _batch, only=CASES[:2]),
]
