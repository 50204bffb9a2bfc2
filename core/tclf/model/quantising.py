"""Rounding a linear model's weights, and dropping the terms that then say too little.

A rounding error in a term's weight reaches only the texts that hold the term. So the fewest bits
for a given error in the scores come from a step that grows as 1 / sqrt(share of texts), and that
one error sets every step in the model.
"""

import math
from dataclasses import replace

import numpy as np

from tclf.base.arrays import Array
from tclf.model.model import Model
from tclf.runtime.linear import LinearScorer, WeightTable
from tclf.runtime.model import View

_LARGEST_CODE = 127
_DISCOUNT = 0.6
"""After Good and Turing: a term of n training texts is in about n - 0.6 of as many new ones."""
_LEAST_WORTH = 0.3
"""A term is dropped if its weights are shorter than the root of this, in steps."""
_NORM_STEP = 10
"""An error in a length counts for less than one in a sum, so norms take steps this much larger."""
# Shares, steps and offsets lie on ladders of so many rungs an octave, so that a byte names each.
_COARSE, _FINE = 2, 8


def quantised(model: Model, error: float) -> Model:
    """`error` is about how far rounding moves a typical score."""
    texts = model.about.texts + model.about.taught
    rows = sum(len(view.terms) * len(view.scorers) for view in model.views)
    # Rounding to a step has a variance of step² / 12, and each row adds the same share of that.
    unit = error * math.sqrt(12 / max(rows, 1))
    views = [_view(view, unit, texts) for view in model.views if len(view.terms)]
    return replace(model, views=[view for view in views if len(view.terms)])


def rescaled(model: Model, gain: float, shift: Array) -> Model:
    """A quantised model whose scores are multiplied by `gain`, and then moved by `shift`."""

    def scaled(scorer: LinearScorer) -> LinearScorer:
        assert scorer.values.steps is not None
        steps = scorer.values.steps * np.float32(gain)
        return replace(scorer, values=replace(scorer.values, steps=steps))

    views = [replace(view, scorers=list(map(scaled, view.scorers))) for view in model.views]
    return replace(model, views=views, intercept=gain * model.intercept + shift)


def exact_bytes(model: Model) -> int:
    """What the terms and weights take before any rounding."""
    tables = [table for v in model.views for s in v.scorers for table in (s.values, s.norms)]
    return sum(table.codes.nbytes for table in tables) + sum(
        len(view.terms.packed) for view in model.views
    )


def _view(view: View, unit: float, texts: int) -> View:
    chances = view.presence - _DISCOUNT * np.minimum(view.presence, 1 / texts)
    steps = np.float32(unit) / np.sqrt(chances)
    values = sum(scorer.values.codes for scorer in view.scorers)
    kept = np.einsum("tc,tc->t", values, values) > _LEAST_WORTH * steps**2
    return replace(
        view,
        terms=view.terms.take(kept),
        presence=_on_ladder(view.presence[kept], _COARSE),
        scorers=[_scorer(scorer, chances, kept, steps[kept]) for scorer in view.scorers],
    )


def _scorer(scorer: LinearScorer, chances: Array, kept: Array, steps: Array) -> LinearScorer:
    values, norms = scorer.values.codes[kept], scorer.norms.codes[kept]
    if not scorer.power:
        return replace(scorer, values=_table(values, steps), norms=WeightTable(norms))
    # Dropped terms no longer add to a text's length, so the values shrink as a typical one does.
    whole = chances @ scorer.norms.codes**scorer.power
    left = chances[kept] @ norms**scorer.power
    values *= np.divide(left, whole, out=np.ones_like(left), where=whole > 0) ** (1 / scorer.power)
    offsets = _on_ladder(np.sort(norms, 1)[:, norms.shape[1] // 2], _FINE)
    rounded_norms = _table(norms - offsets[:, None], _NORM_STEP * steps)
    return replace(
        scorer, values=_table(values, steps), norms=replace(rounded_norms, offsets=offsets)
    )


def _table(weights: Array, steps: Array) -> WeightTable:
    # Half a rung is to spare, since the nearest rung may be a lower one.
    least = np.abs(weights).max(1) * np.float32(2 ** (0.5 / _COARSE) / _LARGEST_CODE)
    steps = _on_ladder(np.maximum(steps, least), _COARSE)
    return WeightTable(np.rint(weights / steps[:, None]).astype(np.int8), steps)


def _on_ladder(values: Array, rungs: int) -> Array:
    with np.errstate(divide="ignore"):
        return np.asarray(np.exp2(np.rint(np.log2(values) * rungs) / rungs), np.float32)
