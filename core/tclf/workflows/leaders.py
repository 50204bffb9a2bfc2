"""What the leading rows have learned, for the report."""

import numpy as np

from tclf.base.errors import InputError, Unsuitable
from tclf.corpus.corpus import Corpus
from tclf.features.preparation import Terms
from tclf.learning.classifier import Classifier
from tclf.model import explaining
from tclf.workflows.fitting import fit_model
from tclf.workflows.results import Results, Row

MOST_TEXTS = 20_000
"""A larger corpus is sampled, since its strongest terms are plain long before this."""
TOP_TERMS = 10


def add_top_terms(results: Results) -> None:
    for result in results.corpora:
        for row in results.shown_leaders(result):
            if result.design and not row.top_terms:
                row.top_terms = _top_terms(result.design.corpus, row)


def _top_terms(corpus: Corpus, row: Row) -> dict[object, list[tuple[str, float]]]:
    """From one more fit of the row's setup. Empty if its classifier has no weights for terms."""
    setup = row.setup
    if setup is None or not isinstance(terms := setup.preparation, Terms):
        return {}
    if getattr(type(setup.classifier), "linear_form", None) in (None, Classifier.linear_form):
        return {}
    commonest = max(setup.variants or [setup], key=lambda one: row.tuned.count(dict(one.tuned)))
    if len(corpus) > MOST_TEXTS:
        corpus = corpus.take(
            np.sort(np.random.default_rng(0).permutation(len(corpus))[:MOST_TEXTS])
        )
    try:
        prepared = {setup.preparation: terms.prepare(corpus.texts, None)}
        model = fit_model({commonest: 1.0}, prepared, corpus.labels)
        return explaining.top_terms(model, TOP_TERMS)
    except (InputError, Unsuitable):  # The report is worth having without them.
        return {}
