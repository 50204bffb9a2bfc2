"""TF-IDFC-RF."""

from typing import Literal

import numpy as np

import tclf


class IdfcRf(tclf.Weighting):
    """Relevance frequency towards either side, scaled by the documents that lack the term.

    `form=tables` is log2(2 + hi/max(2, lo)) sqrt(B+D), which reproduces the paper's tables.
    """

    local = "sqrt"
    form: Literal["printed", "tables"] = "printed"

    citation = "Carvalho & Guedes 2020, TF-IDFC-RF: a novel supervised term weighting scheme"
    formula = "log2((2 + hi) / max(2, lo)) sqrt(B+D)"
    evidence = "paper: Eq. 12"
    termwise = True

    def term_weights(self, stats: tclf.TermStats) -> np.ndarray:
        high = np.maximum(stats.tp, stats.fp)
        low = np.maximum(2, stats.df - high)
        ratio = 2 + high / low if self.form == "tables" else (2 + high) / low
        return np.log2(ratio) * np.sqrt(stats.n_documents - stats.df)


@tclf.hookimpl
def tclf_weightings() -> dict[str, tclf.Weighting]:
    return {"tf-idfc-rf": IdfcRf()}
