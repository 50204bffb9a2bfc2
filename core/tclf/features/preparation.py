"""What texts become before anything is learned from them."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from tclf.base.arrays import Array, Matrix
from tclf.base.labels import Labels
from tclf.corpus.texts import Texts
from tclf.features.counting import Spread, count_terms
from tclf.features.excerpts import excerpts
from tclf.features.tokenizer import Tokenizer
from tclf.features.training import TrainingSet
from tclf.features.vocabulary import Vocabulary

TEMPLATE_TEXTS, TEMPLATE_SHARE = 20, 0.15
"""A template's terms take up the length of every text, and their weights stand in for the
intercept, so a text without them is misjudged. Ordinary texts share far fewer terms than this."""


class Preparation:
    """Done once for a corpus and shared by all its splits, so it never sees a label.

    This one leaves the texts as they are. Others give any array with a row for each text.
    """

    def prepare(self, texts: Texts, jobs: int | None, spread: Spread | None = None) -> Any:
        """`spread` is a cluster's workers, for those that can use them."""
        strings = np.empty(len(texts), object)
        strings[:] = list(texts)
        return strings

    def settings(self) -> Hashable:
        """All that decides the result, beside the texts and the code of the components."""
        return ()

    def seconds_a_text(self) -> float:
        """What the latest `prepare` adds to a setup's costs, even if a cache spared it the work."""
        return 0.0


@dataclass(frozen=True, eq=False)
class Counts:
    matrix: Matrix
    vocabulary: Vocabulary
    min_df: int

    def training_set(self, labels: Labels, rows: Array | None, threads: int = 1) -> TrainingSet:
        return TrainingSet(self.matrix, labels, rows, self.min_df, threads, self.vocabulary.terms)


@dataclass(frozen=True, eq=False)
class Terms(Preparation):
    """Counts of a tokenizer's terms."""

    tokenizer: Tokenizer
    min_df: int = 1
    excerpt: int = 0
    """If not 0, only this many bytes of a text are read: its first or, if negative, its last."""
    most: int | None = None
    """`min_df` rises until no more terms than this are left."""
    drop_template: bool = False
    """Whether to leave out the terms that every text has, if they are much of what it has."""

    def prepare(self, texts: Texts, jobs: int | None, spread: Spread | None = None) -> Counts:
        min_df = self.min_df

        def keep(df: Array) -> Array:
            nonlocal min_df
            if self.most is not None and len(df) > self.most:
                first_left_out = len(df) - self.most - 1
                min_df = max(min_df, int(np.partition(df, first_left_out)[first_left_out]) + 1)
            # A term that is too rare in the whole corpus is too rare in every part of it.
            kept, everywhere = df >= min_df, df == len(texts)
            if self.drop_template and len(texts) >= TEMPLATE_TEXTS:
                is_template = df[everywhere].sum() >= TEMPLATE_SHARE * df.sum()
                if is_template and (kept & ~everywhere).any():
                    kept &= ~everywhere
            return kept

        parts = excerpts(texts, self.excerpt)
        matrix, vocabulary = count_terms(parts, self.tokenizer, jobs=jobs, spread=spread, keep=keep)
        return Counts(matrix, vocabulary, min_df)

    def settings(self) -> Hashable:
        return self.min_df, self.excerpt, self.most, self.drop_template
