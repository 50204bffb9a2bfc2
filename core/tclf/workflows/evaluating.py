"""How well a trained model does on labelled texts, and whether another does better."""

import logging
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from tclf.base.arrays import Array
from tclf.base.errors import some
from tclf.base.labels import Labels
from tclf.corpus.corpus import Corpus
from tclf.model.model import Model
from tclf.validation import significance
from tclf.validation.coverage import GivenLabels
from tclf.validation.metrics import METRICS, f1_by_class, score
from tclf.validation.significance import ALPHA, Interval
from tclf.validation.trials import Trials

log = logging.getLogger("tclf")
_MOST_LOOKED_UP = 50_000


class Gap(NamedTuple):
    """A model's score minus the first model's."""

    gap: float
    p_value: float
    interval: Interval | None = None

    @property
    def better(self) -> bool | None:
        """None if the texts cannot tell the two apart."""
        return self.gap > 0 if self.p_value <= ALPHA else None

    def record(self) -> dict[str, Any]:
        known = {name: value for name, value in self._asdict().items() if value is not None}
        return known | {"better": self.better}


def given_labels(
    model: Model, corpus: Corpus, jobs: int | None, units: Array | None = None
) -> GivenLabels:
    """Its classes are the model's, followed by any that the model has never seen."""
    truth, parts, chances, withheld = corpus.labels_under(model.classes), [], [], []
    for part in model.judge_in_parts(corpus.texts, jobs):
        parts.append(model.labels(part.scores).renumbered(truth.names))
        rows, classes = parts[-1].indicator.nonzero()
        chances.append(part.probabilities[rows, classes])
        withheld.append(part.unknown[rows] & model.calibration.doubts_unknown)
    if unseen := truth.names[len(model.classes) :]:
        log.warning(
            f"Classes that the model was not trained on, and so gets wrong: {some(unseen)}."
        )
    truth, predicted = _alike([truth, Labels.joined(parts)])
    units = np.arange(len(corpus)) if units is None else units
    return GivenLabels(truth, predicted, np.concatenate(chances), units, np.concatenate(withheld))


def trained_share(model: Model, corpus: Corpus) -> float:
    """About what share of the texts the model was trained on."""
    if model.seen is None:
        return 0.0
    step = len(corpus) // _MOST_LOOKED_UP + 1
    return model.seen.share(corpus.texts.take(np.arange(0, len(corpus), step)))


def gaps_between(
    new: GivenLabels, old: GivenLabels, corpus: Corpus, rivals: int
) -> tuple[dict[str, Gap], dict[Any, Gap]]:
    """In each metric, and in each class's F1 with Holm's correction for the number of classes.

    P-values are multiplied by the number of `rivals` that the old model meets.
    """
    # Each model numbers its classes in its own way, and may spell them differently.
    labels = replace(corpus, labels=new.predicted).labels_under(old.truth.names)
    sides = old.truth, old.predicted
    truth, before, after = _alike([*(side.renumbered(labels.names) for side in sides), labels])
    trials = Trials.of_test_set(truth, old.units)
    old_scores, new_scores, metrics = score(truth, before), score(truth, after), {}
    for name in METRICS:
        p_value, reach = significance.compare_models(trials, name, after, before)
        gap = new_scores[name] - old_scores[name]
        metrics[str(name)] = Gap(gap, min(rivals * p_value, 1.0), (gap - reach, gap + reach))
    tested = np.flatnonzero(truth.sizes)
    p_values = significance.compare_models_by_class(trials, after, before)[tested]
    gaps = (f1_by_class(truth, after) - f1_by_class(truth, before))[tested]
    by_class = map(Gap, gaps.tolist(), significance.holm(rivals * p_values).tolist())
    names = [truth.names[number] for number in tested]
    return metrics, dict(zip(names, by_class, strict=True))


def _alike(sides: list[Labels]) -> list[Labels]:
    """All as sets of labels, if any is."""
    if not any(side.multilabel for side in sides):
        return sides
    return [Labels(side.names, side.indicator) for side in sides]
