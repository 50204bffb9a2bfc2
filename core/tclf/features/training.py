"""The training rows, and everything about features that is learned from them alone."""

from collections.abc import Callable, Hashable
from copy import copy
from functools import cached_property
from typing import TypeVar

import numpy as np

from tclf.base.arrays import Array, Matrix
from tclf.base.clock import work_clock
from tclf.base.component import clone
from tclf.base.labels import Labels
from tclf.base.memo import Memo
from tclf.base.memory import require_memory
from tclf.features.matrices import canonical, document_frequencies, submatrix
from tclf.features.pooling import formula_values, pool
from tclf.features.representation import Representation
from tclf.features.scheme import Scheme
from tclf.features.selection import KEEP_ALL, Cut, SchemeSelector, Selector, Weighted, best_first
from tclf.features.stats import TermStats

CLASS_BLOCK_CELLS = 1 << 26
"""The most per-class weights that are held at once: 256 MB of them."""
T = TypeVar("T")


class TrainingSet:
    """All that a fit may see: the training rows, with only the terms and classes that they hold.

    A scheme may read `counts` (sparse, text by term), `labels` (0 and 1, text by class), `terms`
    (strings) and `stats`.
    """

    def __init__(
        self,
        counts: Matrix,
        labels: Labels,
        rows: Array | None = None,
        min_df: int = 1,
        threads: int = 1,
        terms_of: Callable[[Array], list[str]] | None = None,
    ) -> None:
        self.threads = threads
        """How many cores one fit on these rows may use."""
        rows = np.arange(counts.shape[0]) if rows is None else rows
        self.columns = np.flatnonzero(document_frequencies(counts, rows) >= min_df)
        """The number that each of our terms has among the given counts."""
        self.counts = submatrix(counts, rows, self.columns)
        taken = labels.take(rows)
        self.classes = np.flatnonzero(taken.sizes)
        """The number that each of our classes has among the given labels."""
        self.truth = taken.without_empty_classes()
        self.mean_length = float(self.counts.data.sum(dtype=float)) / len(rows)
        self._terms_of = terms_of
        self._memo = Memo()
        self._seconds: dict[Hashable, float] = {}

    @cached_property
    def labels(self) -> Array:
        needed = 8 * len(self.truth) * len(self.classes)
        require_memory(needed, "The table of labels", "Read training.sparse_labels instead.")
        return self.sparse_labels.toarray()

    @property
    def sparse_labels(self) -> Matrix:
        return self.truth.indicator.astype(float).tocsr()

    @cached_property
    def terms(self) -> list[str]:
        """A bare count matrix names no terms, so they are then x0, x1 and so on."""
        if self._terms_of is None:
            return [f"x{column}" for column in self.columns]
        return self._terms_of(self.columns)

    @property
    def stats(self) -> TermStats:
        return self._once("stats", lambda: TermStats.of(self.counts, self.truth))

    def restrict(self, counts: Matrix, rows: Array | None = None) -> Matrix:
        """Other documents' counts over the training vocabulary."""
        return submatrix(counts, rows, self.columns)

    def represent(self, scheme: Scheme, cut: Cut = KEEP_ALL) -> Representation:
        scheme.check_methods()
        return self.apply_formulas(scheme, cut)

    def apply_formulas(self, scheme: Scheme, cut: Cut = KEEP_ALL) -> Representation:
        """`represent`, for a scheme's own `fit`, to which a subclass is free to add."""
        kept = self.select(scheme, cut)
        if not len(self.columns):
            weights, rows = np.zeros(0), None
        elif scheme.pooling == "per-class":
            weights, rows = self._per_class(scheme)
        else:
            weights, rows = self._pooled_weights(scheme), None
        return Representation(scheme, weights, kept, self.mean_length, cut.normalise_first, rows)

    def seconds_to_represent(self, scheme: Scheme, cut: Cut) -> float:
        """What `represent` took, with the whole of each step that other setups could reuse."""
        steps: list[Hashable] = ["stats", scheme, ("per-class", scheme), ("learned", scheme)]
        steps.append(_ranking_key(scheme, cut.selector))
        return sum(self._seconds.get(step, 0.0) for step in steps)

    def select(self, scheme: Scheme, cut: Cut) -> Array:
        selector = cut.selector
        if selector is None or cut.keeps_all or not len(self.columns):
            return self._memo.get("all", lambda: np.arange(len(self.columns)))
        key = _ranking_key(scheme, selector)
        scores, order = self._memo.get(key, lambda: self.rank(selector, scheme))
        return self._memo.get((key, cut.features, cut.threshold), lambda: cut.kept(scores, order))

    def rank(self, selector: Selector, scheme: Scheme) -> tuple[Array, Array]:
        """Each term's score, and the terms from best to worst."""
        stats = self.stats
        weights = self._pooled_weights(scheme) if selector.uses_scheme else None
        began = work_clock()
        if isinstance(selector, SchemeSelector) and selector.scheme.learns:
            learner = selector.pooled_scheme()
            scores = self._pool_learned(learner, self._learn(learner), learner.pooling)
        elif weights is None:
            scores = selector.pooled_scores(stats)
        else:
            whole = Representation(scheme, weights, self.select(scheme, KEEP_ALL), self.mean_length)
            weighted = Weighted(
                stats,
                scheme,
                weights.copy(),
                self.truth.indicator,
                lambda: whole.transform(self.counts),
            )
            scores = selector.weighted_scores(weighted)
        scores = np.asarray(scores, float)
        if scores.shape != self.columns.shape or np.isnan(scores).any():
            raise ValueError("a selector must give one score for each term, and no NaN")
        order = best_first(scores, selector.ties)
        self._seconds[_ranking_key(scheme, selector)] = work_clock() - began
        return scores, order

    def _per_class(self, scheme: Scheme) -> tuple[Array, "Array | _ClassBlocks | None"]:
        stats = self.stats
        rows = _ClassBlocks(scheme, stats)
        if scheme.learns:
            first = self._pool_learned(scheme, self._learned(scheme), "per-class")
        else:
            first = self._timed(("per-class", scheme), lambda: rows.block(0))
        if first.ndim == 1:  # The scheme does not weigh classes separately.
            return first, None
        if len(first) < len(self.classes):
            return np.abs(self._pooled_weights(scheme)), rows
        magnitudes = np.abs(first)
        # Two classes with mirrored weights would only train the same classifier twice.
        mirrored = (
            len(first) == 2
            and not self.truth.multilabel
            and np.allclose(magnitudes[0], magnitudes[1], atol=0)
        )
        return magnitudes.max(0).astype(float), None if mirrored else first

    def _pooled_weights(self, scheme: Scheme) -> Array:
        stats = self.stats
        pooling = "max" if scheme.pooling == "per-class" else scheme.pooling
        if scheme.learns:
            return self._pool_learned(scheme, self._learned(scheme), pooling)
        return self._once(
            scheme, lambda: clone(scheme).set_params(pooling=pooling).global_weights(stats)
        )

    def _learned(self, scheme: Scheme) -> Array:
        return self._once(("learned", scheme), lambda: self._learn(scheme))

    def _learn(self, scheme: Scheme) -> Array:
        """The scheme gets its own copies: merely summing a SciPy matrix may sort it in place."""
        stats, lent = scheme.sided(self.stats)[:], copy(self)
        lent.counts = canonical(self.counts)
        lent.counts.data = lent.counts.data.astype(float)
        for cached in ("labels", "terms"):
            vars(lent).pop(cached, None)
        lent._memo, lent._seconds = Memo(), {}
        lent._memo.get("stats", lambda: stats)
        return formula_values(lambda _: clone(scheme).learn_weights(lent), stats)

    def _pool_learned(self, scheme: Scheme, values: Array, pooling: str) -> Array:
        return pool(values, scheme.sided(self.stats).positive, pooling, scheme.two_sided)

    def _once(self, step: Hashable, make: Callable[[], T]) -> T:
        return self._memo.get(step, lambda: self._timed(step, make))

    def _timed(self, step: Hashable, make: Callable[[], T]) -> T:
        began = work_clock()
        value = make()
        self._seconds[step] = work_clock() - began
        return value


def _ranking_key(scheme: Scheme, selector: Selector | None) -> Hashable:
    """Schemes share a ranking, unless the selector looks at their weights."""
    return selector, scheme if selector is not None and selector.uses_scheme else None


class _ClassBlocks:
    """Per-class weights that are worked out a block of classes at a time, to bound memory."""

    def __init__(self, scheme: Scheme, stats: TermStats) -> None:
        self._scheme, self._stats, self._latest = scheme, stats, Memo(size=1)
        self._size = max(CLASS_BLOCK_CELLS // stats.n_terms, 1)

    def block(self, number: int) -> Array:
        classes = slice(number * self._size, (number + 1) * self._size)
        return self._latest.get(number, lambda: self._scheme.global_weights(self._stats, classes))

    def __len__(self) -> int:
        return self._stats.n_classes

    def __getitem__(self, number: int) -> Array:
        return self.block(number // self._size)[number % self._size]
