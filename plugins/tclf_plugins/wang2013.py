"""Inverse category frequency."""

import numpy as np

import tclf

CITATION = "Wang & Zhang 2013, Inverse-category-frequency based supervised term weighting"


class Icf(tclf.Weighting):
    """Inverse category frequency: terms in few classes weigh more."""

    citation = CITATION
    formula = "log2(1 + M/kf)"
    evidence = "code"
    termwise = True

    def term_weights(self, stats: tclf.TermStats) -> np.ndarray:
        return np.log2(1 + stats.n_classes / stats.class_frequency)


class IcfRf(tclf.Weighting):
    """Relevance frequency, raised for terms in few classes."""

    citation = CITATION
    formula = "log2(2 + A / max(1, C) * M/kf)"
    termwise = True

    def term_weights(self, stats: tclf.TermStats) -> np.ndarray:
        rarity = stats.n_classes / stats.class_frequency
        return np.log2(2 + stats.tp / np.maximum(1, stats.fp) * rarity)


@tclf.hookimpl
def tclf_weightings() -> dict[str, tclf.Weighting]:
    return {"tf-icf": Icf(), "icf-rf": IcfRf()}
