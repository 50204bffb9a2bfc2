"""Pointwise mutual information, and selection by document frequency."""

import numpy as np

import tclf

CITATION = "Yang & Pedersen 1997, A comparative study on feature selection in text categorization"


class Pmi(tclf.Weighting):
    """Pointwise mutual information between a term and a class."""

    smoothing: tclf.Positive = 0.5

    citation = CITATION
    formula = "log(A N / ((A+B) (A+C))), with smoothing added to each cell"
    evidence = "code: FSelector, but for the smoothing"
    termwise = True

    def term_weights(self, stats: tclf.TermStats) -> np.ndarray:
        extra = self.smoothing
        expected = (stats.class_sizes + 2 * extra) * (stats.df + 2 * extra)
        return np.log((stats.tp + extra) * (stats.n_documents + 4 * extra) / expected)


class DocumentFrequency(tclf.Selector):
    """The number of documents that hold a term."""

    citation = CITATION
    formula = "df"
    evidence = "code: FSelector"
    termwise = True

    def term_scores(self, stats: tclf.TermStats) -> np.ndarray:
        return stats.df


@tclf.hookimpl
def tclf_weightings() -> dict[str, tclf.Weighting]:
    return {"tf-pmi": Pmi()}


@tclf.hookimpl
def tclf_selectors() -> dict[str, tclf.Selector]:
    return {"pmi": tclf.SchemeSelector(scheme=Pmi()), "df": DocumentFrequency()}
