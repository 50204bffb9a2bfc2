"""Texts to weighted features, as a scikit-learn transformer."""

from typing import Any, Self

import numpy as np

from tclf.base.arrays import Array, Matrix
from tclf.base.component import Component, Count, keep_sparse
from tclf.base.errors import InputError
from tclf.base.labels import labels_for_fit
from tclf.base.registry import current
from tclf.features.counting import count_terms
from tclf.features.selection import USUAL_SELECTORS, Cut, check_positive
from tclf.features.specs import choose
from tclf.features.training import TrainingSet


class Vectorizer(Component):
    """Tokenize, weight, select and normalise, exactly as one setup of a comparison does.

    `scheme`, `tokenizer` and `selector` are names with inline parameters, or objects.
    """

    scheme: Any = "tfidf"
    tokenizer: Any = "word"
    ngrams: Any = None
    min_df: Count = 1
    stop_words: Any = None
    selector: Any = None
    """None means chi2 for `features`, and weight-threshold for `threshold`."""
    features: Count | None = None
    threshold: float | None = None
    jobs: int | None = None

    set_output = keep_sparse

    def fit(self, X: Any, y: Any = None) -> Self:
        self._fit(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Matrix:
        counts = self._fit(X, y)
        return self.representation_.transform(counts)

    def transform(self, X: Any) -> Matrix:
        self._require_fit()
        return self.representation_.transform(self.vocabulary_.count(X, self.jobs))

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The term of each column. Under per-class pooling, the terms repeat for each class."""
        self._require_fit()
        terms = np.array(self.vocabulary_.terms(self.representation_.kept), object)
        return np.tile(terms, self.representation_.blocks)

    def _fit(self, X: Any, y: Any) -> Matrix:
        self.check_params()
        registry, defaults = current(), {"ngrams": self.ngrams, "stop_words": self.stop_words}
        scheme = choose("weightings", self.scheme, registry).component
        selector = None
        if self.features is not None or self.threshold is not None:
            usual = USUAL_SELECTORS["features" if self.threshold is None else "threshold"]
            selector = choose("selectors", self.selector or usual, registry).component
        tokenizer = choose("tokenizers", self.tokenizer, registry, defaults).component
        counts, vocabulary = count_terms(X, tokenizer, jobs=self.jobs)
        needs_labels = scheme.supervised or (selector is not None and not selector.uses_scheme)
        labels = labels_for_fit(y, counts.shape[0], needs_labels)
        if y is not None:
            check_positive(scheme, labels.names)
            check_positive(selector, labels.names)
        training = TrainingSet(counts, labels, min_df=self.min_df, terms_of=vocabulary.terms)
        if not len(training.columns):
            raise InputError("No term is left in the texts. Lower min_df, or use fewer stop words.")
        cut = Cut(selector, self.features, self.threshold)
        self.representation_ = training.represent(scheme, cut)
        self.vocabulary_ = vocabulary.take(training.columns)
        return training.counts

    def _require_fit(self) -> None:
        if not hasattr(self, "vocabulary_"):
            from sklearn.exceptions import NotFittedError

            raise NotFittedError("This Vectorizer is not fitted yet; call fit first.")

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import TransformerTags

        tags = super().__sklearn_tags__()
        tags.transformer_tags = TransformerTags()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags
