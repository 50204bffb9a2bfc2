"""The Gini index for text."""

import numpy as np

import tclf


class Gini(tclf.Selector):
    """High for a term that covers a class and keeps to it."""

    citation = "Shang et al. 2007, A novel feature selection algorithm for text categorization"
    formula = "sum_c tpr^2 (A/df)^2"
    termwise = True

    def term_scores(self, stats: tclf.TermStats) -> np.ndarray:
        return ((stats.tpr * stats.tp) ** 2).sum(0) / stats.df**2


@tclf.hookimpl
def tclf_selectors() -> dict[str, tclf.Selector]:
    return {"gini": Gini()}
