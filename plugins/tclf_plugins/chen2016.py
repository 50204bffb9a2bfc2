"""The inverse gravity moment."""

from typing import Any, ClassVar

import numpy as np

import tclf


class Igm(tclf.Weighting):
    """Inverse gravity moment: how far a term is concentrated in one class."""

    lam: tclf.NonNegative = 7.0

    citation = "Chen, Zhang, Long & Zhang 2016, Turning from TF-IDF to TF-IGM"
    formula = "1 + lam A_1 / sum_r r A_r"
    evidence = "paper: Carvalho & Guedes 2020, Eq. 6-8"
    tuning: ClassVar[dict[str, tuple[Any, ...]]] = {"lam": (5.0, 7.0, 9.0)}
    termwise = True

    def term_weights(self, stats: tclf.TermStats) -> np.ndarray:
        return 1 + self.lam * stats.tp.max(0) / np.maximum(self.moment(stats), 1)

    def moment(self, stats: tclf.TermStats) -> np.ndarray:
        ranks = np.arange(stats.n_classes, 0, -1.0)
        return ranks @ np.sort(stats.tp, axis=0)


class SqrtIgm(Igm):
    """Inverse gravity moment on the square root of the count."""

    local = "sqrt"


@tclf.hookimpl
def tclf_weightings() -> dict[str, tclf.Weighting]:
    return {"tf-igm": Igm(), "sqrt-tf-igm": SqrtIgm()}
