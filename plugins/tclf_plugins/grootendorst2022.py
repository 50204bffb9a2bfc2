"""Class-based TF-IDF."""

import numpy as np

import tclf
from tclf_plugins._tables import divide


class ClassTfIdf(tclf.Weighting):
    """c-TF-IDF: the TF-IDF of a term in each class, as if the class were one document.

    It was made to describe topics. Here a class's value is the term's global weight. `root=true`
    takes the square root of F_c / L_c, as BERTopic's `reduce_frequent_words` does.
    """

    root: bool = False

    citation = "Grootendorst 2022, BERTopic: neural topic modeling with a class-based TF-IDF"
    formula = "(F_c / L_c) log(1 + floor(mean_c L_c) / F)"
    evidence = "code: BERTopic"
    termwise = True

    def term_weights(self, stats: tclf.TermStats) -> np.ndarray:
        shares = divide(stats.class_tf, stats.class_tokens)
        rarity = np.log1p(np.floor(stats.class_tokens.mean()) / stats.total_tf)
        return (np.sqrt(shares) if self.root else shares) * rarity


@tclf.hookimpl
def tclf_weightings() -> dict[str, tclf.Weighting]:
    return {"c-tfidf": ClassTfIdf()}
