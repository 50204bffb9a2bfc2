"""Where each term of some texts was written, worked out for all of them at once.

A place is a start and an end in the texts laid end to end. Terms are n-grams of units, which are
tokens or characters, and the units lie in rows that no n-gram crosses.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from .scanning import Span


class TokenSpans(NamedTuple):
    """The tokens of one text."""

    spans: list[Span]
    """Ranges of `origins`."""
    sizes: list[int]
    """Their lengths in the end, which a stemmer may have changed."""
    origins: list[Span] | None
    """The range of the text that each character came from, or None if each is where it was."""


def term_places(
    texts: Sequence[str], found: list[TokenSpans], unit: str, ngrams: tuple[int, int]
) -> np.ndarray:
    origins, spans = _laid_end_to_end(texts, found)
    counts = np.array([len(tokens.spans) for tokens in found], int)
    if unit == "tokens":
        units = np.stack([origins[spans[:, 0], 0], origins[spans[:, 1] - 1, 1]], 1)
        return _ngrams(units, counts, *ngrams)
    sizes = np.fromiter(chain.from_iterable(tokens.sizes for tokens in found), int)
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
    texts: Sequence[str], found: list[TokenSpans]
) -> tuple[np.ndarray, np.ndarray]:
    """The origins of all the texts' characters, and their tokens' ranges of those."""
    lengths = np.array(list(map(len, texts)), int)
    own = [tokens.origins for tokens in found]
    sizes = np.array([n if o is None else len(o) for n, o in zip(lengths, own, strict=True)], int)
    origins = _steps(sizes)[:, None] + [0, 1]
    moved = np.array([ranges is not None for ranges in own], bool)
    origins[moved.repeat(sizes)] = _pairs([ranges for ranges in own if ranges])
    origins += _starts(lengths).repeat(sizes)[:, None]
    spans = _pairs([tokens.spans for tokens in found])
    return origins, spans + _starts(sizes).repeat([len(t.spans) for t in found])[:, None]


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


def _pairs(lists: list[list[Span]]) -> np.ndarray:
    numbers = chain.from_iterable(chain.from_iterable(lists))
    return np.fromiter(numbers, int).reshape(-1, 2)


def _starts(sizes: np.ndarray) -> np.ndarray:
    return np.cumsum(sizes) - sizes


def _steps(sizes: np.ndarray) -> np.ndarray:
    """0 up to each size in turn: for 2 and 3, it is 0 1 0 1 2."""
    return np.arange(sizes.sum()) - _starts(sizes).repeat(sizes)
