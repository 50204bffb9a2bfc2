"""The modified distinguishing feature selector."""

import numpy as np

import tclf
from tclf_plugins._tables import divide


class ModifiedDistinguishing(tclf.Weighting):
    """Distinguishing feature score that also counts absence, and weights each class."""

    citation = "Chen, Jiang & Li 2021, Modified DFS-based term weighting scheme"
    formula = (
        "sum_c log(1 + (A / max(1, C)) (D / max(1, B))) (A/df) (D / (B+D)) / (1 - tpr + fpr + 1)"
    )
    evidence = "code, in part"
    termwise = True

    def term_weights(self, stats: tclf.TermStats) -> np.ndarray:
        agreement = stats.tp * stats.tn
        odds = agreement / (np.maximum(1, stats.fp) * np.maximum(1, stats.fn))
        by_class = np.log1p(odds) * agreement / (2 - stats.tpr + stats.fpr)
        return divide(by_class.sum(0), stats.df * (stats.n_documents - stats.df))


@tclf.hookimpl
def tclf_weightings() -> dict[str, tclf.Weighting]:
    return {"tf-mdfs": ModifiedDistinguishing()}
