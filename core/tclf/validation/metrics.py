"""Scores from predictions, defined as in scikit-learn."""

from typing import Any, get_args

import numpy as np

from tclf.base.arrays import Array
from tclf.base.choices import Metric
from tclf.base.labels import Labels

METRICS: tuple[Metric, ...] = get_args(Metric)


def class_counts(truth: Labels, predicted: Labels) -> tuple[Array, Array, Array]:
    """For each class: correct predictions, true members, and predicted members."""
    if truth.multilabel:
        hits = truth.indicator.multiply(predicted.indicator)
        parts = [matrix.indices for matrix in (hits, truth.indicator, predicted.indicator)]
    else:
        parts = [truth.values[truth.values == predicted.values], truth.values, predicted.values]
    hits, actual, claimed = (np.bincount(part, minlength=len(truth.names)) for part in parts)
    return hits, actual, claimed


def exact_matches(truth: Labels, predicted: Labels) -> Array:
    """Whether each document got its label right or, for multi-label data, its whole set."""
    differences = truth.values != predicted.values
    return np.diff(differences.indptr) == 0 if truth.multilabel else ~differences


def right_labels(truth: Labels, predicted: Labels) -> Array:
    """Whether each label that was given is right, in the order of `predicted.indicator`."""
    if not (truth.multilabel or predicted.multilabel):
        return np.asarray(truth.values == predicted.values)
    texts, classes = predicted.indicator.nonzero()
    return np.asarray(truth.indicator[texts, classes]).ravel() if len(texts) else np.zeros(0, bool)


def f1_by_class(truth: Labels, predicted: Labels) -> Array:
    hits, actual, claimed = class_counts(truth, predicted)
    return 2 * hits / np.maximum(actual + claimed, 1)


def score(truth: Labels, predicted: Labels) -> dict[str, float]:
    """Every metric. Macro-F1 is over the classes that are in the truth or the predictions."""
    hits, actual, claimed = class_counts(truth, predicted)
    total = actual + claimed
    f1 = 2 * hits / np.maximum(total, 1)
    return {
        "accuracy": float(exact_matches(truth, predicted).mean()),
        "macro-f1": float(f1.sum() / max(np.count_nonzero(total), 1)),
        "micro-f1": float(2 * hits.sum() / max(total.sum(), 1)),
        "weighted-f1": float(f1 @ actual / max(actual.sum(), 1)),
    }


def scores_by_class(truth: Labels, predicted: Labels) -> list[dict[str, Any]]:
    """As JSON holds them, for the classes that are in the truth or the predictions."""
    counts = (part.tolist() for part in class_counts(truth, predicted))
    return [
        {
            "label": name,
            "documents": actual,
            "precision": hits / max(claimed, 1),
            "recall": hits / max(actual, 1),
            "f1": 2 * hits / (actual + claimed),
        }
        for name, hits, actual, claimed in zip(truth.names, *counts, strict=True)
        if actual or claimed
    ]
