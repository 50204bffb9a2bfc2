"""`--precision`: the probability below which a model abstains, chosen on held-out texts."""

import logging
import math
from dataclasses import replace

import numpy as np

from tclf.base.errors import InputError
from tclf.model.about import Promise
from tclf.model.model import Model
from tclf.runtime.judging import OUT_OF_REACH
from tclf.validation.coverage import GivenLabels
from tclf.validation.held_out import HeldOut

log = logging.getLogger("tclf")
_TEXTS_AT_ONCE = 4096
_NEARLY_ALL = 0.99
_MOST_WRONG_LABELS = 0.3
"""More errors than this among the surest answers show a weak model, not careless labels."""


def with_promise(model: Model, goal: float, held: HeldOut | None) -> Model:
    """If no threshold keeps the promise, the model answers nothing."""
    if held is None:
        raise InputError("--precision needs texts to hold out, and there are too few. Add data.")
    given = _given_labels(model, held)
    cutoff = given.promising(goal)
    floor = given.error_floor()
    is_capped = floor is not None and (1 - goal) / 2 < floor < _MOST_WRONG_LABELS
    if cutoff is None:
        log.warning(_why_unmet(goal, given))
    if is_capped and (cutoff is None or cutoff.coverage < _NEARLY_ALL):
        log.warning(
            f"Even the surest answers disagree with {floor:.1%} of the labels, so wrong labels "
            "may be what caps precision. `tclf audit` lists the likeliest."
        )
    elif cutoff is None:
        log.warning("More texts may help, or mending the labels that `tclf audit` suspects.")
    least = OUT_OF_REACH if cutoff is None else cutoff.min_probability
    promise = Promise(goal, coverage=0.0 if cutoff is None else cutoff.coverage)
    return replace(
        model,
        decision=replace(model.decision, min_probability=least),
        about=replace(model.about, promise=promise),
    )


def _given_labels(model: Model, held: HeldOut) -> GivenLabels:
    assert held.scores is not None and held.predicted is not None and held.trials is not None
    chances = []
    for start in range(0, len(held.scores), _TEXTS_AT_ONCE):
        rows = np.arange(start, min(start + _TEXTS_AT_ONCE, len(held.scores)))
        table = model.calibration(held.scores[rows].astype(float), model.multilabel)
        chances.append(table[held.predicted.take(rows).indicator.nonzero()])
    # A fold that trained on one class gives no probabilities.
    probabilities = np.nan_to_num(np.concatenate(chances))
    return GivenLabels(held.trials.truth, held.predicted, probabilities, held.trials.units)


def _why_unmet(goal: float, given: GivenLabels) -> str:
    best = math.floor(1000 * given.best_promise()) / 1000
    return (
        f"A precision of {100 * goal:g}% cannot be promised: these {len(given.units):,} held-out "
        f"texts support at most --precision {best:g}."
    )
