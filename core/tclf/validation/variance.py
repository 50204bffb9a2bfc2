"""How far a sum over trials would move with other test texts, and with other training texts.

docs/statistics.md derives the formulas.
"""

import math

import numpy as np

from tclf.base.arrays import Array
from tclf.validation.trials import Trials

DRAW_EFFECT = 0.4
"""A training text's variance as a share of a test text's, in small draws from public corpora."""
NOISE_DEVIATIONS = 2
"""Splits count as differing when their spread is this many standard deviations above noise."""
NO_VARIANCE = 1e-18
"""Anything less is rounding."""


def by_unit(trials: Trials, parts: Array) -> Array:
    return np.bincount(trials.unit_numbers, parts)


def variance_of_models(trials: Trials, parts: Array) -> float:
    """With other test texts, for the models as they were fitted."""
    return _squares(by_unit(trials, parts))


def variances_of_setups(trials: Trials, parts: Array, score: float) -> list[tuple[float, float]]:
    """With other training texts too: as assumed and, from several splits, as measured.

    Each comes with its degrees of freedom. A claim must stand under each.
    """
    splits, trained = len(trials.train_sizes), int(trials.train_sizes.sum())
    tested = variance_of_models(trials, parts)
    per_text = _squares(np.bincount(trials.visits, parts)) * len(parts)
    if splits == 1:
        # Nothing shows the draw's effect, so test texts count for no more than training texts.
        return [(max(tested, per_text / trained), math.inf)]
    known = tested + corpus_effect(score) * per_text / trials.available
    left_out = 1 - trained / splits / trials.available
    # Learning curves draw single texts, not units.
    drawn = DRAW_EFFECT * left_out * _squares(parts) * len(parts) / trained
    variances = [(known + drawn, math.inf)]
    if (between := _between_splits(trials, parts)) > NO_VARIANCE:
        # Satterthwaite's degrees of freedom, as only this term comes from a few values.
        freedom = (splits - 1) * ((known + between) / between) ** 2
        variances.append((known + between, freedom))
    return variances


def _between_splits(trials: Trials, parts: Array) -> float:
    """What the spread among splits adds, beyond what the luck of single texts explains."""
    centred, count = parts - parts.mean(), len(trials.train_sizes)
    spread = _squares(np.bincount(trials.splits, centred))
    visits, units = np.bincount(trials.visits, centred), by_unit(trials, centred)
    noise = _squares(visits) - _squares(units) / count
    most_noise = noise * (1 + NOISE_DEVIATIONS * math.sqrt(2 / (count - 1)))
    return (spread - most_noise) * count / (count - 1)


def corpus_effect(score: float) -> float:
    """A text's effect through training, as a share of the variance that it has when tested.

    Set by simulation: the weaker the signal, the more a model hangs on single texts.
    """
    return 1.25 * min(1 - score, 0.5)


def _squares(values: Array) -> float:
    return float(np.square(values).sum())
