"""How well a trained model does on labelled texts, and whether another does better."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from tclf.base.arrays import Array
from tclf.base.choices import Metric
from tclf.base.errors import InputError, some
from tclf.base.labels import Labels
from tclf.corpus.corpus import Corpus
from tclf.model.calibrating import calibration_error
from tclf.model.model import Model
from tclf.validation import significance
from tclf.validation.coverage import Cutoff, GivenLabels
from tclf.validation.metrics import METRICS, f1_by_class, right_labels, score, scores_by_class
from tclf.validation.significance import ALPHA, Interval
from tclf.validation.trials import Trials
from tclf.workflows.design import undivided
from tclf.workflows.experiment import Experiment

log = logging.getLogger("tclf")
CUTOFFS = (0.0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
_MOST_LOOKED_UP = 50_000


@dataclass(frozen=True, eq=False)
class ModelAnswers:
    """The likeliest labels, however unsure, beside the true ones."""

    truth: Labels
    """Its classes are the model's, followed by any that the model has never seen."""
    predicted: Labels
    probabilities: Array
    """Of each predicted label. It is 0 where any threshold would withhold the label."""
    stated_probabilities: Array

    @classmethod
    def of(cls, model: Model, corpus: Corpus, jobs: int | None) -> "ModelAnswers":
        truth, parts, stated, withheld = corpus.labels_under(model.classes), [], [], []
        for part in model.judge_in_parts(corpus.texts, jobs):
            parts.append(model.labels(part.scores).renumbered(truth.names))
            rows, classes = parts[-1].indicator.nonzero()
            stated.append(part.probabilities[rows, classes])
            withheld.append(part.unknown[rows] & model.calibration.doubts_unknown)
        if unseen := truth.names[len(model.classes) :]:
            log.warning(
                f"Classes that the model was not trained on, and so gets wrong: {some(unseen)}."
            )
        chances = np.concatenate(stated)
        truth, predicted = _alike([truth, Labels.joined(parts)])
        return cls(truth, predicted, np.where(np.concatenate(withheld), 0, chances), chances)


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


@dataclass(frozen=True, eq=False)
class Difference:
    """How a model differs from the first, on the same texts."""

    against: str
    metric: Metric
    """The one that decides."""
    metrics: dict[str, Gap]
    classes: dict[Any, Gap]
    """In F1, with Holm's correction for the number of classes."""

    @property
    def better(self) -> bool | None:
        return self.metrics[self.metric].better

    def record(self) -> dict[str, Any]:
        return {
            "against": self.against,
            "metric": self.metric,
            **self.metrics[self.metric].record(),
            "metrics": {name: gap.record() for name, gap in self.metrics.items()},
            "classes": [{"label": name, **gap.record()} for name, gap in self.classes.items()],
        }


@dataclass(frozen=True, eq=False, repr=False)
class Assessment:
    """Scores count every text's likeliest label; `coverage` and `precision`, the answers given."""

    name: str
    answers: ModelAnswers
    units: Array
    """Equal for texts that are not independent: near-copies, and the texts of a group."""
    min_probability: float
    promised_precision: float | None
    trained_share: float
    """About what share of the texts the model was trained on."""
    comparison: Difference | None = None

    @classmethod
    def of_models(
        cls,
        models: Sequence[tuple[str, Model, Corpus]],
        metric: Metric = "macro-f1",
        group_column: str | None = None,
        jobs: int | None = None,
    ) -> list[Self]:
        """Each named model on its reading of the same rows. All are compared with the first."""
        first_corpus, found = models[0][2], []
        units = undivided(first_corpus, Experiment(group_column=group_column)).units
        for name, model, corpus in models:
            if not np.array_equal(corpus.rows, first_corpus.rows):
                raise InputError("The models read different rows. Name the columns with --text.")
            about, answers = model.about, ModelAnswers.of(model, corpus, jobs)
            promised = about.promise.precision if about.promise else None
            trained = _trained_share(model, corpus)
            found.append(
                cls(name, answers, units, model.decision.min_probability, promised, trained)
            )
        first, *later = found
        differences = (_difference(one, first, first_corpus, metric, len(later)) for one in later)
        found[1:] = [replace(one, comparison=d) for one, d in zip(later, differences, strict=True)]
        for one in found:
            for note in one.notes:
                log.warning(note)
        return found

    @cached_property
    def metrics(self) -> dict[str, float]:
        return score(self.answers.truth, self.answers.predicted)

    @cached_property
    def intervals(self) -> dict[str, Interval]:
        """At 95%, for each metric."""
        trials = Trials.of_test_set(self.answers.truth, self.units)
        return significance.intervals(trials, self.answers.predicted, self.metrics)

    @property
    def classes(self) -> list[dict[str, Any]]:
        return scores_by_class(self.answers.truth, self.answers.predicted)

    @property
    def coverage(self) -> float:
        return self.own_cutoff.coverage

    @property
    def precision(self) -> float | None:
        return self.own_cutoff.precision

    @property
    def own_cutoff(self) -> Cutoff:
        return self._given.at(self.min_probability)

    @property
    def cutoffs(self) -> list[Cutoff]:
        """Precision against coverage: at the model's own threshold, and at some round ones."""
        return [self._given.at(least) for least in sorted({*CUTOFFS, self.min_probability})]

    @property
    def calibration_error(self) -> float:
        right = right_labels(self.answers.truth, self.answers.predicted)
        return calibration_error(self.answers.stated_probabilities, right.astype(float))

    @property
    def notes(self) -> list[str]:
        notes, interval = [], self.own_cutoff.interval
        if self.trained_share:
            share = f"About {self.trained_share:.0%}" if self.trained_share < 1 else "All"
            notes.append(
                f"{share} of these texts are training texts of {self.name}, so its scores are "
                "too high. Evaluate on texts that it has not seen."
            )
        if self.promised_precision and interval and interval[1] < self.promised_precision:
            notes.append(
                f"On these texts, {self.name} falls short of its promised precision of "
                f"{100 * self.promised_precision:g}%. They may differ from its training texts."
            )
        return notes

    def confusions(self) -> list[tuple[Any, Any, int]]:
        """A missed label, a wrong one given in its place, and how often; commonest first."""
        truth, predicted = self.answers.truth.indicator, self.answers.predicted.indicator
        pairs = sparse.coo_matrix((truth > predicted).T.astype(np.int64) @ (predicted > truth))
        names, order = self.answers.truth.names, np.lexsort((pairs.col, pairs.row, -pairs.data))
        return [(names[pairs.row[at]], names[pairs.col[at]], int(pairs.data[at])) for at in order]

    def record(self) -> dict[str, Any]:
        """As JSON holds it."""
        return {
            "model": self.name,
            "documents": len(self.units),
            "metrics": self.metrics,
            "intervals": {name: list(ends) for name, ends in self.intervals.items()},
            "calibration_error": self.calibration_error,
            "min_probability": self.min_probability,
            "coverage": self.coverage,
            "precision": self.precision,
            "cutoffs": [cutoff._asdict() for cutoff in self.cutoffs],
            "classes": self.classes,
            "confusions": [
                {"label": label, "predicted": predicted, "documents": count}
                for label, predicted, count in self.confusions()
            ],
            "notes": self.notes,
            **({"comparison": self.comparison.record()} if self.comparison else {}),
        }

    @cached_property
    def _given(self) -> GivenLabels:
        answers = self.answers
        return GivenLabels.of(answers.truth, answers.predicted, answers.probabilities, self.units)


def _trained_share(model: Model, corpus: Corpus) -> float:
    if model.about.seen is None:
        return 0.0
    step = len(corpus) // _MOST_LOOKED_UP + 1
    return model.about.seen.share(corpus.texts.take(np.arange(0, len(corpus), step)))


def _difference(
    new: Assessment, old: Assessment, corpus: Corpus, metric: Metric, rivals: int
) -> Difference:
    """P-values are multiplied by the number of `rivals` that the first model meets."""
    # Each model numbers its classes in its own way, and may spell them differently.
    labels = replace(corpus, labels=new.answers.predicted).labels_under(old.answers.truth.names)
    sides = old.answers.truth, old.answers.predicted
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
    return Difference(old.name, metric, metrics, dict(zip(names, by_class, strict=True)))


def _alike(sides: list[Labels]) -> list[Labels]:
    """All as sets of labels, if any is."""
    if not any(side.multilabel for side in sides):
        return sides
    return [Labels(side.names, side.indicator) for side in sides]
