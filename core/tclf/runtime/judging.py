"""From scores to probabilities, labels and the records that `tclf predict` prints."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, starmap
from typing import Any

import numpy as np

DIGITS = 6
"""Of a probability in a record."""
DOUBT = 1e-6
"""What is left of the scores of a text with no known word: enough to keep the classes in order."""
ANSWER = np.dtype([("label", object), ("probability", float)])
OUT_OF_REACH = 1.001
"""The `min_probability` of a model that answers nothing."""
_QUICKER_THAN_SORTING = 16
_SATURATED = 60
Places = tuple[np.ndarray, np.ndarray]
"""Some cells of a text-by-class table: their rows, and their classes."""


@dataclass(frozen=True)
class Calibration:
    """A softmax of scaled scores or, for multi-label data, sigmoid(scale * score + shift).

    In the softmax, the winner's lead over the runner-up has a scale of its own. With one scale for
    all gaps, a support vector machine is too sure of clear cases and too unsure of the rest.
    """

    scale: float = 1.0
    shift: float = 0.0
    lead: float = 1.0
    doubts_unknown: bool = True
    """Whether a text with no known word gets even chances. Version 1 had no such rule."""

    def __call__(self, scores: np.ndarray, multilabel: bool) -> np.ndarray:
        if multilabel:
            return sigmoid(scores * self.scale + self.shift)
        return softmax(*gaps(scores), self.lead, self.scale)[0]


@dataclass(frozen=True, eq=False)
class Decision:
    """The highest score wins or, for multi-label data, every score above its class's threshold."""

    thresholds: np.ndarray | None = None
    at_least_one: bool = True
    min_probability: float = 0.0
    """A label that is less likely is withheld."""

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        """A class number for each text or, for multi-label data, a text-by-class table of marks."""
        best = scores.argmax(1).astype(np.int32)
        if self.thresholds is None:
            return best
        chosen = scores > self.thresholds
        chosen[np.arange(len(best)), best] |= self.at_least_one & ~chosen.any(1)
        return chosen

    def among(self, classes: list[int]) -> "Decision":
        return (
            self if self.thresholds is None else replace(self, thresholds=self.thresholds[classes])
        )


@dataclass(frozen=True, eq=False)
class Judgement:
    """What a model makes of some texts."""

    classes: tuple[Any, ...]
    decision: Decision
    calibration: Calibration
    scores: np.ndarray
    """Text-by-class."""
    unknown: np.ndarray
    """Whether each text has no word that the model knows."""

    def __len__(self) -> int:
        return len(self.scores)

    @property
    def multilabel(self) -> bool:
        return self.decision.thresholds is not None

    @cached_property
    def probabilities(self) -> np.ndarray:
        chances = self.calibration(self.scores, self.multilabel)
        if self.calibration.doubts_unknown and self.unknown.any():
            even = 1 / len(self.classes)
            if self.multilabel:
                chances[self.unknown] *= even
            else:
                chances[self.unknown] = even + DOUBT * (chances[self.unknown] - even)
        return chances

    def chosen(self) -> Places:
        """The row and class of each label, before any is withheld. A text's likeliest is first."""
        decided = self.decision(self.scores)
        if not self.multilabel:
            return np.arange(len(self)), decided
        rows, classes = decided.nonzero()
        order = np.lexsort((-self.scores[rows, classes], rows))
        return rows[order], classes[order]

    def sure(self, chosen: Places, min_probability: float | None = None) -> np.ndarray:
        """Whether each label is given. `min_probability` takes the place of the model's own."""
        least = self.decision.min_probability if min_probability is None else min_probability
        rows, _ = chosen
        if not least:
            return np.ones(len(rows), bool)
        sure = self.probabilities[chosen] >= least
        if self.calibration.doubts_unknown:
            sure &= ~self.unknown[rows]
        return sure

    def answers(self, min_probability: float | None) -> tuple[list[Any], list[Any]]:
        """Each text's label or None, and its probability. For multi-label data, lists of those."""
        rows, classes = chosen = self.chosen()
        sure, chances = self.sure(chosen, min_probability), self.probabilities[chosen].round(DIGITS)
        if not self.multilabel:
            named = self._names[classes]
            named[~sure] = None
            return named.tolist(), chances.tolist()
        labels, own = self._names[classes[sure]].tolist(), chances[sure].tolist()
        starts = rows[sure].searchsorted(np.arange(len(self) + 1)).tolist()
        texts = list(starmap(slice, pairwise(starts)))
        return [labels[text] for text in texts], [own[text] for text in texts]

    def top(self, count: int) -> np.ndarray:
        """Text-by-rank: the `label` and `probability` of each text's likeliest classes."""
        if count < min(len(self.classes), _QUICKER_THAN_SORTING):
            left, best = self.scores.copy(), np.empty((len(self), count), int)
            for rank in range(count):
                best[:, rank] = left.argmax(1)
                left[np.arange(len(self)), best[:, rank]] = -np.inf
        else:
            best = np.argsort(-self.scores, 1, kind="stable")[:, :count]
        ranked = np.empty(best.shape, ANSWER)
        ranked["label"] = self._names[best]
        ranked["probability"] = np.take_along_axis(self.probabilities, best, 1).round(DIGITS)
        return ranked

    def records(self, top_k: int | None, min_probability: float | None) -> list[dict[str, Any]]:
        records = _records(zip(*self.answers(min_probability), strict=True))
        if top_k:
            for record, ranked in zip(records, self.top(top_k).tolist(), strict=True):
                record["top"] = _records(ranked)
        return records

    @property
    def _names(self) -> np.ndarray:
        return np.fromiter(self.classes, object, len(self.classes))


def sigmoid(scores: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.clip(scores, -_SATURATED, _SATURATED)))


def gaps(scores: np.ndarray) -> tuple[Places, np.ndarray, np.ndarray]:
    """The winners, their leads, and how far each other class is behind the runner-up."""
    winners, behind = (np.arange(len(scores)), scores.argmax(1)), scores.copy()
    behind[winners] = -np.inf
    seconds = behind.max(1)
    return winners, scores[winners] - seconds, np.subtract(seconds[:, None], behind, out=behind)


def softmax(
    winners: Places, leads: np.ndarray, behind: np.ndarray, lead: float, scale: float
) -> tuple[np.ndarray, np.ndarray]:
    """Every class's probability, and the winner's."""
    chances, second = behind * -scale, np.exp(leads * -lead)
    first = 1 / (1 + second * np.exp(chances, out=chances).sum(1))
    chances *= (second * first)[:, None]
    chances[winners] = first
    return chances, first


def _records(answers: Iterable[tuple[Any, Any]]) -> list[dict[str, Any]]:
    return [{"label": label, "probability": chance} for label, chance in answers]
