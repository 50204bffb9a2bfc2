"""Checks for schemes and selectors, both of which learn a value for each term."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from tclf.base.arrays import Array
from tclf.base.component import clone
from tclf.base.errors import InputError, Unsuitable
from tclf.base.labels import Labels
from tclf.features.pooling import formula_values, is_termwise
from tclf.features.scheme import SCHEME_FORMULAS, check_spelling
from tclf.features.selection import SchemeSelector, Selector
from tclf.features.training import TrainingSet
from tclf.features.weighting import Weighting
from tclf.testing import corpora
from tclf.testing.corpora import Case, require_same, require_untouched
from tclf.testing.running import Check

_AWKWARD = {
    "is finite for a term in one class only": corpora.ONE_CLASS,
    "is finite for a term in every document": corpora.EVERY_DOCUMENT,
    "copes with an empty document and a class of one": corpora.UNEVEN,
    "copes with 40 classes": corpora.MANY_CLASSES,
    "copes with several labels on a document": corpora.MULTI_LABEL,
}
CASES = [*_AWKWARD.values(), corpora.LARGE]
_BLOCKS = 20
_SEEDS = {"seed", "random_state"}
_SMALL = [corpora.ONE_CLASS, corpora.UNEVEN]


def _fitted(scheme: Weighting, case: Case, counts: Any = None) -> Weighting:
    counts = case.counts() if counts is None else counts
    return clone(scheme).set_params(positive=None).fit(counts, case.labels())


def _training(case: Case) -> TrainingSet:
    return TrainingSet(case.counts(), Labels.of(case.labels()))


def _dense(matrix: Any) -> Array:
    return matrix.toarray() if sparse.issparse(matrix) else np.asarray(matrix)


def _values(component: Any, trained_on: Case, case: Case | None = None) -> Array:
    """A selector's scores, or a scheme's weights for the documents of `case`."""
    if isinstance(component, Selector):
        selector = clone(component)
        if isinstance(selector, SchemeSelector):
            selector.scheme.positive = None
        scores, _ = _training(trained_on).rank(selector, Weighting())
        return scores
    weights = _dense(_fitted(component, trained_on).transform((case or trained_on).counts()))
    if not np.isfinite(weights).all():
        raise InputError("transform gave NaN or infinity")
    # Per-class pooling gives a block of columns to each class, in the classes' order.
    return np.sort(weights.reshape(len(weights), -1, len(trained_on.terms)), axis=1)


def _compare(first: Array, second: Array, case: Case, change: str) -> None:
    def name(*position: int) -> str:
        term = case.terms[position[-1] % len(case.terms)]
        if len(position) == 1:
            return f"the score of {term!r}"
        return f"the weight of {term!r} in {case.documents[position[0]][1]!r}"

    require_same(first, second, change, name)


def _unmoved(component: Any, case: Case, variant: Case, change: str) -> None:
    _compare(_values(component, case), _values(component, variant, case), case, change)


def _spelling(component: Any, case: Case) -> None:
    if isinstance(component, Selector):
        check_spelling(component, Selector, ["term_scores", "weighted_scores"])
    else:
        check_spelling(component, Weighting, SCHEME_FORMULAS)


def _inputs(component: Any, case: Case) -> None:
    counts = case.counts()
    try:
        if isinstance(component, Selector):
            _values(component, case)
        else:
            _fitted(component, case, counts).transform(counts)
    except Exception as error:
        # Any other error belongs to a later check.
        if "read-only" in str(error):
            raise InputError(
                "it writes to the statistics, which are shared; work on a copy"
            ) from error
    require_untouched(counts, case)


def _repeatable(component: Any, case: Case) -> None:
    _unmoved(component, case, case, "on a second fit")


def _names(component: Any, case: Case) -> None:
    names = sorted(set(case.labels()), reverse=True)
    renamed = case.relabelled([f"c{names.index(label)}" for label in case.labels()])
    _unmoved(component, case, renamed, "with the classes renamed")


def _order(component: Any, case: Case) -> None:
    if getattr(component, "learns", False) and _SEEDS & component.get_params().keys():
        raise Unsuitable("it learns from seeded draws, which fall on other documents in reverse")
    backwards = replace(case, documents=case.documents[::-1])
    _unmoved(component, case, backwards, "with the documents, and so the classes, in reverse")


def _supervision(scheme: Weighting, case: Case) -> None:
    if not scheme.supervised:
        dealt = case.relabelled([f"c{row % 2}" for row in range(len(case.documents))])
        _unmoved(scheme, case, dealt, "it has supervised = False, but with other labels")


def _sparse(scheme: Weighting, case: Case) -> None:
    output = _fitted(scheme, case).transform(case.counts())
    if not sparse.issparse(output):
        raise InputError(f"transform gave a dense {type(output).__name__}, not a sparse matrix")
    if _dense(output)[:, : len(case.terms)][case.counts().toarray() == 0].any():
        raise InputError("it gave weight to a term that the document lacks, which fills the matrix")


def _batch(scheme: Weighting, case: Case) -> None:
    fitted, counts = _fitted(scheme, case), case.counts()
    alone = [_dense(fitted.transform(counts[[row]])) for row in range(counts.shape[0])]
    together = _dense(fitted.transform(counts))
    _compare(together, np.vstack(alone), case, "with each document transformed by itself")


def _termwise(component: Any, case: Case) -> None:
    """A sum, a maximum or a rank over terms shows when the terms are given apart."""
    owner = component.scheme if isinstance(component, SchemeSelector) else component
    if not is_termwise(owner):
        return
    formula = owner.term_scores if isinstance(owner, Selector) else owner.term_weights
    stats = _training(case).stats
    size = max(len(case.terms) // _BLOCKS, 1)
    blocks = [
        formula_values(formula, stats[at : at + size]) for at in range(0, len(case.terms), size)
    ]
    require_same(
        formula_values(formula, stats),
        np.concatenate(blocks, axis=-1),
        "it has termwise = True, but with the terms given in blocks",
        lambda *position: f"the value of {case.terms[position[-1]]!r}",
    )


def _engine(scheme: Weighting, case: Case) -> None:
    scheme.check_methods()


SELECTOR_CHECKS = [
    Check("spells its methods right", _spelling, only=CASES[:1]),
    Check("leaves its inputs unchanged", _inputs, blocking=True, only=list(_AWKWARD.values())),
    *(Check(name, _values, blocking=True, only=[case]) for name, case in _AWKWARD.items()),
    Check("gives the same result twice", _repeatable, blocking=True, only=_SMALL),
    Check("ignores the names of classes", _names, only=_SMALL),
    Check(
        "ignores the order of documents and classes", _order, only=[*_SMALL, corpora.MULTI_LABEL]
    ),
    Check("treats terms separately if it says it does", _termwise, only=[*_SMALL, corpora.LARGE]),
]
SCHEME_CHECKS = [
    *SELECTOR_CHECKS,
    Check("ignores labels if it says it is unsupervised", _supervision, only=_SMALL),
    Check("keeps the matrix sparse", _sparse, only=_SMALL),
    Check("ignores the other documents of a batch", _batch, only=_SMALL),
    Check("leaves fit and transform to tclf", _engine, only=CASES[:1]),
]
