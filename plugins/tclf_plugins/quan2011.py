"""Weights made for short questions."""

import numpy as np

import tclf

CITATION = "Quan, Liu & Qiu 2011, Term weighting schemes for question categorization"


class IqfQfIcf(tclf.Weighting):
    """Rare overall, frequent in a class, and in few classes."""

    citation = CITATION
    formula = "log2(N/df) log2(A+1) log2(1 + M/kf)"
    evidence = "code, and the worked values of Wang et al. 2015"
    termwise = True

    def term_weights(self, stats: tclf.TermStats) -> np.ndarray:
        iqf = np.log2(stats.n_documents / stats.df)
        icf = np.log2(1 + stats.n_classes / stats.class_frequency)
        return np.log2(stats.tp + 1) * (iqf * icf)


class Vrf(tclf.Weighting):
    """Relevance frequency as a ratio of logarithms."""

    citation = CITATION
    formula = "log(A+1) / log(max(1, C) + 1)"
    evidence = "code"
    termwise = True

    def term_weights(self, stats: tclf.TermStats) -> np.ndarray:
        return np.log(stats.tp + 1) / np.log(np.maximum(1, stats.fp) + 1)


@tclf.hookimpl
def tclf_weightings() -> dict[str, tclf.Weighting]:
    return {"iqf-qf-icf": IqfQfIcf(), "tf-vrf": Vrf()}
