"""Log-entropy."""

import numpy as np

import tclf
from tclf_plugins._tables import concentration


class LogEntropy(tclf.Weighting):
    """How far a term's occurrences are concentrated in few documents.

    gensim divides by log(N+1) instead of log N.
    """

    local = "log1p"

    citation = "Dumais 1991, Improving the retrieval of information from external sources"
    formula = "1 + sum over documents of p log p / log N, with p = tf/F"
    evidence = "code"
    supervised = False
    termwise = True

    def term_weights(self, stats: tclf.TermStats) -> np.ndarray:
        entropy = np.log(stats.total_tf) - stats.tf_log_tf / stats.total_tf
        return concentration(entropy, stats.n_documents)


@tclf.hookimpl
def tclf_weightings() -> dict[str, tclf.Weighting]:
    return {"log-entropy": LogEntropy()}
