"""The odds ratio."""

import numpy as np

import tclf


class OddsRatio(tclf.Weighting):
    """The log odds of a term inside a class against outside it."""

    smoothing: tclf.Positive = 0.5

    citation = "Mladenic & Grobelnik 1999, Feature selection for unbalanced class distribution"
    formula = "log(AD / BC), with smoothing added to each cell"
    evidence = "code"
    two_sided = True
    termwise = True

    def term_weights(self, stats: tclf.TermStats) -> np.ndarray:
        a, b, c, d = (cell + self.smoothing for cell in (stats.tp, stats.fn, stats.fp, stats.tn))
        return np.log(a * d / (b * c))


@tclf.hookimpl
def tclf_weightings() -> dict[str, tclf.Weighting]:
    return {"tf-or": OddsRatio()}


@tclf.hookimpl
def tclf_selectors() -> dict[str, tclf.Selector]:
    return {"or": tclf.SchemeSelector(scheme=OddsRatio())}
