"""Noticing that a model is being evaluated on its own training texts."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import xxhash

from tclf.base.arrays import Array

_BITS_PER_TEXT = 8
_MOST_BITS = 1 << 17
_SURE = 1e-4
"""The chance of taking new texts for training texts."""


@dataclass(frozen=True, eq=False)
class SeenTexts:
    """Tells whether many texts were trained on, but not whether any one was.

    Each text sets one bit, which about one new text in eight also finds set. Of a large corpus,
    only a sample chosen by hash is kept.
    """

    bits: Array
    one_in: int

    @classmethod
    def of(cls, texts: Iterable[str]) -> "SeenTexts":
        hashes = _distinct_hashes(texts)
        wanted = _BITS_PER_TEXT * max(len(hashes), 1)
        marks, one_in = np.zeros(min(wanted, _MOST_BITS), bool), math.ceil(wanted / _MOST_BITS)
        marks[_places(hashes, one_in, len(marks))] = True
        return cls(np.packbits(marks), one_in)

    def share(self, texts: Iterable[str]) -> float:
        """About what share of these texts were trained on, or 0 if it may be chance."""
        from scipy.special import bdtrc

        marks = np.unpackbits(self.bits)
        found = marks[_places(_distinct_hashes(texts), self.one_in, len(marks))]
        chance = marks.mean()
        if not found.any() or bdtrc(int(found.sum()) - 1, len(found), chance) > _SURE:
            return 0.0
        return float((found.mean() - chance) / (1 - chance))


def _distinct_hashes(texts: Iterable[str]) -> Array:
    encoded = (text.strip().encode(errors="replace") for text in texts)
    return np.unique(np.fromiter(map(xxhash.xxh3_64_intdigest, encoded), np.uint64))


def _places(hashes: Array, one_in: int, bits: int) -> Array:
    return hashes[hashes % one_in == 0] // one_in % bits
