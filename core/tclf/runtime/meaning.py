"""A model's second stage: an encoder's say on the texts of which the words are unsure."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..base.errors import InputError
from .explaining import Example, Explanation
from .judging import Decision, Judgement, gaps

RADIUS = 256
"""The root-mean-square length of the training texts' points."""
SHARPNESS = 1.5
"""Two typical points at an angle have the similarity exp(SHARPNESS * (cos - 1))."""
EXAMPLES_SHOWN = 3
PROBE = "My order has not arrived, and I would like my money back."
"""A model keeps its vectors, by which it notices that the encoder has changed."""
_PROBE_DRIFT = 0.2
"""Of a vector's length. An 8-bit model's vectors differ somewhat from one processor to another."""
_FARTHEST = np.iinfo(np.int16).max
_TEXTS_AT_ONCE = 256
_TEXTS_FOR_A_THREAD = 8


@dataclass(frozen=True, eq=False)
class Head:
    """Class scores from one facet of a text's vectors: its similarity to each anchor, weighted."""

    facet: int
    centre: np.ndarray
    scale: float
    anchors: np.ndarray
    """The points of training texts, or of the classes' names."""
    weights: np.ndarray
    """Anchor-by-class. A model holds them as float16."""

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        """From text-by-facet-by-dimension vectors."""
        parts = []
        for start in range(0, max(len(vectors), 1), _TEXTS_AT_ONCE):
            points = self.points(vectors[start : start + _TEXTS_AT_ONCE])
            parts.append(self.similarities(points) @ self._exact_weights)
        # The last digits of a matrix product depend on the size of the batch, so they are dropped.
        return np.concatenate(parts).astype(np.float32)

    def points(self, vectors: np.ndarray) -> np.ndarray:
        """Whole numbers, whose products are exact in any order, and so in any batch."""
        centred = (vectors[:, self.facet] - self.centre) * np.float32(self.scale)
        return np.asarray(np.rint(centred).clip(-_FARTHEST, _FARTHEST), np.float32)

    def similarities(self, points: np.ndarray) -> np.ndarray:
        """Point-by-anchor: exp(-SHARPNESS * distance² / (2 * RADIUS²))."""
        anchors, half_squares = self._anchors
        closeness = points @ anchors.T
        closeness -= half_squares
        closeness -= _half_squares(points)[:, None]
        closeness *= np.float32(SHARPNESS / RADIUS**2)
        return np.exp(np.minimum(closeness, 0, out=closeness), out=closeness)

    @cached_property
    def _anchors(self) -> tuple[np.ndarray, np.ndarray]:
        anchors = self.anchors.astype(np.float32)
        return anchors, _half_squares(anchors)

    @cached_property
    def _exact_weights(self) -> np.ndarray:
        return self.weights.astype(np.float64)


@dataclass(frozen=True, eq=False)
class Meaning:
    """An unsure text's scores become `words_share` of the words', plus `bias` and every head's."""

    name: str
    encoder: Any
    """It has `facets(texts)`, and `threaded` if threads may share it."""
    heads: list[Head]
    words_share: float
    bias: np.ndarray
    cut: float
    """A text is unsure if its `certainty` is no more than this, or it has no known word."""
    probe: np.ndarray
    """The vectors of `PROBE` in training, as facet-by-dimension."""
    examples: list[tuple[str, Any]] | None = None
    """If the user chose to store them: the text and label of each anchor of the first head."""

    def unsure(self, words: Judgement) -> np.ndarray:
        return np.asarray(words.unknown | (certainty(words.scores, words.decision) <= self.cut))

    def refine(
        self,
        words: Judgement,
        texts_at: Callable[[np.ndarray], list[str]],
        first: int,
        jobs: int | None,
    ) -> Judgement:
        """`texts_at` gives texts by their numbers, and the judgement starts at number `first`."""
        scores, unknown = words.scores.copy(), words.unknown.copy()
        unsure = np.flatnonzero(self.unsure(words))
        for start in range(0, len(unsure), _TEXTS_AT_ONCE):
            rows = unsure[start : start + _TEXTS_AT_ONCE]
            texts = texts_at(first + rows)
            scores[rows] = self.blended(scores[rows], self.encode(texts, jobs))
            # The encoder knows words that the training texts lack.
            unknown[rows] &= [not any(map(str.isalnum, text)) for text in texts]
        return replace(words, scores=scores, unknown=unknown)

    def blended(self, words: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        return self.words_share * words + self.say(vectors)

    def say(self, vectors: np.ndarray) -> np.ndarray:
        return self.bias + np.sum([head(vectors) for head in self.heads], 0, dtype=np.float64)

    def encode(self, texts: list[str], jobs: int | None = None) -> np.ndarray:
        facets, size = self._checked_encoder.facets, _TEXTS_FOR_A_THREAD
        if len(texts) <= size or jobs == 1 or not getattr(self.encoder, "threaded", False):
            vectors = np.asarray(facets(texts), np.float32)
        else:
            batches = [texts[start : start + size] for start in range(0, len(texts), size)]
            with ThreadPoolExecutor(jobs if jobs and jobs > 0 else os.cpu_count()) as pool:
                vectors = np.concatenate(list(pool.map(facets, batches)), dtype=np.float32)
        if vectors.shape != (len(texts), *self.probe.shape) or not np.isfinite(vectors).all():
            raise InputError(f"The encoder {self.name!r} did not give each text a finite vector.")
        return vectors

    def explained(self, by_words: Explanation, number: int, is_unsure: bool) -> Explanation:
        """The words' explanation of the class `number`, with the encoder's part in its score."""
        if not (is_unsure or self.examples):
            return replace(by_words, encoder=self.name)
        vectors, share = self.encode([by_words.text]), self.words_share
        found = replace(by_words, encoder=self.name, examples=self._nearest(vectors))
        if not is_unsure:
            return found
        return replace(
            found,
            intercept=share * found.intercept,
            contributions=[(term, share * added) for term, added in found.contributions],
            words=[(start, end, share * added) for start, end, added in found.words],
            meaning=float(self.say(vectors)[0, number]),
        )

    def _nearest(self, vectors: np.ndarray) -> list[Example]:
        if not self.examples:
            return []
        [similarities] = self.heads[0].similarities(self.heads[0].points(vectors))
        nearest = np.argsort(-similarities, kind="stable")[:EXAMPLES_SHOWN]
        found = [(self.examples[row], float(similarities[row])) for row in nearest.tolist()]
        return [Example(text, label, similarity) for (text, label), similarity in found]

    @cached_property
    def _checked_encoder(self) -> Any:
        now = np.asarray(self.encoder.facets([PROBE]), np.float32)[0]
        allowed = _PROBE_DRIFT * np.linalg.norm(self.probe)
        if now.shape != self.probe.shape or not np.linalg.norm(now - self.probe) <= allowed:
            raise InputError(
                f"The encoder {self.name!r} now gives other vectors than when the model was "
                "trained, so its answers would be wrong. Restore it, or train the model again."
            )
        return self.encoder


def certainty(scores: np.ndarray, decision: Decision) -> np.ndarray:
    """How far each text's scores must move before its answer changes."""
    if decision.thresholds is None:
        return gaps(scores)[1]
    above = scores - decision.thresholds
    is_forced = decision.at_least_one & (above <= 0).all(1)
    return np.where(is_forced, 0, np.abs(above).min(1))


def _half_squares(points: np.ndarray) -> np.ndarray:
    return np.asarray(np.einsum("pd,pd->p", points, points) / 2)
