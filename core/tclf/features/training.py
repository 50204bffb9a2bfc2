"""The training rows, and everything about features that is learned from them alone."""

from dataclasses import dataclass

import numpy as np

from tclf.base.arrays import Array, Matrix
from tclf.base.component import clone
from tclf.base.labels import Labels
from tclf.base.memo import Memo
from tclf.features.matrices import document_frequencies, submatrix
from tclf.features.representation import Representation
from tclf.features.selection import Ranking, Selector, Weighted
from tclf.features.stats import TermStats
from tclf.features.weighting import Weighting

CLASS_BLOCK_CELLS = 1 << 26
"""The most per-class weights that are held at once: 256 MB of them."""


@dataclass(frozen=True)
class Recipe:
    """How to get from counts to features."""

    scheme: Weighting
    selector: Selector | None = None
    features: int | None = None
    threshold: float | None = None
    normalise_first: bool = False


class Training:
    """Some rows of a count matrix, cut down to the terms and classes that those rows hold."""

    def __init__(
        self,
        counts: Matrix,
        labels: Labels,
        rows: Array | None = None,
        min_df: int = 1,
        threads: int = 1,
    ) -> None:
        self.threads = threads
        """How many cores one fit on these rows may use."""
        rows = np.arange(counts.shape[0]) if rows is None else rows
        self.vocabulary = np.flatnonzero(document_frequencies(counts, rows) >= min_df)
        self.counts = submatrix(counts, rows, self.vocabulary)
        taken = labels.take(rows)
        self.classes = np.flatnonzero(taken.sizes)
        """The number that each of `self.labels.names` has among the given labels."""
        self.labels = taken.renumbered([labels.names[number] for number in self.classes])
        self.mean_length = float(self.counts.data.sum(dtype=float)) / len(rows)
        self._memo = Memo()

    @property
    def stats(self) -> TermStats:
        return self._memo.get("stats", lambda: TermStats.of(self.counts, self.labels))

    def restrict(self, counts: Matrix, rows: Array | None = None) -> Matrix:
        """Other documents' counts over the training vocabulary."""
        return submatrix(counts, rows, self.vocabulary)

    def represent(self, recipe: Recipe) -> Representation:
        scheme, kept = recipe.scheme, self.select(recipe)
        if not len(self.vocabulary):
            weights, rows = np.zeros(0), None
        elif scheme.pooling == "per-class":
            weights, rows = self._per_class(scheme)
        else:
            weights, rows = self._pooled_weights(scheme), None
        return Representation(scheme, weights, kept, self.mean_length, recipe.normalise_first, rows)

    def select(self, recipe: Recipe) -> Array:
        scheme, selector = recipe.scheme, recipe.selector
        uncut = recipe.features is None and recipe.threshold is None
        if selector is None or uncut or not len(self.vocabulary):
            return self._memo.get("all", lambda: np.arange(len(self.vocabulary)))
        key = selector, scheme if selector.uses_scheme else None
        ranking = self._memo.get(key, lambda: self.rank(selector, scheme))
        cut = recipe.features, recipe.threshold
        return self._memo.get((key, cut), lambda: ranking.cut(*cut))

    def _per_class(self, scheme: Weighting) -> tuple[Array, "Array | _ClassBlocks | None"]:
        rows = _ClassBlocks(scheme, self.stats)
        first = rows.block(0)
        if first.ndim == 1:  # The scheme does not weigh classes separately.
            return first, None
        if len(first) < len(self.classes):
            return np.abs(self._pooled_weights(scheme)), rows
        magnitudes = np.abs(first)
        # Two classes with mirrored weights would only train the same classifier twice.
        mirrored = (
            len(first) == 2
            and not self.labels.multilabel
            and np.allclose(magnitudes[0], magnitudes[1], atol=0)
        )
        return magnitudes.max(0).astype(float), None if mirrored else first

    def _pooled_weights(self, scheme: Weighting) -> Array:
        pooling = "max" if scheme.pooling == "per-class" else scheme.pooling
        return self._memo.get(
            scheme, lambda: clone(scheme).set_params(pooling=pooling).global_weights(self.stats)
        )

    def rank(self, selector: Selector, scheme: Weighting) -> Ranking:
        if selector.uses_scheme:
            weights = self._pooled_weights(scheme)
            whole = Representation(scheme, weights, self.select(Recipe(scheme)), self.mean_length)
            weighted = Weighted(
                self.stats,
                scheme,
                weights.copy(),
                self.labels.indicator,
                lambda: whole.transform(self.counts),
            )
            scores = selector.weighted_scores(weighted)
        else:
            scores = selector.pooled_scores(self.stats)
        return Ranking.of(scores, selector.ties, len(self.vocabulary))


class _ClassBlocks:
    """Per-class weights that are worked out a block of classes at a time, to bound memory."""

    def __init__(self, scheme: Weighting, stats: TermStats) -> None:
        self._scheme, self._stats, self._latest = scheme, stats, Memo(size=1)
        self._size = max(CLASS_BLOCK_CELLS // stats.n_terms, 1)

    def block(self, number: int) -> Array:
        classes = slice(number * self._size, (number + 1) * self._size)
        return self._latest.get(number, lambda: self._scheme.global_weights(self._stats, classes))

    def __len__(self) -> int:
        return self._stats.n_classes

    def __getitem__(self, number: int) -> Array:
        return self.block(number // self._size)[number % self._size]
