"""Learning how much say an encoder gets beside the words, and on which texts it is asked."""

from dataclasses import dataclass, replace

import numpy as np

from tclf.base.arrays import Array
from tclf.base.labels import Labels
from tclf.runtime.judging import Decision
from tclf.runtime.meaning import certainty
from tclf.workflows.blending import Blend

MOST_MISSED = 0.001
"""The share of held-out texts whose answer the encoder would change, but which it is not shown."""
LEAST_ASKED = 0.05
"""Few held-out texts may not show where the words go wrong, so this share is always encoded."""


@dataclass(frozen=True, eq=False)
class Cascade:
    """`words` is text-by-class and `heads` head-by-text-by-class, with -inf for a missing class."""

    words_share: float
    head_shares: Array
    says: Array
    """The words' part of the whole say, and each head's."""
    bias: Array
    decision: Decision
    cut: float = np.inf

    @classmethod
    def learn(cls, words: Array, heads: Array, labels: Labels, metric: str | None) -> "Cascade":
        scores = np.concatenate([words[None], heads], dtype=np.float32)
        blend, weights = Blend.learn(scores, labels, metric), np.zeros(len(scores))
        weights[blend.members] = blend.weights
        words_share, *head_shares = weights / blend.spreads
        says = weights / weights.sum()
        whole = cls(float(words_share), np.array(head_shares), says, blend.bias, blend.decision)
        differs = blend.decision(words) != blend.decision(whole(words, heads))
        changed = differs.reshape(len(words), -1).any(1)
        return replace(whole, cut=_cut(certainty(words, blend.decision), changed))

    def __call__(self, words: Array, heads: Array) -> Array:
        known = np.isfinite(words)
        blended = self.words_share * np.where(known, words, 0) + self.bias
        blended += np.tensordot(self.head_shares, np.where(known, heads, 0), 1)
        return np.where(known & self.asks(words)[:, None], blended, words)

    def asks(self, words: Array) -> Array:
        return np.asarray(certainty(words, self.decision) <= self.cut)


def _cut(certainties: Array, changed: Array) -> float:
    surest_first = np.sort(certainties[changed])[::-1]
    needed = surest_first[int(MOST_MISSED * len(changed)) :].max(initial=0)
    # Where a fold knew one class alone, the certainty is infinite.
    finite = certainties[np.isfinite(certainties)]
    return float(max(needed, np.quantile(finite, LEAST_ASKED) if len(finite) else 0))
