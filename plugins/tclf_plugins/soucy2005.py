"""ConfWeight."""

import numpy as np

import tclf

SMALL_SAMPLE = 30


def interval(hits: np.ndarray, trials: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The centre and half-width of a proportion's 95% confidence interval."""
    z = np.full_like(trials, 1.96)
    if (small := trials < SMALL_SAMPLE).any():
        from scipy.special import stdtrit

        z[small] = stdtrit(np.maximum(trials[small] - 1, 1), 0.975)
    widened = trials + z**2
    centre = (hits + z**2 / 2) / widened
    return centre, np.sqrt(centre * (1 - centre) * (z**2 / widened))


class ConfWeight(tclf.Weighting):
    """Weight only for terms that are more common in a class with 95% confidence.

    MinPos is the lower end of the interval around tpr, and MaxNeg the upper end of that around
    fpr. Most weights are 0, so a short text may be left with no terms.
    """

    local = "log1p"

    citation = "Soucy & Mineau 2005, Beyond TFIDF weighting for text categorization"
    formula = "log2(2 MinPos / (MinPos + MaxNeg))^2 if MinPos > MaxNeg, else 0"
    evidence = "code, but for the square and the local factor"
    termwise = True

    def term_weights(self, stats: tclf.TermStats) -> np.ndarray:
        min_pos = np.subtract(*interval(stats.tp, stats.class_sizes))
        max_neg = np.add(*interval(stats.fp, stats.n_documents - stats.class_sizes))
        return np.log2(np.where(min_pos > max_neg, 2 * min_pos / (min_pos + max_neg), 1)) ** 2


@tclf.hookimpl
def tclf_weightings() -> dict[str, tclf.Weighting]:
    return {"confweight": ConfWeight()}
