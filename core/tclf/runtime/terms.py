"""From a text to its terms, and to where each was written."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache, partial
from itertools import chain
from typing import Any

import numpy as np

from .placing import Origins, character_origins, searched, term_places
from .rules import TokenRules
from .scanning import ASCII, Span, clusters, kind_letter, plain_forms, role_letter, token_spans

_MOST_REMEMBERED = 1 << 15  # So that a long-running server stays the same size.
_LONGEST_REMEMBERED = 64
_SHORT_ROW = 256


class Remembered(dict[Any, Any]):
    """The results of a function, each worked out when it is first looked up."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self._function = function

    def __missing__(self, key: Any) -> Any:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        value = self._function(key)
        if not isinstance(key, str) or len(key) <= _LONGEST_REMEMBERED:
            self[key] = value
        return value


class TermFinder:
    """Cuts a text into tokens, drops stop words, refines the rest, and forms n-grams.

    The stop words are normalised. `split` is the tokenizer's own code, if that takes the place of
    its rules for characters.
    """

    def __init__(
        self,
        tokenizer: Any,
        ngrams: tuple[int, int],
        stop_words: frozenset[str],
        split: Callable[[str], Iterable[str]] | None = None,
    ) -> None:
        self.tokenizer, self.ngrams, self.stop_words = tokenizer, ngrams, stop_words
        self.split = split
        self.unit: str = tokenizer.unit()
        self.refines = type(tokenizer).refine is not TokenRules.refine
        self._kinds = Remembered(partial(kind_letter, tokenizer))
        self._roles = Remembered(lambda code: role_letter(tokenizer, code, code in self._plain))
        self._normal_forms = Remembered(tokenizer.normalise)
        self._refinements = Remembered(lambda token: next(iter(tokenizer.refine([token]))))
        self._grams_within = Remembered(lambda token: list(self._runs(f" {token} ")))

    def terms(self, text: str) -> list[str]:
        tokens = list(self.split(text)) if self.split else self._scanned(text)[0]
        tokens = [token for token in tokens if token not in self.stop_words]
        return self._terms_of(self._refined(tokens))

    def located(self, texts: Sequence[str]) -> tuple[list[list[str]], np.ndarray]:
        """Each text's terms, and their starts and ends in the texts laid end to end."""
        all_tokens, all_spans, all_origins = [], [], list[Origins]()
        for text in texts:
            if self.split:
                tokens = list(self.split(text))
                spans, origins = searched(tokens, text)
            else:
                tokens, spans = self._scanned(text)
                origins = character_origins(text, self._clusters(text), self._normal_forms)
            if self.stop_words:
                kept = [n for n, token in enumerate(tokens) if token not in self.stop_words]
                tokens, spans = [tokens[n] for n in kept], [spans[n] for n in kept]
            all_tokens.append(self._refined(tokens))
            all_spans.append(spans)
            all_origins.append(origins)
        places = term_places(texts, all_tokens, all_spans, all_origins, self.unit, self.ngrams)
        return list(map(self._terms_of, all_tokens)), places

    def _scanned(self, text: str) -> tuple[list[str], list[Span]]:
        """The tokens, and their ranges of the normalised text."""
        pieces, done = list[str](), 0
        for start, end in self._clusters(text):
            pieces += text[done:start].translate(self._plain), self._normal_forms[text[start:end]]
            done = end
        normal = "".join(pieces) + text[done:].translate(self._plain)
        spans = token_spans(normal.translate(self._kinds), self.tokenizer.shortest)
        return [normal[start:end] for start, end in spans], spans

    def _clusters(self, text: str) -> Iterable[Span]:
        if text.isascii() and len(self._plain) == ASCII:
            return ()
        return clusters(text.translate(self._roles))

    def _refined(self, tokens: list[str]) -> list[str]:
        return list(map(self._refinements.__getitem__, tokens)) if self.refines else tokens

    def _terms_of(self, tokens: list[str]) -> list[str]:
        if self.unit == "tokens" and self.ngrams == (1, 1):
            return tokens
        if self.unit == "tokens":
            return list(map(" ".join, self._runs(tokens)))
        if self.unit == "characters":
            return list(self._runs(" ".join(tokens)))
        return list(chain.from_iterable(map(self._grams_within.__getitem__, tokens)))

    def _runs(self, row: Sequence[Any]) -> Iterable[Any]:
        """The n-grams of a row, by start and then by length."""
        low, high = self.ngrams
        if self.unit == "characters within tokens":
            low = min(low, len(row))  # A token too short for any n-gram stands whole.
        cuts = _short_cuts if len(row) < _SHORT_ROW else _cuts
        return map(row.__getitem__, cuts(len(row), low, high))

    @cached_property
    def _plain(self) -> dict[int, str]:
        return plain_forms(self.tokenizer)

    def __reduce__(self) -> tuple[Any, ...]:
        return TermFinder, (self.tokenizer, self.ngrams, self.stop_words, self.split)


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
