"""Regularised entropy."""

from typing import Any, ClassVar

import numpy as np

import tclf
from tclf_plugins._tables import concentration


class RegularisedEntropy(tclf.Weighting):
    """How unevenly a term falls inside and outside a class, above a floor of `b`."""

    b: tclf.Share = 0.5

    citation = "Wu & Gu 2014, Reducing over-weighting in supervised term weighting"
    formula = "b + (1-b) (1 - H2(u / (u+v))), with u = (A+1)/(A+B) and v = (C+1)/(C+D)"
    tuning: ClassVar[dict[str, tuple[Any, ...]]] = {"b": (0.1, 0.3, 0.5, 0.7)}
    termwise = True

    def term_weights(self, stats: tclf.TermStats) -> np.ndarray:
        inside = (stats.tp + 1) / stats.class_sizes
        outside = (stats.fp + 1) / np.maximum(stats.n_documents - stats.class_sizes, 1)
        share = inside / (inside + outside)
        entropy = -share * np.log(share) - (1 - share) * np.log(1 - share)
        return self.b + (1 - self.b) * concentration(entropy, 2)


@tclf.hookimpl
def tclf_weightings() -> dict[str, tclf.Weighting]:
    return {"reg-entropy": RegularisedEntropy()}
