"""Tracing terms back to the characters that they came from, for highlighting."""

import re

import numpy as np

from tclf.base.arrays import Array
from tclf.corpus.texts import TextChunk
from tclf.features.analyzer import Analyzer
from tclf.features.strings import Strings, character_offsets

_REACH = 1000
"""How many characters ahead a token from Python code is looked for."""


def locate_terms(analyzer: Analyzer, text: str) -> tuple[Strings, Array, Array]:
    """A text's terms, with the start and end of each. An end not past its start means unknown."""
    packed = Strings.packed(*TextChunk.of([text]))
    tokens, rows = analyzer.tokens(packed)
    spaced = analyzer.refine(tokens).joined(gap=1)
    terms, _ = analyzer.grams(spaced, rows)
    # A term of nothing but a space lies between two tokens, and comes out with first > last.
    first = spaced.ends.searchsorted(terms.starts, "right").clip(max=tokens.size - 1)
    last = (spaced.starts.searchsorted(terms.ends) - 1).clip(min=0)
    if not analyzer.compiled:
        starts, ends = _search(tokens.decode(), text)
        return terms, starts[first], np.where(ends[first] > 0, ends[last], 0)
    # Character n-grams begin and end inside tokens.
    starts = tokens.starts[first] + (terms.starts - spaced.starts[first]).clip(min=0)
    ends = tokens.ends[last] - (spaced.ends[last] - terms.ends).clip(min=0)
    origins = _origins(analyzer, packed, text)
    return terms, origins[starts.clip(max=len(origins) - 1), 0], origins[(ends - 1).clip(min=0), 1]


def _origins(analyzer: Analyzer, packed: Strings, text: str) -> Array:
    """For each byte of the normalised text, the range of characters that it came from."""
    normalise = analyzer.tokenizer.normalise
    offsets = character_offsets(packed.data[: packed.ends[0]])
    sizes, ends = np.diff(offsets), np.arange(1, len(text) + 1)
    _, clusters = analyzer.scanner.fold(packed)
    for start, end in offsets.searchsorted([clusters.starts, clusters.ends]).T:
        whole, pieces = normalise(text[start:end]), list(map(normalise, text[start:end]))
        lengths, size = [len(piece.encode()) for piece in pieces], len(whole.encode())
        if sum(lengths) == size:
            sizes[start:end] = lengths
        else:
            sizes[start:end], sizes[start], ends[start] = 0, size, end
    return np.column_stack([np.arange(len(text)), ends]).repeat(sizes, axis=0)


def _search(tokens: list[str], text: str) -> tuple[Array, Array]:
    """Where each token next occurs in any case, or (0, 0)."""
    places, position = np.zeros((len(tokens), 2), np.int64), 0
    for number, token in enumerate(tokens):
        pattern = re.compile(re.escape(token), re.IGNORECASE)
        if match := pattern.search(text, position, position + len(token) + _REACH):
            places[number], position = match.span(), match.end()
    return places[:, 0], places[:, 1]
