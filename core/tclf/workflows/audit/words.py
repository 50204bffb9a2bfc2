"""The words of a text that speak for one answer against another."""

import numpy as np

from tclf.base.arrays import Array, Matrix
from tclf.base.labels import Labels
from tclf.learning.batch import fit_one
from tclf.learning.fitted import LinearFit
from tclf.workflows.audit.panel import Panel

MOST_WORDS = 4
LEAST_SHARE = 0.2
"""A word is named if it counts for this much of what the leading one does."""


class Witness:
    """The panel's model of single words, fitted to the labels that are trusted."""

    def __init__(self, panel: Panel, labels: Labels, train: Array) -> None:
        self._counts = panel.words
        self._training = self._counts.training_set(labels, train, panel.runner.jobs)
        fit = fit_one(self._training, panel.setups[0]).fit
        assert isinstance(fit, LinearFit)
        self._fit = fit

    def words(self, rows: Array, stances: Matrix) -> list[list[str]]:
        """`stances` is row-by-class: 1 for a class that is argued for, and -1 against."""
        training, features = self._training, self._fit.representation
        counts = training.restrict(self._counts.matrix, rows)
        values = features.weigh(features.scheme.localise(counts, features.mean_length))
        vocabulary = self._counts.vocabulary.take(training.columns[features.kept])
        stances, terms, found = stances[:, training.classes].tocsr(), vocabulary.terms(), []
        for place in range(len(rows)):
            own, stance = _entries(values, place), _entries(stances, place)
            columns = values.indices[own]
            coefficients = self._fit.coef[np.ix_(stances.indices[stance], columns)]
            pulls = stances.data[stance] @ coefficients * values.data[own]
            leading = np.argsort(-pulls, kind="stable")[:MOST_WORDS]
            leading = leading[pulls[leading] > LEAST_SHARE * pulls.max(initial=0)]
            found.append([terms[column] for column in columns[leading]])
        return found


def _entries(matrix: Matrix, row: int) -> slice:
    return slice(matrix.indptr[row], matrix.indptr[row + 1])
