"""The normalised difference measure."""

import numpy as np

import tclf

ZERO_RATE = 0.001


class NormalisedDifference(tclf.Selector):
    """The gap between a term's two rates, relative to the smaller."""

    citation = "Rehman, Javed & Babri 2017"
    formula = "abs(tpr - fpr) / min(tpr, fpr), a minimum of 0 taken as 0.001"
    evidence = "paper: one that restates it, but for the 0.001"
    termwise = True

    def term_scores(self, stats: tclf.TermStats) -> np.ndarray:
        smaller = np.minimum(stats.tpr, stats.fpr)
        return np.abs(stats.tpr - stats.fpr) / np.where(smaller > 0, smaller, ZERO_RATE)


@tclf.hookimpl
def tclf_selectors() -> dict[str, tclf.Selector]:
    return {"ndm": NormalisedDifference()}
