"""Why a model answers as it does: the terms of each class, and the terms of one text."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from tclf.base.arrays import Array
from tclf.base.errors import InputError, unknown_name
from tclf.corpus.classes import class_key
from tclf.corpus.texts import Texts
from tclf.model.model import Model, View, excerpts
from tclf.model.scorers import LinearScorer


@dataclass(frozen=True)
class Explanation:
    """One class's score for one text."""

    text: str
    label: Any
    probability: float
    score: float
    intercept: float
    contributions: list[tuple[str, float]]
    """Each known term and what it adds, strongest first. Character n-grams are in «guillemets»."""
    additive: bool
    """Whether these and the intercept add up to the score, as in every linear model.

    Otherwise a contribution is how far the class's lead falls when that one term is left out.
    """
    words: list[tuple[int, int, float]]
    """The start and end of each piece of the text, with its share of the contributions."""


def explain(model: Model, text: str, label: Any = None) -> Explanation:
    if not isinstance(text, str):
        raise InputError(f"Give one text to explain, not {type(text).__name__}.")
    text = text.encode(errors="replace").decode()
    scores = model.scores([text])
    number = int(scores.argmax()) if label is None else class_number(model, label)
    totals: dict[str, float] = defaultdict(float)
    heat = np.zeros(len(text))
    for view in model.views:
        [part] = excerpts(Texts.of([text]), view.excerpt)
        counts = view.vocabulary.count([part])
        shares = np.sum([scorer.contributions(counts, number) for scorer in view.scorers], 0)
        for term, share in zip(_shown_terms(view, counts.indices), shares.tolist(), strict=True):
            totals[term] += share
        each = dict(zip(counts.indices.tolist(), (shares / counts.data).tolist(), strict=True))
        covered = heat[len(text) - len(part) :] if view.excerpt < 0 else heat
        for start, end, column in view.vocabulary.locate(part):
            covered[start:end] += each.get(column, 0.0) / (end - start)
    return Explanation(
        text,
        model.classes[number],
        float(model.probabilities(scores)[0, number]),
        float(scores[0, number]),
        float(model.intercept[number]),
        sorted(totals.items(), key=lambda pair: -abs(pair[1])),
        model.linear,
        _words(text, heat),
    )


def top_terms(model: Model, count: int) -> dict[Any, list[tuple[str, float]]]:
    """For each class, the terms that speak most for it.

    A weight is what one occurrence adds to a typical text, times the fourth root of the share of
    training texts with the term. With no root, typos would lead; with a square root, stop words.
    """
    if not model.linear:
        raise InputError("This model has no weight for each term. Give it a text to explain.")
    # People read words. A blend's character n-grams would bury them in overlapping fragments.
    views = [view for view in model.views if _of_tokens(view)] or model.views
    commonness = [view.presence**0.25 for view in views]
    leaders = {}
    for number, name in enumerate(model.classes):
        found: dict[str, float] = defaultdict(float)
        for view, common in zip(views, commonness, strict=True):
            own = [s.values[:, number] for s in view.scorers if isinstance(s, LinearScorer)]
            weights = np.sum(own, 0) * common
            least = np.partition(weights, -count)[-count] if len(weights) > count > 0 else 0
            best = np.flatnonzero((weights >= least) & (weights > 0))
            for term, weight in zip(_shown_terms(view, best), weights[best].tolist(), strict=True):
                found[term] += weight
        leaders[name] = sorted(found.items(), key=lambda pair: -pair[1])[:count]
    return leaders


def class_number(model: Model, label: Any) -> int:
    keys = list(map(class_key, model.classes))
    if class_key(label) not in keys:
        hint = "`tclf explain MODEL` lists them." * (len(keys) > 20)
        raise unknown_name("class", str(label), map(str, model.classes), hint)
    return keys.index(class_key(label))


def _of_tokens(view: View) -> bool:
    return view.vocabulary.tokenizer.unit() == "tokens"


def _shown_terms(view: View, columns: Array) -> list[str]:
    terms = view.vocabulary.terms(columns)
    return terms if _of_tokens(view) else [f"«{term}»" for term in terms]


def _words(text: str, heat: Array) -> list[tuple[int, int, float]]:
    """Terms overlap, so each is spread over its characters, and those are summed word by word."""
    import regex

    unspaced = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
    pieces = regex.finditer(rf"(?V1)(\s*)([\w--{unspaced}]+|\X)", text)
    return [(p.start(2), p.end(), float(heat[p.start() : p.end()].sum())) for p in pieces]
