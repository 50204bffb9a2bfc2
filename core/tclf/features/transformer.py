"""A scheme as a scikit-learn transformer of count matrices."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from tclf.base.arrays import Array, Matrix
from tclf.base.component import clone
from tclf.base.labels import labels_for_fit
from tclf.features.matrices import canonical, csr, submatrix
from tclf.features.selection import check_positive
from tclf.features.training import TrainingSet


def fit_scheme(scheme: Any, X: Any, y: Any) -> Matrix:
    """Sets the scheme's fitted state, and returns the counts over its vocabulary."""
    scheme.check_params()
    counts = _counts(scheme, X, reset=True)
    labels = labels_for_fit(y, counts.shape[0], scheme.supervised)
    if y is not None:
        check_positive(scheme, labels.names)
    names = getattr(scheme, "feature_names_in_", None)
    terms_of = None if names is None else lambda columns: names[columns].tolist()
    training = TrainingSet(counts, labels, terms_of=terms_of)
    scheme.representation_ = training.apply_formulas(clone(scheme))
    scheme.vocabulary_ = training.columns
    return training.counts


def known_counts(scheme: Any, X: Any) -> Matrix:
    check_is_fitted(scheme)
    return submatrix(_counts(scheme, X, reset=False), columns=scheme.vocabulary_)


def apply_scheme(scheme: Any, counts: Matrix) -> Matrix:
    """Columns go back to where they were; those that training never saw are empty."""
    features, width = scheme.representation_.transform(counts), scheme.n_features_in_
    starts = np.arange(scheme.representation_.blocks)[:, None] * width
    columns = (starts + scheme.vocabulary_).ravel().astype(np.int32)
    spread = csr(features.data, columns[features.indices], features.indptr, starts.size * width)
    spread.eliminate_zeros()
    return spread


def scheme_feature_names(scheme: Any, given: Any) -> Array:
    check_is_fitted(scheme)
    unnamed = [f"x{column}" for column in range(scheme.n_features_in_)]
    names = getattr(scheme, "feature_names_in_", unnamed) if given is None else given
    return np.tile(np.asarray(names, object), scheme.representation_.blocks)


def _counts(scheme: Any, X: Any, reset: bool) -> Matrix:
    X = validate_data(scheme, X, accept_sparse="csr", dtype=np.float32, reset=reset)
    check_non_negative(X, type(scheme).__name__)
    return canonical(X)
