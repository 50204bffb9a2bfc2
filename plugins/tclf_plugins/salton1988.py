"""The SMART system's family of weights."""

from typing import Annotated, Literal

import numpy as np

import tclf

CITATION = "Salton & Buckley 1988, Term-weighting approaches in automatic text retrieval"

LOCAL = {
    "n": lambda tf, documents: tf,
    "b": lambda tf, documents: np.ones_like(tf),
    "l": lambda tf, documents: 1 + np.log2(tf),
    "d": lambda tf, documents: 1 + np.log2(1 + np.log2(tf)),
    "a": lambda tf, documents: 0.5 + 0.5 * tf / documents.max_tf,
    "L": lambda tf, documents: (
        (1 + np.log2(tf)) / (1 + np.log2(documents.length / documents.distinct_terms))
    ),
}
GLOBAL = {
    "n": lambda n, df: np.ones_like(df),
    "f": lambda n, df: np.log2(n / df),
    "t": lambda n, df: np.log2((n + 1) / df),
    "p": lambda n, df: np.log2(np.maximum((n - df) / df, 1)),
}
Triple = Annotated[
    str,
    "three letters: one of nbldaL, one of nftp, then n or c",
    lambda text: len(text) == 3 and text[0] in LOCAL and text[1] in GLOBAL and text[2] in "nc",
]


class Binary(tclf.Weighting):
    """Whether a term is present."""

    local = "binary"

    citation = CITATION
    formula = "1"
    evidence = "code"
    supervised = False


class LogTf(tclf.Weighting):
    """The logarithm of the count."""

    local = "log"

    citation = CITATION
    formula = "1"
    evidence = "code"
    supervised = False


class Smart(tclf.Weighting):
    """Any SMART triple, with gensim's letters.

    Local: `n` tf, `b` 1, `l` 1 + log2 tf, `d` 1 + log2(1 + log2 tf), `a` 0.5 + 0.5 tf/max tf,
    `L` (1 + log2 tf)/(1 + log2 mean tf). Global: `n` 1, `f` log2(N/df), `t` log2((N+1)/df),
    `p` max(0, log2((N-df)/df)). Rows: `n` are left as they are, `c` are normalised.
    """

    triple: Triple = "ltc"

    citation = CITATION
    formula = "for ltc: local 1 + log2 tf; global log2((N+1)/df)"
    evidence = "code: gensim"
    supervised = False
    termwise = True

    def local_weights(self, tf: np.ndarray, documents: tclf.Documents) -> np.ndarray:
        return LOCAL[self.triple[0]](tf, documents)

    def term_weights(self, stats: tclf.TermStats) -> np.ndarray:
        return GLOBAL[self.triple[1]](stats.n_documents, stats.df)

    def row_norm(self) -> Literal["l2", "l1", "none"]:
        return self.norm if self.triple[2] == "c" else "none"


@tclf.hookimpl
def tclf_weightings() -> dict[str, tclf.Weighting]:
    return {"binary": Binary(), "log-tf": LogTf(), "smart": Smart()}
