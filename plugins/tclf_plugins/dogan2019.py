"""The improved inverse gravity moment."""

import numpy as np

import tclf
from tclf_plugins._tables import top_class
from tclf_plugins.chen2016 import Igm


class ImprovedIgm(Igm):
    """Inverse gravity moment that also asks how much of its top class a term covers.

    Of classes tied for the top, the positive one is taken, or else the smallest.
    """

    citation = "Dogan & Uysal 2019, Improved inverse gravity moment term weighting"
    formula = "1 + lam A_1 / (sum_r r A_r + log10((A_1+B_1) / A_1))"
    evidence = "paper: Carvalho & Guedes 2020, Eq. 9-11"
    termwise = True

    def moment(self, stats: tclf.TermStats) -> np.ndarray:
        most, size = top_class(stats)
        return super().moment(stats) + np.log10(size / np.maximum(most, 1))


class SqrtImprovedIgm(ImprovedIgm):
    """Improved inverse gravity moment on the square root of the count."""

    local = "sqrt"


@tclf.hookimpl
def tclf_weightings() -> dict[str, tclf.Weighting]:
    return {"tf-igm-imp": ImprovedIgm(), "sqrt-tf-igm-imp": SqrtImprovedIgm()}
