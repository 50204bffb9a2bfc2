"""Weights from the entropy of a term over classes."""

import numpy as np

import tclf
from tclf_plugins._tables import concentration, divide, x_log_x


class Concentration(tclf.Weighting):
    """Distributional concentration: how far a term's occurrences keep to few classes."""

    citation = "Wang, Cai, Leung, Cai & Min 2015, Entropy-based term weighting schemes"
    formula = "1 - H(F_c / F) / log M"
    evidence = "paper"
    termwise = True

    def term_weights(self, stats: tclf.TermStats) -> np.ndarray:
        amounts = self.amounts(stats)
        total = amounts.sum(0)
        entropy = -x_log_x(divide(amounts, total)).sum(0)
        return concentration(entropy, stats.n_classes) * (total > 0)

    def amounts(self, stats: tclf.TermStats) -> np.ndarray:
        return stats.class_tf


class BalancedConcentration(Concentration):
    """Distributional concentration that allows for the sizes of classes."""

    formula = "1 - H(F_c / L_c, rescaled to sum to 1) / log M"
    termwise = True

    def amounts(self, stats: tclf.TermStats) -> np.ndarray:
        return divide(stats.class_tf, stats.class_tokens)


@tclf.hookimpl
def tclf_weightings() -> dict[str, tclf.Weighting]:
    return {"tf-dc": Concentration(), "tf-bdc": BalancedConcentration()}
