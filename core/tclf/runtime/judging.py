"""From scores to probabilities, labels and the records that `tclf predict` prints."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

DIGITS = 6
"""Of a probability in a record."""
DOUBT = 1e-6
"""What is left of the scores of a text with no known word: enough to keep the classes in order."""
ABSTAINS = -1
OUT_OF_REACH = 1.001
"""The `min_probability` of a model that answers nothing."""
_QUICKER_THAN_SORTING = 16
Places = tuple[np.ndarray, np.ndarray]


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


class ChosenLabels(NamedTuple):
    """One item for each text or, for multi-label data, for each label given, likeliest first."""

    rows: np.ndarray
    classes: np.ndarray
    """`ABSTAINS` where a text's one label is withheld."""
    probabilities: np.ndarray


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

    def choose(self, min_probability: float | None = None) -> ChosenLabels:
        """`min_probability`, if given, takes the place of the model's own."""
        least = self.decision.min_probability if min_probability is None else min_probability
        rows, classes = np.arange(len(self)), self.decision(self.scores)
        if self.multilabel:
            rows, classes = classes.nonzero()
            order = np.lexsort((-self.scores[rows, classes], rows))
            rows, classes = rows[order], classes[order]
        chances = self.probabilities[rows, classes]
        if not least:
            return ChosenLabels(rows, classes, chances)
        sure = chances >= least
        if self.calibration.doubts_unknown:
            sure &= ~self.unknown[rows]
        if self.multilabel:
            return ChosenLabels(rows[sure], classes[sure], chances[sure])
        return ChosenLabels(rows, np.where(sure, classes, ABSTAINS), chances)

    def top(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The likeliest classes of each text, and their probabilities."""
        if count < min(len(self.classes), _QUICKER_THAN_SORTING):
            left, best = self.scores.copy(), np.empty((len(self), count), int)
            for rank in range(count):
                best[:, rank] = left.argmax(1)
                left[np.arange(len(self)), best[:, rank]] = -np.inf
        else:
            best = np.argsort(-self.scores, 1, kind="stable")[:, :count]
        return best, np.take_along_axis(self.probabilities, best, 1)

    def records(self, top_k: int | None, min_probability: float | None) -> list[dict[str, Any]]:
        chosen, names = self.choose(min_probability), (*self.classes, None)
        answers = _records(names, chosen.classes, chosen.probabilities)
        if self.multilabel:
            each, answers = answers, [{"label": [], "probability": []} for _ in range(len(self))]
            for row, one in zip(chosen.rows.tolist(), each, strict=True):
                answers[row]["label"].append(one["label"])
                answers[row]["probability"].append(one["probability"])
        if top_k:
            for answer, *ranked in zip(answers, *self.top(top_k), strict=True):
                answer["top"] = _records(names, *ranked)
        return answers


def sigmoid(scores: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.clip(scores, -60, 60)))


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


def _records(
    names: tuple[Any, ...], classes: np.ndarray, probabilities: np.ndarray
) -> list[dict[str, Any]]:
    pairs = zip(classes.tolist(), probabilities.round(DIGITS).tolist(), strict=True)
    return [{"label": names[number], "probability": chance} for number, chance in pairs]
