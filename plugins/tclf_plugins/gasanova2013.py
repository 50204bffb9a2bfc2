"""Novel term weighting."""

import numpy as np

import tclf


class NovelWeight(tclf.Weighting):
    """How far a term's rate in its top class exceeds its mean rate in the others."""

    local = "relative"

    citation = "Gasanova, Sergienko, Minker, Semenkin & Zhukov 2013"
    formula = "(max_c T - mean of the other T) / sum_c T, with T = F_c / (A+B)"
    evidence = "paper: the authors' ICINCO 2014 paper, Eq. 4"
    termwise = True

    def term_weights(self, stats: tclf.TermStats) -> np.ndarray:
        rates = stats.class_tf / stats.class_sizes
        top, total = rates.max(0), rates.sum(0)
        others = (total - top) / max(stats.n_classes - 1, 1)
        # Rounding must not give an evenly spread term a weight just below 0.
        return np.where(top > rates.min(0), (top - others) / total, 0)


@tclf.hookimpl
def tclf_weightings() -> dict[str, tclf.Weighting]:
    return {"ntw": NovelWeight()}
