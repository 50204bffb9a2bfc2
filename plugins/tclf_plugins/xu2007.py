"""The second moment of a term."""

import numpy as np

import tclf


class SecondMoment(tclf.Weighting):
    """How far the classes of a term's documents depart from those of all documents."""

    citation = "Xu & Li 2007"
    formula = "sum_c (A/df - (A+B)/N)^2"
    termwise = True

    def term_weights(self, stats: tclf.TermStats) -> np.ndarray:
        return ((stats.tp / stats.df - stats.class_sizes / stats.n_documents) ** 2).sum(0)


@tclf.hookimpl
def tclf_weightings() -> dict[str, tclf.Weighting]:
    return {"tm2": SecondMoment()}
