"""Selection by a constraint on term weights, and the two forms of TF-IDF it was tried on."""

from typing import Literal

import numpy as np

import tclf

CITATION = "Sergienko et al. 2015, Feature selection based on constraints for term weights"


class TfIdf1(tclf.Weighting):
    """IDF on a term's share of the document."""

    local = "relative"

    citation = CITATION
    formula = "log(N/df)"
    supervised = False
    termwise = True

    def term_weights(self, stats: tclf.TermStats) -> np.ndarray:
        return np.log(stats.n_documents / stats.df)


class TfIdf2(tclf.Weighting):
    """IDF from occurrences instead of documents; negative for very frequent terms."""

    local = "relative"

    citation = CITATION
    formula = "log(N/F)"
    supervised = False
    termwise = True

    def term_weights(self, stats: tclf.TermStats) -> np.ndarray:
        return np.log(stats.n_documents / stats.total_tf)


class WeightThreshold(tclf.Selector):
    """The scheme's own global weight, as a share of the largest.

    One threshold then means the same for every scheme. `scale=none` leaves weights unscaled.
    Where a weight's sign only names a side, its magnitude is taken.
    """

    scale: Literal["max", "none"] = "max"

    citation = CITATION
    formula = "weight / max_t abs(weight)"

    def weighted_scores(self, weighted: tclf.Weighted) -> np.ndarray:
        magnitudes = np.abs(weighted.weights)
        scores = magnitudes if weighted.scheme.two_sided else weighted.weights
        return scores if self.scale == "none" else scores / (magnitudes.max(initial=0) or 1)


@tclf.hookimpl
def tclf_weightings() -> dict[str, tclf.Weighting]:
    return {"tfidf1": TfIdf1(), "tfidf2": TfIdf2()}


@tclf.hookimpl
def tclf_selectors() -> dict[str, tclf.Selector]:
    return {"weight-threshold": WeightThreshold()}
