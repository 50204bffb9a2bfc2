"""From terms to counts of the columns that a model knows."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

END = 0xFF
"""Ends each packed term. It is never part of UTF-8."""
_DECODED_END = bytes([END]).decode(errors="surrogateescape")
_SEARCH_COST = 40
"""One binary search takes as long as putting this many terms in a dictionary."""


class TermCounts(NamedTuple):
    """Texts by terms, as a sparse matrix holds them. A row is in order of first appearance."""

    indptr: np.ndarray
    indices: np.ndarray
    data: np.ndarray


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
        terms = self.packed.decode(errors="surrogateescape").split(_DECODED_END)
        return dict(zip(terms, range(len(self)), strict=False))

    def _search(self, term: str) -> int | None:
        column = bisect_left(self, term)
        return column if column < len(self) and self[column] == term else None

    def __reduce__(self) -> tuple[Any, ...]:
        return KnownTerms, (self.packed,)
