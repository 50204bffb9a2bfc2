"""What a leading cell has learned, for the report."""

import numpy as np

from tclf.base.errors import InputError, Unsuitable
from tclf.features.counting import count_terms
from tclf.features.training import Training
from tclf.learning.classifier import Classifier
from tclf.model import explaining
from tclf.workflows.experiment import Experiment
from tclf.workflows.results import CorpusResult, Row
from tclf.workflows.train import fit, require_room

MOST_TEXTS = 20_000
"""A larger corpus is sampled, since its strongest terms are plain long before this."""


def top_terms(
    result: CorpusResult, row: Row, count: int = 10, experiment: Experiment | None = None
) -> dict[object, list[tuple[str, float]]]:
    """From one more fit of the row's cell. Empty if its classifier has no weights for terms."""
    assert row.cell is not None
    cell, corpus = row.cell, result.corpus
    if getattr(type(cell.job.classifier), "linear_form", None) in (None, Classifier.linear_form):
        return {}
    job = max(cell.candidates, key=lambda job: row.tuned.count(cell.candidates[job]))
    rows = np.sort(np.random.default_rng(0).permutation(len(corpus))[:MOST_TEXTS])
    texts = corpus.texts if len(rows) == len(corpus) else corpus.texts.take(rows)
    try:
        counts, vocabulary = count_terms(texts, cell.tokenizer.component)
        min_df = experiment.min_df if experiment else 1
        training = Training(counts, corpus.labels.take(rows), None, min_df)
        require_room(training, [job])
        return explaining.top_terms(fit(training, job, vocabulary), count)
    except (InputError, Unsuitable):  # The report is worth having without them.
        return {}
