"""A trained model: from texts to scores, answers and explanations."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain
from typing import Any

import numpy as np

from .counts import KnownTerms, TermCounts
from .explaining import Explanation, Word, by_word, strongest_first, words_of
from .judging import Calibration, Decision, Judgement
from .linear import LinearScorer
from .meaning import Meaning
from .terms import TermFinder, excerpt

_BATCH_CHARACTERS = 1 << 16
_BATCH_TEXTS = 1024


@dataclass(frozen=True, eq=False)
class View:
    """One way of cutting texts into terms, and the scorers that read its counts."""

    finder: TermFinder
    terms: KnownTerms
    presence: np.ndarray
    """The share of training texts that hold each term. Scores do not depend on it."""
    scorers: list[Any]
    """`LinearScorer`s, or others with its `add_scores` and `contributions`."""
    excerpt: int = 0
    """If not 0, only this many bytes of a text are read: its first or, if negative, its last."""

    def count(self, texts: Sequence[str]) -> TermCounts:
        return self.terms.count(self.finder.terms(excerpt(text, self.excerpt)) for text in texts)

    def shown(self, column: int) -> str:
        return self.terms[column] if self.finder.unit == "tokens" else f"«{self.terms[column]}»"

    def contributions(self, counts: TermCounts, numbers: np.ndarray) -> np.ndarray:
        return np.sum([scorer.contributions(counts, numbers) for scorer in self.scorers], 0)

    def occurrences(
        self, texts: Sequence[str], numbers: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Where each known term occurs in the texts laid end to end, and what it adds there."""
        parts = [excerpt(text, self.excerpt) for text in texts]
        found, places = self.finder.located(parts)
        columns = np.array(list(self.terms.columns(list(chain.from_iterable(found)))), float)
        known = ~np.isnan(columns)
        rows = np.arange(len(texts)).repeat(list(map(len, found)))[known]
        width = max(len(self.terms), 1)
        cells = rows * width + columns[known].astype(int)
        entries, entry, times = np.unique(cells, return_inverse=True, return_counts=True)
        indptr = entries.searchsorted(np.arange(len(texts) + 1) * width)
        counts = TermCounts(indptr, (entries % width).astype(np.int32), times.astype(np.float32))
        unread = np.array([len(text) - len(part) for text, part in zip(texts, parts, strict=True)])
        skipped = np.cumsum(unread) if self.excerpt < 0 else np.cumsum(unread) - unread
        shares = self.contributions(counts, numbers) / times
        return places[known] + skipped[rows, None], shares[entry]


@dataclass(frozen=True, eq=False)
class PortableModel:
    """A text's scores are the intercept plus what every scorer of every view adds."""

    classes: tuple[Any, ...]
    views: list[View]
    intercept: np.ndarray
    decision: Decision = field(default_factory=Decision)
    calibration: Calibration = field(default_factory=Calibration)
    meaning: Meaning | None = None
    """If there is an encoder, it has a say on the texts of which the views are unsure."""

    @property
    def multilabel(self) -> bool:
        return self.decision.thresholds is not None

    @cached_property
    def linear(self) -> bool:
        return all(isinstance(s, LinearScorer) for view in self.views for s in view.scorers)

    @cached_property
    def word_views(self) -> list[View]:
        """Those of whole tokens, if there are any: any text at all has some known characters."""
        return [view for view in self.views if view.finder.unit == "tokens"] or self.views

    def judge_in_parts(self, texts: Sequence[str]) -> Iterator[Judgement]:
        """Some texts at a time. Each row depends on its own text alone."""
        return self._refined(self.judge_by_words(texts), lambda rows: [texts[row] for row in rows])

    def judge_by_words(self, texts: Sequence[str]) -> Iterator[Judgement]:
        for rows in batches(texts):
            yield self.judge_by(rows.stop - rows.start, partial(_add_scores, texts[rows]))

    def judge_by(
        self, texts: int, add_scores: Callable[[View, np.ndarray], TermCounts]
    ) -> Judgement:
        """So many texts, by the views alone. `add_scores` is NumPy's, or the kernels'."""
        scores, unknown = self.intercept[None].repeat(texts, 0), np.ones(texts, bool)
        for view in self.views:
            counts = add_scores(view, scores)
            if view in self.word_views:
                unknown &= counts.indptr[1:] == counts.indptr[:-1]
        return Judgement(self.classes, self.decision, self.calibration, scores, unknown)

    def records(
        self,
        texts: Sequence[str],
        top_k: int | None = None,
        min_probability: float | None = None,
        explain: bool = False,
    ) -> list[dict[str, Any]]:
        """What `tclf predict --format json` prints."""
        records: list[dict[str, Any]] = []
        for part in self.judge_in_parts(texts):
            answers = part.records(top_k, min_probability)
            if explain:
                own = texts[len(records) : len(records) + len(part)]
                leading = self.leading_words(own, part.scores.argmax(1))
                for answer, words in zip(answers, leading, strict=True):
                    answer["words"] = words
            records += answers
        return records

    def explain(self, text: str, number: int | None = None) -> Explanation:
        """The score of a class, by default the likeliest."""
        [words] = self.judge_by_words([text])
        [judgement] = self._refined([words], lambda rows: [text])
        number = int(judgement.scores.argmax()) if number is None else number
        numbers, contributions = np.array([number]), list[tuple[str, float]]()
        for view in self.views:
            counts = view.count([text])
            terms = map(view.shown, counts.indices.tolist())
            contributions += zip(terms, view.contributions(counts, numbers).tolist(), strict=True)
        found = Explanation(
            text,
            self.classes[number],
            float(judgement.probabilities[0, number]),
            float(judgement.scores[0, number]),
            float(self.intercept[number]),
            strongest_first(contributions),
            self.linear,
            self._words([text], numbers)[0],
        )
        if self.meaning:
            return self.meaning.explained(found, number, self.meaning.unsure(words)[0])
        return found

    def leading_words(
        self, texts: Sequence[str], numbers: np.ndarray, count: int = 3
    ) -> list[list[str]]:
        """For each text, the words as typed that speak most for its class among `numbers`."""
        leading: list[list[str]] = []
        for rows in batches(texts):
            for text, words in zip(
                texts[rows], self._words(texts[rows], numbers[rows]), strict=True
            ):
                leading.append([word for word, share in by_word(text, words) if share > 0][:count])
        return leading

    def _refined(
        self,
        parts: Iterable[Judgement],
        texts_at: Callable[[np.ndarray], list[str]],
        jobs: int | None = None,
    ) -> Iterator[Judgement]:
        """The views' judgements of successive texts, after the encoder's say."""
        start = 0
        for part in parts:
            yield self.meaning.refine(part, texts_at, start, jobs) if self.meaning else part
            start += len(part)

    def _words(self, texts: Sequence[str], numbers: np.ndarray) -> list[list[Word]]:
        places, shares = zip(
            *(view.occurrences(texts, numbers) for view in self.views), strict=True
        )
        return words_of(texts, np.concatenate(places), np.concatenate(shares))


def _add_scores(texts: Sequence[str], view: View, out: np.ndarray) -> TermCounts:
    counts = view.count(texts)
    for scorer in view.scorers:
        scorer.add_scores(counts, out)
    return counts


def batches(texts: Sequence[str]) -> Iterator[slice]:
    """Runs of texts that are few enough for NumPy to work on at once."""
    start = size = 0
    for end, text in enumerate(texts, 1):
        size += len(text)
        if size > _BATCH_CHARACTERS or end - start == _BATCH_TEXTS or end == len(texts):
            yield slice(start, end)
            start, size = end, 0
