"""What a model records of its data and its training. No score depends on any of it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import xxhash

from tclf.base.arrays import Array

_BITS_PER_TEXT = 8
_MOST_BITS = 1 << 17
_SURE = 1e-4
"""The chance of taking new texts for training texts."""


@dataclass(frozen=True)
class DataForm:
    """How the training data was laid out, which is the default for later input and output."""

    columns: dict[str, Any] = field(default_factory=dict)
    """Those of `text`, `label` and `label_separator` that a file had, as `read` takes them."""
    label_columns: list[Any] | None = None
    """If `y` was a table of 0 and 1, its columns."""
    label_lists: bool = False
    """Whether `y` held a list of labels for each text."""


@dataclass(frozen=True)
class Estimate:
    """Scores on held-out training texts, from 0 to 1."""

    metrics: dict[str, float]
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict)
    """At 95%."""
    texts: int | None = None


@dataclass(frozen=True)
class Promise:
    """What the model's `min_probability` was chosen for, and the share of texts it answers."""

    precision: float
    coverage: float


@dataclass(frozen=True)
class Shrinking:
    """What rounding the weights and dropping terms did, as measured on held-out texts."""

    terms_before: int
    bytes_before: int
    texts: int
    agreement: float
    """The share of those texts whose answer stayed the same."""
    metric: str
    change: float
    """In that metric, which runs from 0 to 1."""
    max_size: float | None = None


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
        found, chance = (
            marks[_places(_distinct_hashes(texts), self.one_in, len(marks))],
            marks.mean(),
        )
        if not found.any() or bdtrc(int(found.sum()) - 1, len(found), chance) > _SURE:
            return 0.0
        return float((found.mean() - chance) / (1 - chance))


@dataclass(frozen=True)
class About:
    """A version-1 file holds only `texts`, `members`, `settings`, `candidates` and `estimate`."""

    version: str | None = None
    """Of the tclf that trained the model."""
    texts: int = 0
    taught: int = 0
    """Unlabelled texts that it also learned from, as a teacher labelled them."""
    fingerprint: str | None = None
    """Of the training texts and their labels."""
    members: tuple[str, ...] = ()
    settings: dict[str, Any] = field(default_factory=dict)
    """Those that were not left at their defaults."""
    candidates: int | None = None
    estimate: Estimate | None = None
    promise: Promise | None = None
    shrinking: Shrinking | None = None
    seen: SeenTexts | None = None


def _distinct_hashes(texts: Iterable[str]) -> Array:
    encoded = (text.strip().encode(errors="replace") for text in texts)
    return np.unique(np.fromiter(map(xxhash.xxh3_64_intdigest, encoded), np.uint64))


def _places(hashes: Array, one_in: int, bits: int) -> Array:
    return hashes[hashes % one_in == 0] // one_in % bits
