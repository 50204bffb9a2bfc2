"""`--distill`: words and meaning label the unlabelled texts, and words alone learn from all."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from tclf.base.arrays import Array, Matrix
from tclf.base.errors import InputError
from tclf.base.labels import Labels
from tclf.corpus.corpus import Corpus
from tclf.corpus.texts import Texts
from tclf.features.near_copies import near_copies
from tclf.features.specs import Spec
from tclf.features.vectors import Vectors
from tclf.learning.smoothing import neighbour_weights, smoothed
from tclf.model.calibrating import learn_calibration
from tclf.model.model import Model
from tclf.validation.cross_validation import cross_validate_procedure
from tclf.validation.methods import Scoring
from tclf.validation.runner import Runner
from tclf.validation.splitter import Splitter
from tclf.workflows.auto import FOLDS, Search, abridged, inner_splits
from tclf.workflows.experiment import Experiment
from tclf.workflows.fitting import Trained
from tclf.workflows.meaning import MeaningSearch

ENOUGH_TESTED = 1000
"""The whole procedure is run again for each split, so only until this many texts are held out."""
ENOUGH_TO_REHEARSE = 500
"""Held-out texts from which the students of those splits choose their blends."""
_SEARCHES = 2 * (FOLDS + 1)
"""A teacher's and a student's, for each split and for the whole."""


def require_unlabelled(corpus: Corpus) -> None:
    if not len(corpus.unlabelled):
        raise InputError(
            f"--distill learns from texts that have no label, and {corpus.name} has none. Add "
            "them as rows whose label is empty, or leave out --distill."
        )


@dataclass(frozen=True, eq=False)
class Distilling:
    """A labelled corpus and a pool of unlabelled texts, each with the teacher's vectors."""

    corpus: Corpus
    preparation: Vectors
    vectors: Array
    pool: Texts
    pool_vectors: Array
    pool_units: Array
    neighbours: Matrix
    search: Callable[[Texts, Splitter], Search]
    runner: Runner

    @classmethod
    def of(
        cls,
        corpus: Corpus,
        preparation: Vectors,
        experiment: Experiment,
        schemes: Sequence[Spec],
        runner: Runner,
    ) -> "Distilling":
        """A copy of a labelled text could only repeat or contradict its label, so it is unused."""
        everything = Texts([*corpus.texts.chunks(), *corpus.unlabelled.texts.chunks()])
        firsts = near_copies(everything, replace(corpus, texts=everything).text_ids)[len(corpus) :]
        is_new = firsts >= len(corpus)
        if not is_new.any():
            raise InputError(
                "Every unlabelled text is a copy of a labelled one, so --distill has nothing to "
                "learn from. Add other texts, or leave it out."
            )
        pool = corpus.unlabelled.texts.where(is_new)
        vectors = preparation.prepare(corpus.texts, runner.jobs)
        pool_vectors = preparation.prepare(pool, runner.jobs)
        neighbours = neighbour_weights(pool_vectors)
        if experiment.time:
            experiment = replace(experiment, time=experiment.time / _SEARCHES)
        search = partial(Search.run, experiment=experiment, schemes=schemes, runner=runner)
        return cls(
            corpus,
            preparation,
            vectors,
            pool,
            pool_vectors,
            firsts[is_new],
            neighbours,
            search,
            runner,
        )

    def train(self, splitter: Splitter, every_split: bool) -> Trained:
        size, jobs = len(self.corpus), self.runner.jobs
        student = self._student(np.arange(size), splitter, abridged)
        model, taught = student.model(jobs), np.arange(size, size + len(self.pool))

        def refit(rows: Array) -> Model:
            return student.model(jobs, np.append(rows, taught))

        tested = splitter if every_split else splitter.abridged(ENOUGH_TESTED)
        held = cross_validate_procedure(self._rehearse, tested)
        if held.scores is None:
            raise InputError(
                f"Distilling failed on a part of the labelled texts: {held.reason} Label more."
            )
        # A student agrees with its teacher more often than it is right, so real labels calibrate.
        thresholds = model.decision.thresholds
        scores = held.scores if thresholds is None else held.scores + thresholds
        model = replace(model, calibration=learn_calibration(scores, tested.trials.truth))
        held = replace(held, scores=scores)
        return Trained(model, student.members(), len(student.setups), refit, held, len(self.pool))

    def _rehearse(self, rows: Array, splitter: Splitter) -> Scoring:
        """The whole procedure, with the labels of just these rows."""
        inner = inner_splits(splitter)
        student = self._student(rows, inner, lambda folds: folds.abridged(ENOUGH_TO_REHEARSE))
        scoring = student.scoring(self.runner.jobs)
        return lambda new: scoring(self.corpus.texts.take(new))

    def _student(
        self, rows: Array, splitter: Splitter, shorten: Callable[[Splitter], Splitter]
    ) -> Search:
        texts = Texts.of(self.corpus.texts.take(rows))
        labels = Labels.joined([splitter.labels, self._taught(texts, rows, splitter)])
        if (weights := splitter.labels.weights) is not None:
            labels = replace(labels, weights=np.append(weights, [weights.mean()] * len(self.pool)))
        units = np.append(splitter.units, splitter.units.max() + 1 + self.pool_units)
        everyone = Splitter(labels, units, seed=splitter.seed).within(np.arange(len(units)), FOLDS)
        return self.search(Texts([*texts.chunks(), *self.pool.chunks()]), shorten(everyone))

    def _taught(self, texts: Texts, rows: Array, splitter: Splitter) -> Labels:
        """The teacher's labels for the pool. It asks the encoder about every text."""
        from scipy.special import softmax

        words = self.search(texts, splitter)
        search = MeaningSearch.of(words, self.preparation, self.vectors[rows], self.runner)
        teacher = search.model(self.runner.jobs)
        scores = replace(teacher, meaning=None).scores(self.pool, self.runner.jobs)
        if teacher.meaning:
            scores = teacher.meaning.blended(scores, self.pool_vectors)
            scores = smoothed(scores if teacher.multilabel else softmax(scores, 1), self.neighbours)
        return teacher.labels(scores).renumbered(splitter.labels.names)
