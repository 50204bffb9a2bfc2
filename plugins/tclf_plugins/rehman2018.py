"""The max-min ratio."""

import numpy as np

import tclf
from tclf_plugins.rehman2017 import NormalisedDifference


class MaxMinRatio(NormalisedDifference):
    """The normalised difference, scaled down for terms that are rare on both sides."""

    citation = "Rehman, Javed, Babri & Asim 2018"
    formula = "max(tpr, fpr) * ndm"
    evidence = ""
    termwise = True

    def term_scores(self, stats: tclf.TermStats) -> np.ndarray:
        return np.maximum(stats.tpr, stats.fpr) * super().term_scores(stats)


@tclf.hookimpl
def tclf_selectors() -> dict[str, tclf.Selector]:
    return {"mmr": MaxMinRatio()}
