"""Why a model answers as it does: the terms of each class, and the words of one text."""

from collections import defaultdict
from typing import Any

import numpy as np

from tclf.base.errors import InputError, unknown_name
from tclf.model.model import Model
from tclf.runtime.explaining import Explanation

_MOST_CLASSES_LISTED = 20


def explain(model: Model, text: str, label: Any = None) -> Explanation:
    if not isinstance(text, str):
        raise InputError(f"Give one text to explain, not {type(text).__name__}.")
    number = None if label is None else class_number(model, label)
    return model.explain(text.encode(errors="replace").decode(), number)


def top_terms(model: Model, count: int) -> dict[Any, list[tuple[str, float]]]:
    """For each class, the terms that speak most for it.

    A weight is what one occurrence adds to a typical text, times the fourth root of the share of
    training texts with the term. With no root, typos would lead; with a square root, stop words.
    """
    if not model.linear:
        raise InputError("This model has no weight for each term. Give it a text to explain.")
    # People read words. A blend's character n-grams would bury them in overlapping fragments.
    views = model.word_views
    commonness = [view.presence**0.25 for view in views]
    leaders = {}
    for number, name in enumerate(model.classes):
        found: dict[str, float] = defaultdict(float)
        for view, common in zip(views, commonness, strict=True):
            own = [scorer.values.cells(slice(None), number) for scorer in view.scorers]
            weights = np.sum(own, 0) * common
            least = np.partition(weights, -count)[-count] if len(weights) > count > 0 else 0
            best = np.flatnonzero((weights >= least) & (weights > 0))
            for term, weight in zip(
                map(view.shown, best.tolist()), weights[best].tolist(), strict=True
            ):
                found[term] += weight
        leaders[name] = sorted(found.items(), key=lambda pair: -pair[1])[:count]
    return leaders


def class_number(model: Model, label: Any) -> int:
    from tclf.corpus.classes import class_key

    keys = list(map(class_key, model.classes))
    if class_key(label) not in keys:
        hint = "`tclf explain MODEL` lists them." if len(keys) > _MOST_CLASSES_LISTED else ""
        raise unknown_name("class", str(label), map(str, model.classes), hint)
    return keys.index(class_key(label))
