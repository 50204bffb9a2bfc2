"""TF-MONO."""

from typing import Any, ClassVar

import numpy as np

import tclf
from tclf_plugins._tables import divide, top_class


class Mono(tclf.Weighting):
    """A term's presence in its top class, times its absence from the others.

    Of classes tied for the top, the positive one is taken, or else the smallest.
    """

    alpha: tclf.NonNegative = 7.0

    citation = "Dogan & Uysal 2020, A novel term weighting scheme for text classification: TF-MONO"
    formula = "1 + alpha tpr (1 - fpr), in the class with the largest A"
    tuning: ClassVar[dict[str, tuple[Any, ...]]] = {"alpha": (5.0, 7.0, 9.0)}
    termwise = True

    def term_weights(self, stats: tclf.TermStats) -> np.ndarray:
        most, size = top_class(stats)
        fpr = divide(stats.df - most, stats.n_documents - size)
        return 1 + self.alpha * most / size * (1 - fpr)


class SqrtMono(Mono):
    """SRTF-MONO: the same weight on the square root of the count."""

    local = "sqrt"


@tclf.hookimpl
def tclf_weightings() -> dict[str, tclf.Weighting]:
    return {"tf-mono": Mono(), "srtf-mono": SqrtMono()}
