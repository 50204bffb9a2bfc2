"""The term relevance ratio."""

import numpy as np

import tclf


class RelevanceRatio(tclf.Weighting):
    """Term relevance ratio: a term's share of the tokens inside a class against outside it."""

    local = "log"

    citation = "Ko 2012, A study of term weighting schemes using class information"
    formula = "log2(2 + P(t in c) / P(t outside c)), token shares with add-one smoothing"
    termwise = True

    def term_weights(self, stats: tclf.TermStats) -> np.ndarray:
        other_tokens = stats.n_tokens - stats.class_tokens
        ratio = (stats.class_tf + 1) / (stats.total_tf - stats.class_tf + 1)
        sizes = (other_tokens + stats.n_terms) / (stats.class_tokens + stats.n_terms)
        return np.log2(2 + ratio * sizes)


@tclf.hookimpl
def tclf_weightings() -> dict[str, tclf.Weighting]:
    return {"trr": RelevanceRatio()}
