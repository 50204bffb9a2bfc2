"""Relevance frequency."""

import numpy as np

import tclf


class RelevanceFrequency(tclf.Weighting):
    """Relevance frequency: a term's documents inside a class against those outside."""

    citation = "Lan, Tan, Su & Lu 2009, Supervised and traditional term weighting methods"
    formula = "log2(2 + A / max(1, C))"
    evidence = "paper: Carvalho & Guedes 2020, Eq. 5"
    termwise = True

    def term_weights(self, stats: tclf.TermStats) -> np.ndarray:
        return np.log2(2 + stats.tp / np.maximum(1, stats.fp))


@tclf.hookimpl
def tclf_weightings() -> dict[str, tclf.Weighting]:
    return {"tf-rf": RelevanceFrequency()}
