"""Sharing a score out among the words of a text, as they were typed."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from typing import Any

import numpy as np

_GRID = 2.0**44
Word = tuple[int, int, float]
"""The start and end of a piece of a text, and what it adds to a score."""


@dataclass(frozen=True)
class Example:
    """A training text, and how similar the encoder finds it to the one explained, from 0 to 1."""

    text: str
    label: Any
    similarity: float


@dataclass(frozen=True)
class Explanation:
    """One class's score for one text."""

    text: str
    label: Any
    probability: float
    score: float
    intercept: float
    contributions: list[tuple[str, float]]
    """Each known term and what it adds, strongest first. Character n-grams are in «guillemets»."""
    additive: bool
    """Whether these and the intercept add up to the score, as in every linear model.

    Otherwise a contribution is how far the class's lead falls when that one term is left out.
    """
    words: list[Word]
    """The pieces of the text, in order. Their shares have the same sum as the contributions."""
    encoder: str | None = None
    """The name of the model's encoder, if it has one."""
    meaning: float | None = None
    """The rest of the score: what the encoder adds, if the words were unsure enough to ask it."""
    examples: Sequence[Example] = ()
    """The nearest training texts, if the model stores any."""

    @property
    def by_word(self) -> list[tuple[str, float]]:
        """Each word as it was typed, with what all its occurrences add, strongest first."""
        return by_word(self.text, self.words)

    def record(self) -> dict[str, Any]:
        """As JSON holds it."""
        encoder = {
            "name": self.encoder,
            "consulted": self.meaning is not None,
            "contribution": self.meaning or 0.0,
            "examples": list(map(asdict, self.examples)),
        }
        return {
            "text": self.text,
            "label": self.label,
            "probability": self.probability,
            "score": self.score,
            "intercept": self.intercept,
            "contributions": [{"term": term, "contribution": c} for term, c in self.contributions],
            "additive": self.additive,
            "words": [
                {"start": start, "end": end, "word": self.text[start:end], "contribution": share}
                for start, end, share in self.words
            ],
            "encoder": None if self.encoder is None else encoder,
        }


def strongest_first(shares: Iterable[tuple[str, float]]) -> list[tuple[str, float]]:
    totals: dict[str, float] = defaultdict(float)
    for name, share in shares:
        totals[name] += share
    return sorted(totals.items(), key=lambda pair: -abs(pair[1]))


def by_word(text: str, words: list[Word]) -> list[tuple[str, float]]:
    return strongest_first((text[start:end], share) for start, end, share in words if share)


def words_of(texts: Sequence[str], places: np.ndarray, shares: np.ndarray) -> list[list[Word]]:
    """`places` are ranges of the texts laid end to end, and each adds one of the `shares`.

    Terms overlap, so each is spread evenly over its characters, which are then summed word by word.
    """
    starts, ends = places.clip(0).T
    size = sum(map(len, texts)) + 1
    # On a grid the running sum is exact, so no text's words depend on the texts before it.
    rates = np.rint(shares / np.maximum(ends - starts, 1) * _GRID) / _GRID
    heat = np.cumsum(np.bincount(starts, rates, size) - np.bincount(ends, rates, size), dtype=float)
    words, first = [], 0
    for text in texts:
        pieces = [piece.span(1) for piece in _piece_pattern().finditer(text)]
        # The space between two words goes to the second.
        bounds = [0, *(end for _, end in pieces[:-1])]
        own, first = heat[first : first + len(text)], first + len(text)
        sums = np.add.reduceat(own, bounds).tolist() if pieces else []
        words.append([(*piece, share) for piece, share in zip(pieces, sums, strict=True)])
    return words


@cache
def _piece_pattern() -> Any:
    import regex

    unspaced = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
    letters = rf"[\w--{unspaced}]+"
    flag = r"\p{Regional_Indicator}{1,2}"  # \X would count back to the first of a run, each time.
    return regex.compile(rf"(?V1)\s*({letters}(?:['’]{letters})*|{flag}|\X)")
