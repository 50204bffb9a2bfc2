"""From a text to its terms, and from those to the columns that a model knows."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from .placing import TokenSpans, term_places
from .rules import TokenRules
from .scanning import Remembered, Span, TokenFinder

END = 0xFF
"""Ends each packed term. It is never part of UTF-8."""
_REACH = 1000
"""How many characters ahead a token from a tokenizer's own `split` is looked for."""
_SEARCH_COST = 40
"""One binary search takes as long as putting this many terms in a dictionary."""
_SHORT_ROW = 256


class TermCounts(NamedTuple):
    """Texts by terms, as a sparse matrix holds them. A row is in order of first appearance."""

    indptr: np.ndarray
    indices: np.ndarray
    data: np.ndarray


@dataclass(frozen=True, eq=False)
class TermFinder:
    """Cuts a text into tokens, drops stop words, refines the rest, and forms n-grams."""

    tokenizer: Any
    """It has the methods of `TokenRules`."""
    ngrams: tuple[int, int]
    stop_words: frozenset[str]
    """Normalised."""
    split: Callable[[str], Iterable[str]] | None = None
    """The tokenizer's own code, if that takes the place of its rules for characters."""

    @cached_property
    def unit(self) -> str:
        return self.tokenizer.unit()

    @cached_property
    def refines(self) -> bool:
        return type(self.tokenizer).refine is not TokenRules.refine

    def terms(self, text: str) -> list[str]:
        tokens = [token for token in self._tokens(text) if token not in self.stop_words]
        return self._terms_of(self._refined(tokens))

    def located(self, texts: Sequence[str]) -> tuple[list[list[str]], np.ndarray]:
        """Each text's terms, and their starts and ends in the texts laid end to end."""
        terms, found = [], []
        for text in texts:
            if self.split:
                tokens = self._tokens(text)
                spans, origins = _searched(tokens, text)
            else:
                tokens, spans, origins = self._finder.located(text)
            if self.stop_words:
                kept = [n for n, token in enumerate(tokens) if token not in self.stop_words]
                tokens, spans = [tokens[n] for n in kept], [spans[n] for n in kept]
            tokens = self._refined(tokens)
            terms.append(self._terms_of(tokens))
            found.append(TokenSpans(spans, list(map(len, tokens)), origins))
        return terms, term_places(texts, found, self.unit, self.ngrams)

    def _terms_of(self, tokens: list[str]) -> list[str]:
        if self.unit == "tokens" and self.ngrams == (1, 1):
            return tokens
        if self.unit == "tokens":
            return list(map(" ".join, self._runs(tokens)))
        if self.unit == "characters":
            return list(self._runs(" ".join(tokens)))
        return list(chain.from_iterable(map(self._within.__getitem__, tokens)))

    def _tokens(self, text: str) -> list[str]:
        return list(self.split(text)) if self.split else self._finder.tokens(text)

    def _refined(self, tokens: list[str]) -> list[str]:
        return list(map(self._refinements.__getitem__, tokens)) if self.refines else tokens

    def _runs(self, row: Sequence[Any]) -> Iterable[Any]:
        """The n-grams of a row, by start and then by length."""
        low, high = self.ngrams
        if self.unit == "characters within tokens":
            low = min(low, len(row))  # A token too short for any n-gram stands whole.
        cuts = _short_cuts if len(row) < _SHORT_ROW else _cuts
        return map(row.__getitem__, cuts(len(row), low, high))

    @cached_property
    def _finder(self) -> TokenFinder:
        return TokenFinder(self.tokenizer)

    @cached_property
    def _refinements(self) -> Remembered:
        return Remembered(lambda token: next(iter(self.tokenizer.refine([token]))))

    @cached_property
    def _within(self) -> Remembered:
        return Remembered(lambda token: list(self._runs(f" {token} ")))

    def __reduce__(self) -> tuple[Any, ...]:
        return TermFinder, (self.tokenizer, self.ngrams, self.stop_words, self.split)


class KnownTerms:
    """Distinct terms in code-point order, packed as UTF-8 with `END` after each."""

    def __init__(self, packed: bytes) -> None:
        self.packed = packed
        self.ends = np.flatnonzero(np.frombuffer(packed, np.uint8) == END)
        self._searches = 0

    @classmethod
    def of(cls, data: np.ndarray, offsets: np.ndarray) -> "KnownTerms":
        """From terms that lie end to end."""
        return cls(np.insert(data, offsets[1:], END).tobytes())

    def __len__(self) -> int:
        return len(self.ends)

    def __getitem__(self, column: int) -> str:
        start = self.ends[column - 1] + 1 if column else 0
        return self.packed[start : self.ends[column]].decode()

    def take(self, kept: np.ndarray) -> "KnownTerms":
        """The terms for which `kept` is true."""
        sizes = np.diff(self.ends, prepend=-1)
        return KnownTerms(np.frombuffer(self.packed, np.uint8)[kept.repeat(sizes)].tobytes())

    def columns(self, terms: list[str]) -> Iterable[int | None]:
        """A few terms are searched for, so that a first answer need not wait for an index."""
        self._searches += len(terms)
        if self._searches * _SEARCH_COST < len(self) and "index" not in vars(self):
            return map(self._search, terms)
        return map(self.index.get, terms)

    def count(self, rows: Iterable[list[str]]) -> TermCounts:
        indptr, indices, data = [0], list[Any](), list[int]()
        for terms in rows:
            counted = Counter(self.columns(terms))
            counted.pop(None, None)
            indices += counted
            data += counted.values()
            indptr.append(len(indices))
        return TermCounts(np.array(indptr), np.array(indices, np.int32), np.array(data, np.float32))

    @cached_property
    def index(self) -> dict[str, int]:
        terms = self.packed.decode(errors="surrogateescape").split(chr(0xDC00 + END))
        return dict(zip(terms, range(len(self)), strict=False))

    def _search(self, term: str) -> int | None:
        column = bisect_left(self, term)
        return column if column < len(self) and self[column] == term else None

    def __reduce__(self) -> tuple[Any, ...]:
        return KnownTerms, (self.packed,)


def excerpt(text: str, size: int) -> str:
    """A text's first `size` bytes or, if that is negative, its last. With 0, all of it.

    The cut moves inwards to a space or, where there is none, to the start of a character.
    """
    if not size or len(data := text.encode()) <= abs(size):
        return text
    if size > 0:
        space = re.match(rb"(?s).+(?=[\0- ])", data[: size + 1])
        return (space[0] if space else data[:size]).decode(errors="ignore")
    space = re.search(rb"(?s)[\0- ].*", data[size:])
    return (space[0] if space else data[size:]).decode(errors="ignore")


def _cuts(size: int, low: int, high: int) -> Iterable[slice]:
    return (
        slice(start, end)
        for start in range(size)
        for end in range(start + low, min(start + high, size) + 1)
    )


@lru_cache(4 * _SHORT_ROW)
def _short_cuts(size: int, low: int, high: int) -> Iterable[slice]:
    return list(_cuts(size, low, high))


def _searched(tokens: list[str], text: str) -> tuple[list[Span], list[Span] | None]:
    """Where each token next occurs, in any case. One that is not found stands for all the text."""
    origins = [*((place, place + 1) for place in range(len(text))), (0, len(text))]
    spans, position = [], 0
    for token in tokens:
        pattern = re.compile(re.escape(token), re.IGNORECASE)
        if token and (match := pattern.search(text, position, position + len(token) + _REACH)):
            spans.append(match.span())
            position = match.end()
        else:
            spans.append((len(text), len(text) + 1))
    return spans, origins
