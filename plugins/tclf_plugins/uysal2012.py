"""The distinguishing feature selector."""

import numpy as np

import tclf


class Distinguishing(tclf.Weighting):
    """Distinguishing feature score: high for a term throughout one class and in no other."""

    citation = "Uysal & Gunal 2012, A novel probabilistic feature selection method"
    formula = "sum_c (A/df) / (1 - tpr + fpr + 1)"
    evidence = "paper"
    termwise = True

    def term_weights(self, stats: tclf.TermStats) -> np.ndarray:
        return (stats.tp / (2 - stats.tpr + stats.fpr)).sum(0) / stats.df


@tclf.hookimpl
def tclf_weightings() -> dict[str, tclf.Weighting]:
    return {"tf-dfs": Distinguishing()}


@tclf.hookimpl
def tclf_selectors() -> dict[str, tclf.Selector]:
    return {"dfs": tclf.SchemeSelector(scheme=Distinguishing())}
