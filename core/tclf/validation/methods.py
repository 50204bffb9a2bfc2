"""Ways to class scores other than weighted counts."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from tclf.base.arrays import Array
from tclf.base.component import clone
from tclf.learning.learners import class_scores_of_estimator
from tclf.validation.splitter import Splitter

Scoring = Callable[[Any], Array]
"""From prepared rows to text-by-class scores. For multi-label data, above 0 means yes."""


class Method:
    """The classifier of a setup whose preparation gives something other than counts."""

    threaded: ClassVar[bool] = False
    """Whether it releases the GIL and changes nothing shared, so that threads can run it."""
    own_thresholds: ClassVar[bool] = False
    """Whether its scores for multi-label data are already set so that 0 is the best cut."""

    def fit(self, inputs: Array, splitter: Splitter) -> Scoring:
        """From the training rows alone. `splitter` has their labels, and can divide them again."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class TextPipeline(Method):
    """Any scikit-learn classifier of raw texts."""

    estimator: Any

    def fit(self, inputs: Array, splitter: Splitter) -> Scoring:
        labels, texts = splitter.labels, inputs.tolist()
        if not labels.multilabel:
            fitted = clone(self.estimator).fit(texts, labels.values.copy())
            return lambda new: class_scores_of_estimator(fitted, new.tolist())
        sides = [labels.holds(number).astype(int) for number in range(len(labels.names))]
        fits = [None if y.all() else clone(self.estimator).fit(texts, y) for y in sides]

        def lead(fit: Any, new: Array) -> Array:
            if fit is None:  # Every training text has this label.
                return np.ones(len(new))
            no, yes = class_scores_of_estimator(fit, new.tolist()).T
            return yes - no

        return lambda new: np.stack([lead(fit, new) for fit in fits], 1)
