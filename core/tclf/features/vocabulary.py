"""The terms that a matrix's columns stand for, and counting new texts over just those."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import chain, starmap
from typing import Any

import numpy as np

from tclf.base.arrays import Array, Matrix
from tclf.base.errors import InputError
from tclf.corpus.texts import TextChunk, Texts
from tclf.features.strings import Strings, StringTable
from tclf.features.tallies import batches_of_terms, stacked, tally
from tclf.features.tokenizer import Tokenizer, as_tokenizer
from tclf.features.workers import in_processes, in_threads


class Vocabulary:
    """Distinct terms, packed in the order of their columns. Threads may share one."""

    def __init__(self, tokenizer: Tokenizer, terms: Strings) -> None:
        self.tokenizer = tokenizer
        self._terms = terms
        self._table: StringTable | None = None

    def __len__(self) -> int:
        return self._terms.size

    def terms(self, columns: Sequence[int] | Array | None = None) -> list[str]:
        chosen = self._terms if columns is None else self._terms.pick(np.asarray(columns, np.int64))
        return chosen.decode()

    def take(self, columns: Sequence[int] | Array) -> "Vocabulary":
        """Only these columns, which must be in rising order."""
        return Vocabulary(self.tokenizer, self._terms.pick(np.asarray(columns, np.int64)).joined())

    def count(self, texts: Any, jobs: int | None = None) -> Matrix:
        """Counts of the known terms, each row in order of first appearance."""
        texts = Texts.of(texts)
        self._lookup()  # Made before the threads need it.

        def count(batches: Iterable[tuple[Strings, Array]]) -> list[Matrix]:
            return list(starmap(self._tally, batches))

        analyse = partial(batches_of_terms, self.tokenizer)
        if self.tokenizer.analyzer().compiled:
            shards = in_threads(lambda shard: count(analyse(shard)), texts, jobs)
        else:  # The table is too large to send to other processes, so they send terms back.
            shards = map(count, in_processes(lambda shard: list(analyse(shard)), texts, jobs))
        return stacked(chain.from_iterable(shards), len(texts), len(self))

    def count_batch(self, texts: TextChunk) -> Matrix:
        """As `count` but in int32, for one batch, which needs no threads and no stacking."""
        return self._tally(*self.tokenizer.analyzer().terms(Strings.packed(*texts)))

    def to_arrays(self) -> dict[str, Array]:
        """Term i is the UTF-8 in `bytes[offsets[i]:offsets[i + 1]]`."""
        offsets = self._terms.offsets()
        return {"bytes": self._terms.data[: offsets[-1]], "offsets": offsets}

    @classmethod
    def from_arrays(cls, tokenizer: Any, arrays: Mapping[str, Array]) -> "Vocabulary":
        """The inverse of `to_arrays`, for arrays that may have been damaged."""
        if "bytes" not in arrays or "offsets" not in arrays:
            raise _damaged("its terms are missing")
        data, offsets = arrays["bytes"], arrays["offsets"]
        if (data.dtype, data.ndim, offsets.dtype.kind, offsets.ndim) != (np.uint8, 1, "i", 1):
            raise _damaged("its arrays are of the wrong type")
        spans_all = len(offsets) and offsets[0] == 0 and offsets[-1] == len(data)
        if not spans_all or (offsets[1:] < offsets[:-1]).any():
            raise _damaged("its offsets do not match its terms")
        terms = Strings.packed(data, offsets)
        try:
            data.tobytes().decode()
        except UnicodeDecodeError:
            raise _damaged("its terms are not UTF-8") from None
        if (terms.data[terms.starts] & 0xC0 == 0x80).any():
            raise _damaged("a term starts inside a character")
        vocabulary = cls(as_tokenizer(tokenizer), terms)
        if vocabulary._lookup().size != terms.size:
            raise _damaged("a term is repeated")
        return vocabulary

    def __getstate__(self) -> tuple[Tokenizer, dict[str, Array]]:
        return self.tokenizer, self.to_arrays()

    def __setstate__(self, state: tuple[Tokenizer, dict[str, Array]]) -> None:
        self.tokenizer, arrays = state
        self._terms, self._table = Strings.packed(arrays["bytes"], arrays["offsets"]), None

    def _tally(self, terms: Strings, rows: Array) -> Matrix:
        return tally(self._lookup().find(terms), rows, len(self))

    def _lookup(self) -> StringTable:
        if self._table is None:
            self._table = StringTable.of(self._terms)
        return self._table


def _damaged(reason: str) -> InputError:
    return InputError(f"The vocabulary is damaged: {reason}.")
