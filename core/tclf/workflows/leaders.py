"""What the leading rows have learned, for the report."""

import numpy as np
from scipy import sparse

from tclf.base.arrays import Array, drawn
from tclf.base.errors import InputError, Unsuitable
from tclf.base.labels import Labels
from tclf.corpus.corpus import Corpus
from tclf.features.preparation import Terms
from tclf.learning.classifier import Classifier
from tclf.model import explaining
from tclf.model.calibrating import learn_calibration
from tclf.validation.metrics import exact_matches
from tclf.workflows.fitting import fit_model
from tclf.workflows.results import Results, Row

MOST_TEXTS = 20_000
"""A larger corpus is sampled, since its strongest terms are plain long before this."""
TOP_TERMS = 10


def look_into_leaders(results: Results) -> None:
    """Adds their top terms, and how sure the best one is of each answer."""
    for result in results.corpora:
        leaders = results.shown_leaders(result)
        if result.dataset is None or not leaders:
            continue
        result.probabilities = _chances_of_being_right(result.trials.truth, leaders[0])
        for row in leaders:
            row.top_terms = row.top_terms or _top_terms(result.dataset.corpus, row)


def _chances_of_being_right(truth: Labels, row: Row) -> Array | None:
    """A logistic curve of the margin, fitted to the row's held-out answers."""
    if row.margins is None or row.predictions is None:
        return None
    right = Labels(("right",), sparse.csr_matrix(exact_matches(truth, row.predictions)[:, None]))
    margins = row.margins[:, None].astype(float)
    return learn_calibration(margins, right)(margins, multilabel=True)[:, 0]


def _top_terms(corpus: Corpus, row: Row) -> dict[object, list[tuple[str, float]]]:
    """From one more fit of the row's setup. Empty if its classifier has no weights for terms."""
    setup = row.setup
    if setup is None or not isinstance(terms := setup.preparation, Terms):
        return {}
    if getattr(type(setup.classifier), "linear_form", None) in (None, Classifier.linear_form):
        return {}
    if len(corpus) > MOST_TEXTS:
        corpus = corpus.take(drawn(np.arange(len(corpus)), MOST_TEXTS))
    try:
        prepared = {setup.preparation: terms.prepare(corpus.texts, None)}
        model = fit_model({setup.variant(row.tuned): 1.0}, prepared, corpus.labels)
        return explaining.top_terms(model, TOP_TERMS)
    except (InputError, Unsuitable):  # The report is worth having without them.
        return {}
