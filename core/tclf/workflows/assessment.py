"""How well a trained model does on labelled texts."""

import logging
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from tclf.base.arrays import Array
from tclf.base.errors import some
from tclf.base.labels import Labels
from tclf.corpus.corpus import Corpus
from tclf.model.calibrating import calibration_error
from tclf.model.model import Model
from tclf.validation.metrics import class_counts, score


@dataclass(frozen=True, eq=False)
class Assessment:
    truth: Labels
    """Its classes are the model's, followed by any that the model has never seen."""
    predicted: Labels
    confidence: Array
    """The probability of each predicted label."""

    @classmethod
    def of(cls, model: Model, corpus: Corpus, jobs: int | None) -> "Assessment":
        truth, parts, confidence = corpus.labels_under(model.classes), [], []
        for part in model.judge_in_parts(corpus.texts, jobs):
            parts.append(model.labels(part.scores).renumbered(truth.names))
            confidence.append(part.probabilities[parts[-1].indicator.nonzero()])
        predicted = Labels.joined(parts)
        if truth.multilabel or predicted.multilabel:
            truth, predicted = (Labels(truth.names, side.indicator) for side in (truth, predicted))
        if unseen := truth.names[len(model.classes) :]:
            logging.getLogger("tclf").warning(
                f"Classes that the model was not trained on, and so gets wrong: {some(unseen)}."
            )
        return cls(truth, predicted, np.concatenate(confidence))

    @property
    def metrics(self) -> dict[str, float]:
        return score(self.truth, self.predicted)

    @property
    def calibration_error(self) -> float:
        claimed = self.predicted.indicator.nonzero()
        right = self.truth.indicator[claimed] if len(claimed[0]) else np.zeros(0)
        return calibration_error(self.confidence, np.asarray(right, float).ravel())

    def confusions(self) -> list[tuple[Any, Any, int]]:
        """A missed label, a wrong one given in its place, and how often; commonest first."""
        truth, predicted = self.truth.indicator, self.predicted.indicator
        pairs = sparse.coo_matrix((truth > predicted).T.astype(np.int64) @ (predicted > truth))
        names, order = self.truth.names, np.lexsort((pairs.col, pairs.row, -pairs.data))
        return [(names[pairs.row[at]], names[pairs.col[at]], int(pairs.data[at])) for at in order]

    def record(self) -> dict[str, Any]:
        """As JSON holds it."""
        counts = (part.tolist() for part in class_counts(self.truth, self.predicted))
        return {
            "documents": len(self.truth),
            "metrics": self.metrics,
            "calibration_error": self.calibration_error,
            "classes": [
                {
                    "label": name,
                    "documents": actual,
                    "precision": hits / max(claimed, 1),
                    "recall": hits / max(actual, 1),
                    "f1": 2 * hits / (actual + claimed),
                }
                for name, hits, actual, claimed in zip(self.truth.names, *counts, strict=True)
                if actual or claimed
            ],
            "confusions": [
                {"label": label, "predicted": predicted, "documents": count}
                for label, predicted, count in self.confusions()
            ],
        }
