"""Probability-based weighting."""

import numpy as np

import tclf


class Probability(tclf.Weighting):
    """How much of a class a term covers, times how far it keeps to that class."""

    citation = "Liu, Loh & Sun 2009, Imbalanced text classification: a term weighting approach"
    formula = "log(1 + (A / max(1, B)) (A / max(1, C)))"
    evidence = "paper"
    termwise = True

    def term_weights(self, stats: tclf.TermStats) -> np.ndarray:
        return np.log1p(stats.tp**2 / (np.maximum(1, stats.fn) * np.maximum(1, stats.fp)))


@tclf.hookimpl
def tclf_weightings() -> dict[str, tclf.Weighting]:
    return {"tf-prob": Probability()}
