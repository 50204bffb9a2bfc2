"""Where each term of some texts was written, worked out for all of them at once.

A place is a start and an end in the texts laid end to end. Terms are n-grams of units, which are
tokens or characters, and the units lie in rows that no n-gram crosses.
"""

import re
from collections.abc import Iterable, Mapping, Sequence, Sized
from itertools import chain

import numpy as np

from .scanning import Span

Origins = list[Span] | None
"""The range of a text that each normalised character came from, or None if none has moved."""
_REACH = 1000
"""How many characters ahead a token from a tokenizer's own `split` is looked for."""


def character_origins(
    text: str, clusters: Iterable[Span], normal_forms: Mapping[str, str]
) -> Origins:
    origins: list[Span] = []
    done = 0
    for start, end in clusters:
        size = len(normal_forms[text[start:end]])
        singly = [(at, at + 1) for at in range(start, end) for _ in normal_forms[text[at]]]
        origins += _unmoved(done, start)
        origins += singly if len(singly) == size else [(start, end)] * size
        done = end
    return [*origins, *_unmoved(done, len(text))] if done else None


def searched(tokens: list[str], text: str) -> tuple[list[Span], Origins]:
    """Where each token next occurs, in any case. One that is not found stands for all the text."""
    origins = [*_unmoved(0, len(text)), (0, len(text))]
    spans, position = [], 0
    for token in tokens:
        pattern = re.compile(re.escape(token), re.IGNORECASE)
        if token and (match := pattern.search(text, position, position + len(token) + _REACH)):
            spans.append(match.span())
            position = match.end()
        else:
            spans.append((len(text), len(text) + 1))
    return spans, origins


def term_places(
    texts: Sequence[str],
    tokens: list[list[str]],
    token_spans: list[list[Span]],
    text_origins: list[Origins],
    unit: str,
    ngrams: tuple[int, int],
) -> np.ndarray:
    """Each list has an item for each text. A stem may be shorter than its span."""
    origins, spans = _laid_end_to_end(texts, token_spans, text_origins)
    counts = _lengths(tokens)
    if unit == "tokens":
        units = np.stack([origins[spans[:, 0], 0], origins[spans[:, 1] - 1, 1]], 1)
        return _ngrams(units, counts, *ngrams)
    sizes = _lengths(chain.from_iterable(tokens))
    units, befores, afters = _padded_characters(origins, spans, sizes)
    if unit != "characters":
        # A token too short for any n-gram stands whole.
        return _ngrams(units, sizes + 2, np.minimum(ngrams[0], sizes + 2), ngrams[1])
    # One space joins two tokens. It begins where the next one does, and ends with the last.
    units[afters[:-1], 0] = units[befores[1:], 0]
    lasts = np.cumsum(counts)[counts > 0] - 1
    row_sizes = np.diff(np.cumsum(sizes + 1)[lasts], prepend=0) - 1
    return _ngrams(np.delete(units, np.append(befores, afters[lasts]), 0), row_sizes, *ngrams)


def _laid_end_to_end(
    texts: Sequence[str], spans: list[list[Span]], own: list[Origins]
) -> tuple[np.ndarray, np.ndarray]:
    """The origins of all the texts' characters, and their tokens' ranges of those."""
    moved = np.array([ranges is not None for ranges in own], bool)
    known, sizes = [ranges for ranges in own if ranges is not None], _lengths(texts)
    text_starts = _starts(sizes)
    sizes[moved] = _lengths(known)
    origins = _steps(sizes)[:, None] + [0, 1]
    origins[moved.repeat(sizes)] = _pairs(known)
    origins += text_starts.repeat(sizes)[:, None]
    return origins, _pairs(spans) + _starts(sizes).repeat(_lengths(spans))[:, None]


def _padded_characters(
    origins: np.ndarray, spans: np.ndarray, sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each token's characters between two spaces, and the positions of those spaces."""
    token = np.arange(len(sizes)).repeat(sizes + 2)
    last = np.minimum(sizes, spans[:, 1] - spans[:, 0]).clip(min=1) - 1
    units = origins[spans[token, 0] + (_steps(sizes + 2) - 1).clip(0, last[token])]
    befores = _starts(sizes + 2)
    afters = befores + sizes + 1
    # A space takes no room: it shares the nearest character's.
    units[befores, 1] = units[befores, 0] + 1
    units[afters, 0] = units[afters, 1] - 1
    return units, befores, afters


def _ngrams(units: np.ndarray, sizes: np.ndarray, low: int | np.ndarray, high: int) -> np.ndarray:
    """By start and then by length, in rows of these sizes. `low` may differ between rows."""
    room = np.minimum(sizes.repeat(sizes) - _steps(sizes), high)
    shortest = np.broadcast_to(low, sizes.shape).repeat(sizes)
    counts = (room - shortest + 1).clip(min=0)
    firsts = np.arange(len(units)).repeat(counts)
    ends = units[firsts + shortest[firsts] + _steps(counts) - 1, 1]
    return np.stack([np.minimum(units[firsts, 0], ends - 1), ends], 1)


def _unmoved(start: int, end: int) -> Iterable[Span]:
    return zip(range(start, end), range(start + 1, end + 1), strict=True)


def _lengths(items: Iterable[Sized]) -> np.ndarray:
    return np.fromiter(map(len, items), int)


def _pairs(lists: list[list[Span]]) -> np.ndarray:
    numbers = chain.from_iterable(chain.from_iterable(lists))
    return np.fromiter(numbers, int).reshape(-1, 2)


def _starts(sizes: np.ndarray) -> np.ndarray:
    return np.cumsum(sizes) - sizes


def _steps(sizes: np.ndarray) -> np.ndarray:
    """0 up to each size in turn: for 2 and 3, it is 0 1 0 1 2."""
    return np.arange(sizes.sum()) - _starts(sizes).repeat(sizes)
