"""A trained model: from texts to scores, labels and probabilities."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from tclf.base.arrays import Array
from tclf.base.labels import Labels
from tclf.base.registry import Entry
from tclf.corpus.texts import TextChunk, Texts
from tclf.features.tallies import BATCH_BYTES
from tclf.features.training import Training
from tclf.features.vocabulary import Vocabulary
from tclf.features.workers import in_threads, shards
from tclf.kernels.scoring import keep_excerpts
from tclf.learning.decision import Decision
from tclf.model.calibration import Calibration
from tclf.model.scorers import LinearScorer, Scorer

PART_CELLS = 1 << 21


@dataclass(frozen=True, eq=False)
class View:
    """One way of cutting texts into terms, and the scorers that read its counts."""

    vocabulary: Vocabulary
    presence: Array
    """The share of training texts that hold each term. Scores do not depend on it."""
    scorers: list[Scorer]
    excerpt: int = 0
    """If not 0, only this many bytes of a text are read: its first or, if negative, its last."""

    @classmethod
    def of(cls, vocabulary: Vocabulary, training: Training, scorers: Sequence[Scorer]) -> "View":
        """From scorers over the training vocabulary, less the terms that affect no score."""
        needed = np.flatnonzero(np.any([scorer.needed() for scorer in scorers], 0))
        whole = len(needed) == len(training.vocabulary)
        return cls(
            vocabulary.take(training.vocabulary[needed]),
            (training.stats.df[needed] / len(training.labels)).astype(np.float32),
            [s if whole and isinstance(s, LinearScorer) else s.over(needed) for s in scorers],
        )


@dataclass(frozen=True, eq=False)
class Model:
    """A text's scores are the intercept plus what every scorer of every view adds."""

    classes: tuple[Any, ...]
    views: list[View]
    intercept: Array
    decision: Decision = field(default_factory=Decision)
    calibration: Calibration = field(default_factory=Calibration)
    about: dict[str, Any] = field(default_factory=dict)
    """How it was trained, as JSON. Scores do not depend on it."""
    entries: tuple[Entry, ...] = ()
    """The registered names that it was built from."""

    @property
    def multilabel(self) -> bool:
        return self.decision.thresholds is not None

    @property
    def linear(self) -> bool:
        return all(isinstance(s, LinearScorer) for view in self.views for s in view.scorers)

    @property
    def terms(self) -> int:
        return sum(len(view.vocabulary) for view in self.views)

    def scores(self, texts: Any, jobs: int | None = None) -> Array:
        """Text-by-class. Each row depends on its own text alone."""
        parts = list(self.scores_in_parts(Texts.of(texts), jobs))
        return parts[0] if len(parts) == 1 else np.vstack([self.intercept[None][:0], *parts])

    def scores_in_parts(self, texts: Texts, jobs: int | None) -> Iterator[Array]:
        """The same scores some rows at a time, so that many classes cannot fill the memory."""
        rows = max(PART_CELLS // len(self.classes), 1)
        compiled = all(view.vocabulary.tokenizer.analyzer().compiled for view in self.views)
        if not (self.linear and compiled):
            return (self._scores(part, jobs) for part in shards(texts, texts.nbytes, rows))
        # The more tables a text is looked up in, the less text repays a second thread.
        tables = sum(len(view.scorers) for view in self.views) * (1 + len(self.classes) // 32)
        least = BATCH_BYTES // min(tables, 8)
        return in_threads(partial(self._scores, jobs=1), texts, jobs, least, rows)

    def predict(self, texts: Any, jobs: int | None = None) -> Labels:
        parts = self.scores_in_parts(Texts.of(texts), jobs)
        return Labels.joined(list(map(self.labels, parts)) or [self.labels(self.scores([]))])

    def labels(self, scores: Array) -> Labels:
        return Labels(self.classes, self.decision(scores))

    def probabilities(self, scores: Array) -> Array:
        return self.calibration(scores, self.multilabel)

    def _scores(self, part: TextChunk, jobs: int | None) -> Array:
        texts = Texts([part], spool=False)
        scores = np.empty((len(texts), len(self.classes)))
        scores[:] = self.intercept
        for view in self.views:
            counts = view.vocabulary.count(excerpts(texts, view.excerpt), jobs)
            shared: dict[Any, Any] = {}
            for scorer in view.scorers:
                scorer.add_scores(counts, scores, shared)
        return scores


def excerpts(texts: Texts, size: int) -> Texts:
    """See `View.excerpt`."""

    def cut(chunk: TextChunk) -> TextChunk:
        out, ends = chunk.data.copy(), np.zeros_like(chunk.offsets)
        keep_excerpts(out, chunk.offsets, size, ends)
        return TextChunk(out[: ends[-1]].copy(), ends)

    return Texts(map(cut, texts.chunks())) if size else texts
