"""The setups that give an opinion on each text, and their scores for texts held out from them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tclf.base.arrays import Array
from tclf.base.errors import InputError
from tclf.base.labels import Labels
from tclf.base.memory import require_memory
from tclf.base.progress import progress
from tclf.base.registry import Registry
from tclf.corpus.texts import Texts
from tclf.features.preparation import Counts, Preparation, Terms
from tclf.features.specs import choose, choose_many
from tclf.features.vectors import Vectors
from tclf.features.workers import cores
from tclf.learning.setup import Setup
from tclf.validation.cross_validation import cross_validate
from tclf.validation.held_out import HeldOut
from tclf.validation.methods import kernel_ridge
from tclf.validation.metrics import exact_matches
from tclf.validation.runner import Runner
from tclf.validation.splitter import Splitter
from tclf.workflows.candidates import COUNTING_WORK, EXCERPT_BYTES, LEAST_TERMS, MOST_WEIGHTS
from tclf.workflows.experiment import Experiment

MOST_WORK = 3e8
"""Counts times classes, over all setups. Past it, the later setups are left out."""
MOST_SCORES = 1 << 26
"""Likewise for setups times texts times classes."""
BYTES_PER_SCORE = 24

_SVM = "tfidf:local=log", "linear-svm:C=0.5"
_LOGISTIC = "tf-bdc:local=log", "logistic:C=20"
_BAYES = "tfidf:local=log", "multinomial-nb:alpha=0.02"
_RATIO = "nb-ratio:alpha=0.25:local=log:pooling=per-class", "linear-svm:C=0.5"
_PHRASES = "stem:punctuation=true:ngrams=1-2"
_CHARACTERS = "char:within-words=true:ngrams=3-5"


@dataclass(frozen=True, eq=False)
class Panel:
    """Its texts are prepared once, however often they are divided."""

    texts: Texts
    setups: list[Setup]
    """The first is a linear model of single words."""
    jobs: int
    prepared: dict[Preparation, Any] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        texts: Texts,
        splitter: Splitter,
        experiment: Experiment,
        registry: Registry,
        jobs: int | None,
    ) -> "Panel":
        """The first texts are the splitter's, and any more are unlabelled."""
        labels, sizes = splitter.labels, texts.sizes()[: len(splitter.labels)]
        classes = len(labels.names)
        cells = len(texts) * classes
        needed = BYTES_PER_SCORE * (cells + classes**2)
        require_memory(needed, "The audit", "Audit a part of the rows at a time.")
        setups: list[Setup] = []
        spent = 0.0
        for setup, counts in _offers(labels, sizes, registry):
            work = counts * (classes + COUNTING_WORK)
            too_much = spent + work > MOST_WORK or cells * len(setups) > MOST_SCORES
            if not (setups and too_much):
                setups.append(setup)
                spent += work
        if experiment.encoders:
            for encoder in choose_many("encoders", experiment.encoders, registry):
                setups.append(Setup(kernel_ridge(0), preparation=Vectors.of(encoder)))
        return cls(texts, setups, cores(jobs))

    @property
    def words(self) -> Counts:
        return self.prepared[self.setups[0].preparation]

    def quick_answers(self, splitter: Splitter) -> tuple[Labels, Array]:
        """The first setup's answer in each trial, and whether it is wholly right."""
        [held] = self._run(self.setups[:1], splitter, "Scoring", keep_scores=False)
        assert held.predicted is not None
        return held.predicted, exact_matches(splitter.trials.truth, held.predicted)

    def scores(self, splitter: Splitter, title: str) -> tuple[Array, Array]:
        """Setup-by-text-by-class, in the order of the rows. For one label a text, centred on 0.

        Also text-by-class, whether the class was among those trained on.
        """
        results = self._run(self.setups, splitter, title, keep_scores=True)
        order = np.argsort(splitter.trials.rows)
        scores = np.empty((len(results), len(order), len(splitter.labels.names)), np.float32)
        for table in scores:
            table[:] = results.pop(0).scores[order]  # type: ignore[index]
        known = np.isfinite(scores[0])
        for table in scores:
            scored = np.isfinite(table)
            lowest = table.min(1, where=scored, initial=0, keepdims=True)
            np.copyto(table, lowest, where=~scored)
            if not splitter.labels.multilabel:
                table -= table.mean(1, keepdims=True)
        return scores, known

    def _run(
        self, setups: list[Setup], splitter: Splitter, title: str, keep_scores: bool
    ) -> list[HeldOut]:
        with progress(title, len(setups) * len(splitter.splits)) as work:
            results = cross_validate(
                setups,
                self.texts,
                splitter,
                Runner(self.jobs, progress=work),
                prepared=self.prepared,
                keep_scores=keep_scores,
                rough=True,
                learn_thresholds=False,
            )
        for held in results.values():
            if held.status != "ok":
                raise InputError(f"The audit could not score the texts: {held.reason}")
        return [results[setup] for setup in setups]


def _offers(labels: Labels, sizes: Array, registry: Registry) -> Iterator[tuple[Setup, float]]:
    """Setups, the most useful first, with about how many counts each makes of texts of `sizes`."""
    most_terms = max(MOST_WEIGHTS // len(labels.names), LEAST_TERMS)

    def reading(
        name: str, *learners: tuple[str, str], per_byte: float, min_df: int = 1, excerpt: int = 0
    ) -> Iterator[tuple[Setup, float]]:
        tokenizer = choose("tokenizers", name, registry, {}).component
        terms = Terms(tokenizer, min_df, excerpt, most_terms, drop_template=True)
        counts = per_byte * np.minimum(sizes, excerpt or np.inf).sum()
        for learner in learners:
            # One naive Bayes for each label would take longer than all the rest together.
            if not (labels.multilabel and learner == _BAYES):
                scheme = choose("weightings", learner[0], registry).component
                classifier = choose("classifiers", learner[1], registry).component
                yield Setup(classifier, scheme, preparation=terms), counts

    yield from reading("word", _SVM, _LOGISTIC, _BAYES, per_byte=0.12)
    yield from reading(_PHRASES, _LOGISTIC, _BAYES, per_byte=0.35, excerpt=EXCERPT_BYTES)
    yield from reading(
        _CHARACTERS, _BAYES, _LOGISTIC, per_byte=1.2, min_df=2, excerpt=EXCERPT_BYTES
    )
    yield from reading(_PHRASES, _LOGISTIC, _RATIO, per_byte=0.25, min_df=2)
