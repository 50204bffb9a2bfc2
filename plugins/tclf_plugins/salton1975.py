"""Term frequency and TF-IDF, the baselines."""

from typing import Literal

import numpy as np

import tclf

CITATION = "Salton, Wong & Yang 1975, A vector space model for automatic indexing"


class Tf(tclf.Weighting):
    """Raw counts."""

    citation = CITATION
    formula = "1"
    evidence = "paper: Carvalho & Guedes 2020, Eq. 1"
    supervised = False


class TfIdf(tclf.Weighting):
    """Inverse document frequency: rare terms weigh more.

    `idf=plus-one` is 1 + log(N/df). `idf=smooth` is scikit-learn's 1 + log((N+1)/(df+1)).
    """

    idf: Literal["plain", "plus-one", "smooth"] = "plain"

    citation = CITATION
    formula = "log(N/df)"
    evidence = "paper: Carvalho & Guedes 2020, Eq. 2"
    supervised = False
    termwise = True

    def term_weights(self, stats: tclf.TermStats) -> np.ndarray:
        extra = self.idf == "smooth"
        return np.log((stats.n_documents + extra) / (stats.df + extra)) + (self.idf != "plain")


@tclf.hookimpl
def tclf_weightings() -> dict[str, tclf.Weighting]:
    return {"tf": Tf(), "tfidf": TfIdf()}
