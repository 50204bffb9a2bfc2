"""The GSS coefficient."""

import numpy as np

import tclf
from tclf_plugins._tables import determinant


class Gss(tclf.Weighting):
    """A simplified chi-square that does not favour rare terms or small classes."""

    citation = "Galavotti, Sebastiani & Simi 2000"
    formula = "(AD - BC) / N^2"
    evidence = "code"
    two_sided = True
    termwise = True

    def term_weights(self, stats: tclf.TermStats) -> np.ndarray:
        return determinant(stats) / stats.n_documents**2


@tclf.hookimpl
def tclf_weightings() -> dict[str, tclf.Weighting]:
    return {"tf-gss": Gss()}


@tclf.hookimpl
def tclf_selectors() -> dict[str, tclf.Selector]:
    return {"gss": tclf.SchemeSelector(scheme=Gss())}
