"""Okapi BM25."""

from typing import Any, ClassVar

import numpy as np

import tclf


class Bm25(tclf.Weighting):
    """Counts that saturate and allow for document length, with Lucene's IDF."""

    k1: tclf.NonNegative = 1.2
    b: tclf.Share = 0.75

    citation = "Robertson et al. 1994, Okapi at TREC-3"
    formula = (
        "local tf (k1+1) / (tf + k1 (1 - b + b len / mean len)); "
        "global log(1 + (N - df + 0.5) / (df + 0.5))"
    )
    evidence = "code: Lucene, for the IDF"
    supervised = False
    tuning: ClassVar[dict[str, tuple[Any, ...]]] = {"k1": (0.6, 1.2, 2.0)}
    termwise = True

    def local_weights(self, tf: np.ndarray, documents: tclf.Documents) -> np.ndarray:
        length = 1 - self.b + self.b * documents.length / documents.mean_length
        return tf * (self.k1 + 1) / (tf + self.k1 * length)

    def term_weights(self, stats: tclf.TermStats) -> np.ndarray:
        return np.log1p((stats.n_documents - stats.df + 0.5) / (stats.df + 0.5))


@tclf.hookimpl
def tclf_weightings() -> dict[str, tclf.Weighting]:
    return {"bm25": Bm25()}
