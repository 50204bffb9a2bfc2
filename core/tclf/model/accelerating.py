"""The runtime's scores from compiled code, for large batches."""

from collections.abc import Iterator
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from tclf.base.arrays import Array
from tclf.corpus.texts import TextChunk, Texts
from tclf.features.excerpts import chunk_excerpts
from tclf.features.tallies import BATCH_BYTES
from tclf.features.vocabulary import Vocabulary
from tclf.features.workers import in_threads, shards
from tclf.kernels.scoring import add_scores
from tclf.runtime.counts import TermCounts
from tclf.runtime.judging import Judgement
from tclf.runtime.linear import LinearScorer
from tclf.runtime.model import PortableModel, View

PART_CELLS = 1 << 21
"""Texts times classes that are scored at a time, so that many classes cannot fill the memory."""
_LANES = (16, 4, 1)
_CLASSES_LIKE_A_TABLE, _MOST_TABLES = 32, 8

# What the kernels read is kept beside a model, so that it is never copied or pickled with it.
_vocabularies = WeakKeyDictionary[View, Vocabulary]()
_tables = WeakKeyDictionary[LinearScorer, tuple[Array, Array]]()


def judge_compiled(model: PortableModel, texts: Texts, jobs: int | None) -> Iterator[Judgement]:
    """By the views alone, some texts at a time: in threads, if no Python code is involved."""
    for view in model.views:
        _prepare(view)
    rows = max(PART_CELLS // len(model.classes), 1)
    if not model.linear or any(view.finder.split for view in model.views):
        return map(partial(_judge, model, jobs), shards(texts, texts.nbytes, rows))
    # The more tables a text is looked up in, the less text repays a second thread.
    tables = sum(len(view.scorers) for view in model.views)
    tables *= 1 + len(model.classes) // _CLASSES_LIKE_A_TABLE
    least = BATCH_BYTES // min(tables, _MOST_TABLES)
    return in_threads(partial(_judge, model, 1), texts, jobs, least, rows)


def _prepare(view: View) -> None:
    if view in _vocabularies:
        return
    for scorer in view.scorers:
        if isinstance(scorer, LinearScorer):
            _tables[scorer] = scorer.values.whole(), scorer.norms.whole()
    packed, ends = np.frombuffer(view.terms.packed, np.uint8), view.terms.ends
    arrays = {
        "bytes": np.delete(packed, ends),
        "offsets": np.append(0, ends - np.arange(len(ends))),
    }
    _vocabularies[view] = Vocabulary.from_arrays(view.finder.tokenizer, arrays)


def _judge(model: PortableModel, jobs: int | None, chunk: TextChunk) -> Judgement:
    return model.judge_by(len(chunk.offsets) - 1, partial(_add_scores, chunk, jobs))


def _add_scores(chunk: TextChunk, jobs: int | None, view: View, out: Array) -> TermCounts:
    vocabulary, chunk = _vocabularies[view], chunk_excerpts(chunk, view.excerpt)
    if len(chunk.data) <= BATCH_BYTES:
        matrix = vocabulary.count_batch(chunk)
    else:
        matrix = vocabulary.count(Texts([chunk], spool=False), jobs)
    counts = TermCounts(matrix.indptr, matrix.indices, matrix.data.astype(np.float32, copy=False))
    width = (0,) * next(lanes for lanes in _LANES if lanes <= out.shape[1])
    factors: dict[Any, Array] = {}
    for scorer in view.scorers:
        if not isinstance(scorer, LinearScorer):
            scorer.add_scores(counts, out)
            continue
        if (key := (scorer.local, scorer.mean_length)) not in factors:
            factors[key] = scorer.factors(counts)
        rows = counts.indptr, counts.indices.view(np.uint32), factors[key]
        add_scores(rows, *_tables[scorer], scorer.power, out, width)
    return counts
