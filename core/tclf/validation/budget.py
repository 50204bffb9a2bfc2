"""How much memory a comparison will need, known before the costly part starts."""

from typing import Any

from tclf.base.memory import memory_limit, require_memory
from tclf.corpus.texts import Texts
from tclf.features.counting import count_terms
from tclf.features.preparation import Counts
from tclf.features.training import CLASS_BLOCK_CELLS
from tclf.learning.batch import BATCH_BYTES
from tclf.validation.tasks import Workload

BYTES_PER_COUNT = 8
LANE_BYTES = 500
"""What the solver holds for each text and each term."""
SAMPLE_TEXTS = 500
SAMPLED_FROM = 1 << 25
"""Texts smaller than this fit however they are tokenized."""
FEWER_COUNTS = "Use shorter --ngrams, the word tokenizer, or fewer texts."


def check_counting(texts: Texts, tokenizer: Any) -> None:
    """Judged from a few of the texts."""
    if texts.nbytes > SAMPLED_FROM:
        sample = Texts.of(next(texts.chunks()).strings()[:SAMPLE_TEXTS])
        counts = (
            count_terms(sample, tokenizer, jobs=1)[0].nnz * texts.nbytes / max(sample.nbytes, 1)
        )
        require_memory(_shared(counts) + _per_job(counts), "This run", FEWER_COUNTS)


def check_grid(workload: Workload, jobs: int) -> None:
    if not isinstance(workload.inputs, Counts):
        return
    counts, classes = workload.inputs.matrix, len(workload.splitter.labels.names)
    documents, terms = counts.shape
    scores = 4 * classes * max(len(split.test) for split in workload.splitter.splits)
    each = (
        _per_job(counts.nnz)
        + LANE_BYTES * (documents + terms) * workload.threads
        + min(16 * scores, max(scores, BATCH_BYTES))
        + 8 * min(classes * terms, CLASS_BLOCK_CELLS)
    )
    needed, remedy = _shared(counts.nnz) + jobs * each, FEWER_COUNTS
    if (
        jobs > 1
        and needed > SAMPLED_FROM
        and (fit := int((memory_limit() - _shared(counts.nnz)) // each)) > 0
    ):
        remedy = f"It would fit with --jobs {fit}."
    require_memory(needed, "This run", remedy)


def _shared(counts: float) -> float:
    return BYTES_PER_COUNT * counts


def _per_job(counts: float) -> float:
    """A fold's copy, its local factors, and those again as the solver reads them."""
    return 3 * BYTES_PER_COUNT * counts
