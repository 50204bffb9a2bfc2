"""Counting every term of a corpus. Shards number their own terms, and are then merged."""

import copy
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tclf.base.arrays import Array, Matrix
from tclf.base.memory import require_memory
from tclf.corpus.texts import TextChunk, Texts
from tclf.features.matrices import csr, document_frequencies, submatrix
from tclf.features.specs import create
from tclf.features.strings import Strings, StringTable
from tclf.features.tallies import REMEDY, batches_of_terms, stacked, tally
from tclf.features.tokenizer import Tokenizer, as_tokenizer
from tclf.features.vocabulary import Vocabulary
from tclf.features.workers import in_processes, in_threads


class Shard(NamedTuple):
    """Counts of `nbytes` of text, with the packed terms that their columns stand for."""

    parts: list[Matrix]
    terms: Array
    offsets: Array
    nbytes: int


Spread = Callable[[Callable[[TextChunk], Shard], Iterable[TextChunk]], Iterator[Shard]]
_BYTES_PER_ENTRY = 8
_BLOCK = 1 << 16
_FAIR_SAMPLE = 1 << 24  # Bytes of text from which the size of the whole matrix can be foreseen.


def count_terms(
    texts: Any,
    tokenizer: Any = "word",
    *,
    jobs: int | None = None,
    spread: Spread | None = None,
    keep: Callable[[Array], Array] | None = None,
) -> tuple[Matrix, Vocabulary]:
    """A text-by-term matrix of counts, and its terms.

    Columns are in code-point order. A row's entries are in order of first appearance in its text.
    `spread(function, chunks)` may stand in for the local cores; it gives the results in order.
    `keep`, given each term's number of texts, says whether each is wanted.
    """
    tokenizer = create("tokenizers", tokenizer) if isinstance(tokenizer, str) else tokenizer
    # Copied, so that setting a parameter later cannot change what the vocabulary counts.
    tokenizer, texts = copy.copy(as_tokenizer(tokenizer)), Texts.of(texts)
    compiled, count = tokenizer.analyzer().compiled, partial(_count_shard, tokenizer)
    if spread:
        shards = spread(count, texts.chunks())
    else:
        shards = (in_threads if compiled else in_processes)(count, texts, jobs)
    table = StringTable()
    counts = stacked(_renumbered(shards, table, texts.nbytes), len(texts))
    terms = table.strings()
    del table
    if keep and not (wanted := keep(document_frequencies(counts, np.arange(len(texts))))).all():
        columns = np.flatnonzero(wanted)
        order = columns[terms.pick(columns).order()]
        return submatrix(counts, None, order), Vocabulary(tokenizer, terms.pick(order).joined())
    order = terms.order()
    ranks = np.empty(terms.size, np.int32)
    ranks[order] = np.arange(terms.size, dtype=np.int32)
    for start in range(0, len(counts.indices), _BLOCK):
        block = counts.indices[start : start + _BLOCK]
        block[:] = ranks.take(block)
    return counts, Vocabulary(tokenizer, terms.pick(order).joined())


def _count_shard(tokenizer: Tokenizer, shard: TextChunk) -> Shard:
    table = StringTable(min(len(shard.data) // 16, 1 << 16))
    parts = []
    for batch, rows in batches_of_terms(tokenizer, shard):
        numbers = table.add(batch)
        parts.append(tally(numbers, rows, table.size))
    terms = table.strings()
    return Shard(parts, terms.data, terms.offsets(), len(shard.data))


def _renumbered(shards: Iterable[Shard], table: StringTable, nbytes: int) -> Iterator[Matrix]:
    """The shards' parts, with columns as `table` numbers their terms. All have `nbytes` of text."""
    done = entries = 0
    for shard in shards:
        columns = table.add(Strings.packed(shard.terms, shard.offsets))
        for part in shard.parts:
            entries += len(part.data)
            yield csr(part.data, columns.take(part.indices), part.indptr, table.size)
        done += shard.nbytes
        if done > _FAIR_SAMPLE:
            require_memory(_BYTES_PER_ENTRY * entries * nbytes / done, "Counting", REMEDY)
