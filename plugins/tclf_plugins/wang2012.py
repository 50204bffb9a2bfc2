"""The log-count ratio of NBSVM."""

from typing import Any, ClassVar

import numpy as np

import tclf


class NaiveBayesRatio(tclf.Weighting):
    """Naive Bayes' log-count ratio, as in NBSVM."""

    local = "binary"
    alpha: tclf.Positive = 1.0

    citation = "Wang & Manning 2012, Baselines and bigrams"
    formula = "log((p / sum_t p) / (q / sum_t q)), with p = alpha + A and q = alpha + C"
    evidence = "code"
    two_sided = True
    tuning: ClassVar[dict[str, tuple[Any, ...]]] = {"alpha": (0.25, 1.0, 4.0)}
    termwise = True

    def term_weights(self, stats: tclf.TermStats) -> np.ndarray:
        added, inside = self.alpha * stats.n_terms, stats.class_postings
        outside = stats.n_postings - inside
        ratio = (self.alpha + stats.tp) / (self.alpha + stats.fp)
        return np.log(ratio * ((added + outside) / (added + inside)))


@tclf.hookimpl
def tclf_weightings() -> dict[str, tclf.Weighting]:
    return {"nb-ratio": NaiveBayesRatio()}
