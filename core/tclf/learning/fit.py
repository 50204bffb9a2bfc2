"""What the learning step gives back."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tclf.base.arrays import Array, Matrix
from tclf.features.representation import Representation
from tclf.learning.learners import class_scores


@dataclass(eq=False)
class Fit:
    """A setup fitted to a training set, whose classes its arrays follow.

    What was learned is there only if it was asked for: either weights, or else `learners`.
    """

    representation: Representation
    coef: Array = field(default_factory=lambda: np.zeros((0, 0)))
    """Class-by-kept-term."""
    intercept: Array = field(default_factory=lambda: np.zeros(0))
    learners: list[Any] = field(default_factory=list)
    """One fitted classifier or, if `separately`, one for each class against the rest."""
    separately: bool = False

    scores: Array | None = None
    """For the held-out texts. Above 0 means yes, where classes are fitted separately."""
    seconds: float = 0.0
    """To fit, from the counts on."""
    predict_seconds: float = 0.0
    note: str | None = None

    @property
    def terms(self) -> int:
        return int(self.representation.in_use().sum())

    def ask_learners(self, counts: Matrix) -> Array:
        """Their scores for counts over the training vocabulary."""
        features = self.representation
        local = features.scheme.localise(counts, features.mean_length)
        if not self.separately:
            return class_scores(self.learners[0], features.weigh(local))
        pairs = (
            class_scores(learner, features.of_class(number).weigh(local))
            for number, learner in enumerate(self.learners)
        )
        return np.stack([pair[:, 1] - pair[:, 0] for pair in pairs], 1)
