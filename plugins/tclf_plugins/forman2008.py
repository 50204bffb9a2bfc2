"""Bi-normal separation, and the balanced accuracy it was measured against."""

import numpy as np

import tclf

CLIP = 0.0005


class BiNormalSeparation(tclf.Weighting):
    """Bi-normal separation: the gap between a term's two rates, in normal quantiles."""

    local = "binary"

    citation = "Forman 2008, BNS feature scaling"
    formula = "abs(Q(tpr) - Q(fpr)), Q the normal quantile, rates clipped to [0.0005, 0.9995]"
    evidence = "code"
    termwise = True

    def term_weights(self, stats: tclf.TermStats) -> np.ndarray:
        from scipy.special import ndtri

        inside, outside = (ndtri(rate.clip(CLIP, 1 - CLIP)) for rate in (stats.tpr, stats.fpr))
        return np.abs(inside - outside)


class BalancedAccuracy(tclf.Selector):
    """The gap between a term's rates inside and outside a class."""

    citation = "Forman 2003, An extensive empirical study of feature selection metrics"
    formula = "abs(tpr - fpr)"
    evidence = "code: FSelector"
    termwise = True

    def term_scores(self, stats: tclf.TermStats) -> np.ndarray:
        return np.abs(stats.tpr - stats.fpr)


@tclf.hookimpl
def tclf_weightings() -> dict[str, tclf.Weighting]:
    return {"bns": BiNormalSeparation()}


@tclf.hookimpl
def tclf_selectors() -> dict[str, tclf.Selector]:
    return {"bns": tclf.SchemeSelector(scheme=BiNormalSeparation()), "acc2": BalancedAccuracy()}
