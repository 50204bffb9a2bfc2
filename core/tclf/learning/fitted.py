"""What the learning step gives back."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tclf.base.arrays import Array, Matrix
from tclf.features.representation import Representation
from tclf.learning.learners import class_scores


@dataclass(frozen=True, eq=False)
class LinearFit:
    representation: Representation
    coef: Array
    """Class-by-kept-term."""
    intercept: Array


@dataclass(frozen=True, eq=False)
class LearnerFit:
    representation: Representation
    learners: list[Any]
    """One fitted classifier or, if `separately`, one for each class against the rest."""
    separately: bool

    def scores(self, counts: Matrix) -> Array:
        features = self.representation
        local = features.scheme.localise(counts, features.mean_length)
        if not self.separately:
            return class_scores(self.learners[0], features.weigh(local))
        pairs = (
            class_scores(learner, features.of_class(number).weigh(local))
            for number, learner in enumerate(self.learners)
        )
        return np.stack([pair[:, 1] - pair[:, 0] for pair in pairs], 1)


@dataclass(eq=False)
class FitResult:
    """Columns and rows by class follow the training classes."""

    terms: int | None
    scores: Array | None = None
    """For the held-out documents. Above 0 means yes, where classes are fitted separately."""
    fit: LinearFit | LearnerFit | None = None
    seconds: float = 0.0
    """To fit, from the counts on."""
    predict_seconds: float = 0.0
    note: str | None = None
