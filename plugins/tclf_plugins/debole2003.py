"""Feature-selection scores in the place of IDF."""

import numpy as np

import tclf
from tclf_plugins._tables import determinant, divide, x_log_x

CITATION = "Debole & Sebastiani 2003, Supervised term weighting for automated text categorization"


def entropy(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """The entropy of a split in two, in nats, times the size of the whole."""
    return x_log_x(whole) - (x_log_x(part) + x_log_x(whole - part))


class ChiSquare(tclf.Weighting):
    """The chi-square statistic of the 2x2 table of term and class."""

    citation = CITATION
    formula = "N (AD - BC)^2 / ((A+B) (C+D) (A+C) (B+D))"
    evidence = "paper"
    termwise = True

    def term_weights(self, stats: tclf.TermStats) -> np.ndarray:
        n, sizes = stats.n_documents, stats.class_sizes
        by_class = divide(determinant(stats) ** 2, sizes * (n - sizes) / n)
        return divide(by_class, stats.df * (n - stats.df))


class InformationGain(tclf.Weighting):
    """The bits that a term's presence or absence tells about a class."""

    citation = CITATION
    formula = "sum over x in A, B, C, D of x/N log2(x N / (row total * column total))"
    evidence = "code"
    termwise = True

    def term_weights(self, stats: tclf.TermStats) -> np.ndarray:
        return self.gain(stats) / (stats.n_documents * np.log(2))

    def gain(self, stats: tclf.TermStats) -> np.ndarray:
        n = np.asarray(stats.n_documents)
        left = entropy(stats.tp, stats.df) + entropy(stats.fn, n - stats.df)
        # Rounding would leave an independent term a little above or below 0.
        gain = np.maximum(entropy(stats.class_sizes, n) - left, 0)
        return np.where(determinant(stats) == 0, 0, gain)


class GainRatio(InformationGain):
    """Information gain as a share of the class's entropy."""

    formula = "information gain / H((A+B)/N, (C+D)/N)"
    termwise = True

    def term_weights(self, stats: tclf.TermStats) -> np.ndarray:
        return divide(self.gain(stats), entropy(stats.class_sizes, np.asarray(stats.n_documents)))


@tclf.hookimpl
def tclf_weightings() -> dict[str, tclf.Weighting]:
    return {"tf-chi2": ChiSquare(), "tf-ig": InformationGain(), "tf-gr": GainRatio()}


@tclf.hookimpl
def tclf_selectors() -> dict[str, tclf.Selector]:
    return {
        "chi2": tclf.SchemeSelector(scheme=ChiSquare()),
        "ig": tclf.SchemeSelector(scheme=InformationGain()),
        "gr": tclf.SchemeSelector(scheme=GainRatio()),
    }
