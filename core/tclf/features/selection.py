"""Scoring terms, and keeping the best."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from tclf.base.arrays import Array, Matrix
from tclf.base.component import Component, clone
from tclf.base.errors import InputError
from tclf.base.labels import positive_number
from tclf.features.pooling import is_termwise, pooled
from tclf.features.scheme import Scheme
from tclf.features.stats import TermStats

USUAL_SELECTORS = {"features": "chi2", "threshold": "weight-threshold"}
"""For each kind of cut, the selector that is used where none is named."""


@dataclass(frozen=True, eq=False)
class Weighted:
    """The training documents under one scheme, before any term is dropped."""

    stats: TermStats
    scheme: Scheme
    weights: Array
    """The scheme's global weight for each term; under `per-class` pooling, the largest."""
    membership: Matrix
    """The boolean document-by-class matrix."""
    _matrix: Callable[[], Matrix]

    @property
    def matrix(self) -> Matrix:
        """The weighted, normalised document-by-term matrix."""
        return self._matrix()


class Selector(Component):
    """Scores terms; tclf keeps the highest. Override one of the two methods."""

    pooling: Literal["max", "mean"] = "max"

    _kind: ClassVar[str] = "selectors"
    two_sided: ClassVar[bool] = False
    """Whether a score's sign only names the class's side, so that magnitudes are pooled."""
    termwise: ClassVar[bool] = False
    """Whether `term_scores` treats each term separately, and so may be given a block of them."""
    ties: ClassVar[Literal["first", "last"]] = "first"
    """Which of equally scored terms is kept, in alphabetical order."""

    def term_scores(self, stats: TermStats) -> Array:
        """Scores from the statistics alone: class-by-term, or one for each term."""
        raise NotImplementedError("a selector overrides term_scores or weighted_scores")

    def weighted_scores(self, weighted: Weighted) -> Array:
        """One score for each term, from the scheme's weights or the weighted matrix."""
        raise NotImplementedError("a selector overrides term_scores or weighted_scores")

    @property
    def uses_scheme(self) -> bool:
        return type(self).weighted_scores is not Selector.weighted_scores

    def pooled_scores(self, stats: TermStats) -> Array:
        return pooled(
            self.term_scores, stats, self.pooling, self.two_sided, termwise=is_termwise(self)
        )


class SchemeSelector(Selector):
    """A selector that scores terms by a scheme's global weights, so a formula is written once."""

    scheme: Any = None

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Without those of the scheme's that have no bearing on the scores."""
        idle = {"scheme__local", "scheme__norm", "scheme__pooling"}
        return {key: value for key, value in super().get_params(deep).items() if key not in idle}

    def check_params(self) -> None:
        super().check_params()
        if not isinstance(self.scheme, Scheme):
            raise InputError(f"scheme must be a tclf.Weighting, not {self.scheme!r}.")

    def pooled_scheme(self) -> Scheme:
        self.scheme.check_methods()
        return clone(self.scheme).set_params(pooling=self.pooling)

    def pooled_scores(self, stats: TermStats) -> Array:
        return self.pooled_scheme().global_weights(stats)


def check_positive(component: Any, classes: Sequence[Any]) -> None:
    """A positive class must be a class, whether or not the formula goes on to use it."""
    scheme = component.scheme if isinstance(component, SchemeSelector) else component
    if isinstance(scheme, Scheme) and scheme.positive is not None:
        positive_number(classes, scheme.positive)


class Cut(NamedTuple):
    """Which terms are kept: the selector's best `features` that reach `threshold`."""

    selector: Selector | None = None
    features: int | None = None
    threshold: float | None = None
    normalise_first: bool = False
    """Whether a row's norm is taken before terms are dropped."""

    @property
    def keeps_all(self) -> bool:
        return self.features is None and self.threshold is None

    def kept(self, scores: Array, order: Array) -> Array:
        """The columns that pass, from the selector's scores and their `best_first` order."""
        best = order[: self.features]
        if self.threshold is not None:
            best = best[scores[best] >= self.threshold]
        is_kept = np.zeros(len(scores), bool)
        is_kept[best] = True
        return np.flatnonzero(is_kept)


KEEP_ALL = Cut()


def best_first(scores: Array, ties: str) -> Array:
    """Columns are in alphabetical order, so ties break by term."""
    if ties == "last":
        return np.argsort(scores, kind="stable")[::-1]
    return np.argsort(-scores, kind="stable")
