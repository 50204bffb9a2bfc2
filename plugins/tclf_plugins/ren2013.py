"""IDF multiplied by a term's rarity among classes."""

from typing import Literal

import numpy as np

import tclf

CITATION = "Ren & Sohrab 2013, Class-indexing-based term weighting"


class IdfIcf(tclf.Weighting):
    """IDF times inverse class frequency.

    `idf=plus-one` takes 1 + log(N/df) as the IDF.
    """

    idf: Literal["plain", "plus-one"] = "plain"

    citation = CITATION
    formula = "log(N/df) (1 + log(M/kf))"
    evidence = "paper: Carvalho & Guedes 2020, Eq. 4"
    termwise = True

    def term_weights(self, stats: tclf.TermStats) -> np.ndarray:
        idf = np.log(stats.n_documents / stats.df) + (self.idf == "plus-one")
        return idf * (1 + np.log(stats.n_classes / stats.class_frequency))


class IdfIcsdf(tclf.Weighting):
    """IDF times inverse class-space density."""

    citation = CITATION
    formula = "(1 + log(N/df)) (1 + log(M / sum_c tpr))"
    evidence = "paper"
    termwise = True

    def term_weights(self, stats: tclf.TermStats) -> np.ndarray:
        # The floor is reached only by a term that no labelled document holds.
        density = np.maximum(stats.tpr.sum(0), 1 / stats.n_documents)
        return (1 + np.log(stats.n_documents / stats.df)) * (1 + np.log(stats.n_classes / density))


@tclf.hookimpl
def tclf_weightings() -> dict[str, tclf.Weighting]:
    return {"tf-idf-icf": IdfIcf(), "tf-idf-icsdf": IdfIcsdf()}
