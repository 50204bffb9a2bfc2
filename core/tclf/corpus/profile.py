"""What to know about a corpus before trusting scores measured on it."""

from typing import Any

import numpy as np

from tclf.base.arrays import Array
from tclf.corpus.corpus import Corpus

RARE = 5
"""A class with fewer texts than this cannot be in each of five folds."""


def profile(corpus: Corpus) -> dict[str, Any]:
    """The corpus's summary and layout, with text lengths, duplicates and rare classes."""
    sizes = ((len(text), len(text.split())) for text in corpus.texts)
    characters, words = np.fromiter(sizes, np.dtype((np.int64, 2)), len(corpus)).T
    summary = corpus.summary()
    return (
        summary
        | {"multilabel": corpus.labels.multilabel}
        | corpus.layout
        | {"characters": _spread(characters), "words": _spread(words)}
        | {"empty_texts": int((words == 0).sum())}
        | _duplicates(corpus, np.flatnonzero(words))
        | {"rare_classes": [name for name, size in summary["classes"].items() if size < RARE]}
        | {"notes": corpus.notes}
    )


def _spread(values: Array) -> dict[str, float]:
    middle = {"median": float(np.median(values)), "mean": float(values.mean())}
    return {"min": int(values.min()), **middle, "max": int(values.max())}


def _duplicates(corpus: Corpus, rows: Array) -> dict[str, Any]:
    """Copies beyond a text's first, and the texts whose copies are labelled differently."""
    _, places, groups = np.unique(corpus.text_ids[rows], return_index=True, return_inverse=True)
    firsts, marks = rows[places][groups], corpus.labels.indicator
    differing = np.diff((marks[rows] != marks[firsts]).indptr) > 0
    conflicts = np.unique(firsts[differing])
    examples = []
    for first, text in zip(conflicts[:3], corpus.texts.take(conflicts[:3]), strict=True):
        numbers = np.unique(marks[rows[firsts == first]].indices)
        examples.append({"text": text[:200], "labels": [corpus.labels.names[n] for n in numbers]})
    return {
        "duplicates": len(rows) - len(places),
        "conflicting_duplicates": len(conflicts),
        "conflict_examples": examples,
    }
