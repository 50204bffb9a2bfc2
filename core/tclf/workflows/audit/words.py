"""The words of a text that speak for one answer against another."""

import numpy as np

from tclf.base.arrays import Array, Matrix
from tclf.features.preparation import Counts
from tclf.features.training import TrainingSet
from tclf.learning.batch import fit_one
from tclf.learning.fit import Fit
from tclf.workflows.audit.panel import Panel

MOST_WORDS = 4
LEAST_SHARE = 0.2
"""A word is named if it counts for this much of what the leading one does."""


def word_model(training: TrainingSet, panel: Panel) -> Fit:
    """The panel's model of single words."""
    return fit_one(training, panel.setups[0])


def words_for(
    fit: Fit, training: TrainingSet, words: Counts, rows: Array, stances: Matrix
) -> list[list[str]]:
    """`stances` is row-by-class: 1 for a class that is argued for, and -1 against."""
    features, counts = fit.representation, training.restrict(words.matrix, rows)
    values = features.weigh(features.scheme.localise(counts, features.mean_length))
    terms = words.vocabulary.terms(training.columns[features.kept])
    stances, found = stances[:, training.classes].tocsr(), []
    for place in range(len(rows)):
        own, stance = _entries(values, place), _entries(stances, place)
        columns = values.indices[own]
        coefficients = fit.coef[np.ix_(stances.indices[stance], columns)]
        pulls = stances.data[stance] @ coefficients * values.data[own]
        leading = np.argsort(-pulls, kind="stable")[:MOST_WORDS]
        leading = leading[pulls[leading] > LEAST_SHARE * pulls.max(initial=0)]
        found.append([terms[column] for column in columns[leading]])
    return found


def _entries(matrix: Matrix, row: int) -> slice:
    return slice(matrix.indptr[row], matrix.indptr[row + 1])
