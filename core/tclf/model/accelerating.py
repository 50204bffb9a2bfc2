"""The runtime's scores from compiled code, for large batches."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from tclf.base.arrays import Array
from tclf.corpus.texts import Texts
from tclf.features.excerpts import excerpts
from tclf.features.tallies import BATCH_BYTES
from tclf.features.vocabulary import Vocabulary
from tclf.features.workers import in_threads, shards
from tclf.kernels.scoring import add_scores
from tclf.runtime.linear import LinearScorer
from tclf.runtime.model import PortableModel, View
from tclf.runtime.terms import TermCounts

PART_CELLS = 1 << 21
"""Texts times classes that are scored at a time, so that many classes cannot fill the memory."""
_LANES = (16, 4, 1)
T = TypeVar("T")


class CompiledView:
    """A view's terms and weights in the form that the kernels read."""

    def __init__(self, view: View) -> None:
        packed, ends = np.frombuffer(view.terms.packed, np.uint8), view.terms.ends
        arrays = {
            "bytes": np.delete(packed, ends),
            "offsets": np.append(0, ends - np.arange(len(ends))),
        }
        self._vocabulary = Vocabulary.from_arrays(view.finder.tokenizer, arrays)
        self._excerpt, self._scorers = view.excerpt, view.scorers
        self._tables = {
            scorer: (scorer.values.whole(), scorer.norms.whole())
            for scorer in view.scorers
            if isinstance(scorer, LinearScorer)
        }

    def add_scores(self, texts: Texts, out: Array, jobs: int | None) -> TermCounts:
        matrix = self._vocabulary.count(excerpts(texts, self._excerpt), jobs)
        counts = TermCounts(matrix.indptr, matrix.indices, matrix.data)
        width = (0,) * next(lanes for lanes in _LANES if lanes <= out.shape[1])
        factors: dict[Any, Array] = {}
        for scorer in self._scorers:
            if scorer not in self._tables:
                scorer.add_scores(counts, out)
                continue
            if (key := (scorer.local, scorer.mean_length)) not in factors:
                factors[key] = scorer.factors(counts)
            rows = counts.indptr, counts.indices.view(np.uint32), factors[key]
            add_scores(rows, *self._tables[scorer], scorer.power, out, width)
        return counts


_compiled: "WeakKeyDictionary[View, CompiledView]" = WeakKeyDictionary()


def compiled(view: View) -> CompiledView:
    if view not in _compiled:
        _compiled[view] = CompiledView(view)
    return _compiled[view]


def in_parts(
    model: PortableModel, judge: Callable[..., T], texts: Texts, jobs: int | None
) -> Iterator[T]:
    """`judge(part, jobs)` of each part of the texts: in threads, if no Python code is involved."""
    rows = max(PART_CELLS // len(model.classes), 1)
    if not model.linear or any(view.finder.split for view in model.views):
        return (judge(part, jobs) for part in shards(texts, texts.nbytes, rows))
    for view in model.views:
        compiled(view)
    # The more tables a text is looked up in, the less text repays a second thread.
    tables = sum(len(view.scorers) for view in model.views) * (1 + len(model.classes) // 32)
    return in_threads(partial(judge, jobs=1), texts, jobs, BATCH_BYTES // min(tables, 8), rows)
