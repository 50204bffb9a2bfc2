"""Inverse exponential frequency."""

import numpy as np

import tclf


class Ief(tclf.Weighting):
    """Inverse exponential frequency: a bounded stand-in for IDF."""

    citation = "Tang, Li & Li 2020"
    formula = "exp(-df/N)"
    evidence = "paper"
    supervised = False
    termwise = True

    def term_weights(self, stats: tclf.TermStats) -> np.ndarray:
        return np.exp(-stats.df / stats.n_documents)


@tclf.hookimpl
def tclf_weightings() -> dict[str, tclf.Weighting]:
    return {"tf-ief": Ief()}
