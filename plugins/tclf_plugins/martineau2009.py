"""Delta TF-IDF."""

from typing import Literal

import numpy as np

import tclf


class DeltaIdf(tclf.Weighting):
    """The difference between a term's IDF inside a class and outside it.

    `form=tables` is log2(2 + (A+B + C + 0.5)/(A(C+D) + 0.5)), a different formula, which
    Carvalho & Guedes ran under this name for their tables.
    """

    form: Literal["printed", "tables"] = "printed"

    citation = "Martineau & Finin 2009, Delta TFIDF; smoothed by Paltoglou & Thelwall 2010"
    formula = "log2(((A+B) C + 0.5) / (A (C+D) + 0.5))"
    evidence = "paper: Carvalho & Guedes 2020, Eq. 3"
    two_sided = True
    termwise = True

    def term_weights(self, stats: tclf.TermStats) -> np.ndarray:
        inside = stats.tp * (stats.n_documents - stats.class_sizes) + 0.5
        if self.form == "tables":
            return np.log2(2 + (stats.class_sizes + stats.fp + 0.5) / inside)
        return np.log2((stats.class_sizes * stats.fp + 0.5) / inside)


@tclf.hookimpl
def tclf_weightings() -> dict[str, tclf.Weighting]:
    return {"delta-tfidf": DeltaIdf()}
