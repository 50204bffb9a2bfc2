"""Intervals, and tests of the gaps between scores. docs/statistics.md explains the method."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse

from tclf.base.arrays import Array
from tclf.base.choices import Metric
from tclf.base.labels import Labels
from tclf.validation.influence import Influence
from tclf.validation.metrics import METRICS
from tclf.validation.trials import Trials
from tclf.validation.variance import NO_VARIANCE, by_unit, variance_of_models, variances_of_setups

ALPHA = 0.05
Interval = tuple[float, float]
NORMAL_QUANTILE = 1.959964
_NO_GAP = 1e-12
_AS_GOOD_AS_NORMAL = 300
"""Degrees of freedom above which Student's distribution is not worth importing."""
_FARTHEST_Z, _GRID_POINTS, _STRIDE = 12, 4801, 20
"""The normal distribution is tabled on a fine grid, and integrated over every so many points."""


def intervals(
    trials: Trials, predictions: Labels, scores: Mapping[str, float]
) -> dict[str, Interval]:
    """The 95% interval of each metric in `scores`."""
    return {
        metric: setup_intervals(trials, metric, [predictions], [scores[metric]])[0]
        for metric in METRICS
        if metric in scores
    }


def setup_intervals(
    trials: Trials, metric: Metric, predictions: Sequence[Labels], scores: Sequence[float]
) -> list[Interval]:
    """The 95% interval of each setup's score."""
    influence = Influence(trials, metric)
    return [
        _interval(trials, influence.of_score(influence.claims(predicted)), score)
        for predicted, score in zip(predictions, scores, strict=True)
    ]


def setup_p_values(
    trials: Trials,
    metric: Metric,
    predictions: Sequence[Labels],
    best_score: float,
    baselines: Sequence[int] = (),
) -> tuple[list[float], list[float | None]]:
    """For setups listed best first, each one's p against the best, and against the baseline.

    The first allows for the best being picked afterwards. The second is two-sided, with Holm's
    correction, and the baseline is the best of those numbered in `baselines`.
    """
    influence, baseline = Influence(trials, metric), min(baselines, default=0)
    references = {number: influence.claims(predictions[number]) for number in {0, baseline}}
    z_values: dict[int, list[float]] = {number: [] for number in references}
    for claims in map(influence.claims, predictions):
        for number, reference in references.items():
            parts = influence.of_gap(reference, claims)
            z_values[number].append(_z_of_setups(trials, parts, best_score))
    p_values = step_down(np.array(z_values[0])).tolist()
    return p_values, against_baseline(list(map(two_sided, z_values[baseline])), baselines)


def compare_setups(
    trials: Trials, metric: Metric, first: Labels, second: Labels, score: float
) -> float:
    """The two-sided p of the gap between two setups that score about `score`."""
    influence = Influence(trials, metric)
    parts = influence.of_gap(influence.claims(first), influence.claims(second))
    return two_sided(_z_of_setups(trials, parts, score))


def compare_models(
    trials: Trials, metric: Metric, first: Labels, second: Labels
) -> tuple[float, float]:
    """For two fitted models, the two-sided p of their gap and the half-width of its interval."""
    influence = Influence(trials, metric)
    parts = influence.of_gap(influence.claims(first), influence.claims(second))
    variance, of_units = variance_of_models(trials, parts), by_unit(trials, parts)
    reach = NORMAL_QUANTILE * math.sqrt(variance) + _continuity(of_units)
    return two_sided(_paired_z(of_units, variance)), reach


def compare_models_by_class(trials: Trials, first: Labels, second: Labels) -> Array:
    """For two fitted models, the two-sided p of the gap in each class's F1, uncorrected."""
    influence, units = Influence(trials, "macro-f1"), trials.unit_numbers
    parts = influence.of_gap_by_class(influence.claims(first), influence.claims(second))
    members = sparse.csr_matrix((np.ones(len(units)), (units, np.arange(len(units)))))
    by_class = (members @ parts).T.tocsr()
    classes = np.split(by_class.data, by_class.indptr[1:-1])
    return np.array([two_sided(_paired_z(own, float(own @ own))) for own in classes])


def two_sided(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))


def holm(p_values: Array) -> Array:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1.0)


def against_baseline(p_values: Sequence[float], baselines: Sequence[int]) -> list[float | None]:
    """Corrects for the number of rows, and for the number that the baseline is the best of."""
    if not baselines:
        return [None] * len(p_values)
    baseline = min(baselines)
    adjusted = holm(np.delete(p_values, baseline) * len(baselines)).tolist()
    return [*adjusted[:baseline], None, *adjusted[baseline:]]


def step_down(statistics: Array) -> Array:
    """Adjusted p-values from each row's z against the leader, whose own z of 0 is among them.

    The leader was picked after the fact, so the largest z is judged as the range of all the rows.
    Each row that falls leaves one fewer to allow for (Newman and Keuls, for the leader alone).
    """
    order = np.argsort(-statistics, kind="stable")
    remaining = np.arange(len(order), 0, -1)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(range_tail(statistics[order], remaining))
    return np.where(statistics > 0, adjusted, 1.0)


def range_tail(z: Array, count: Array) -> Array:
    """The chance that some pair among `count` equal rows differs by `z` standard errors.

    SciPy's `studentized_range` gives the same, but takes longer to import than a grid to run.
    """
    grid, step = np.linspace(-_FARTHEST_Z, _FARTHEST_Z, _GRID_POINTS, retstep=True)
    log_cdf = np.log([math.erfc(-x / math.sqrt(2)) / 2 for x in grid.tolist()])
    top, log_below = grid[::_STRIDE], log_cdf[::_STRIDE]
    log_far_below = np.interp(top - math.sqrt(2) * z[:, None], grid, log_cdf, left=-np.inf)
    others = count[:, None] - 1
    share_far = np.minimum(np.exp(log_far_below - log_below), 1 - 1e-16)
    some_far = -np.expm1(others * np.log1p(-share_far))
    density = np.exp(others * log_below - top**2 / 2) / math.sqrt(2 * math.pi)
    return np.minimum(count * (density * some_far).sum(axis=1) * _STRIDE * step, 1.0)


def wilson_interval(
    share: float | Array, tosses: float | Array, quantile: float
) -> tuple[Array, Array]:
    pull = quantile**2 / tosses
    centre = (share + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return np.clip(centre - reach, 0, share), np.clip(centre + reach, share, 1)


def corrected_t_test(gaps: Array, test_share: float) -> float:
    """Nadeau and Bengio's two-sided p, from the gap in each split and test size / train size."""
    from scipy.special import stdtr

    error = math.sqrt((1 / len(gaps) + test_share) * gaps.var(ddof=1))
    if error < _NO_GAP:
        return float(abs(gaps.mean()) < _NO_GAP)
    return float(2 * stdtr(len(gaps) - 1, -abs(gaps.mean()) / error))


def _interval(trials: Trials, parts: Array, score: float) -> Interval:
    """Wilson's 95% interval, for the number of coin tosses that would have the score's variance.

    One split has one model, and the interval is for that.
    """
    units = trials.unit_count
    if units < 2:
        return 0.0, 1.0
    if len(trials.train_sizes) > 1:
        variances = variances_of_setups(trials, parts, score)
    else:
        variances = [(variance_of_models(trials, parts), math.inf)]
    ends: list[Array] = []
    for variance, freedom in variances:
        varies = variance > NO_VARIANCE and 0 < score < 1
        tosses = score * (1 - score) / variance if varies else units
        ends += wilson_interval(score, tosses, _quantile(min(freedom, units - 1)))
    return float(np.min(ends)), float(np.max(ends))


def _z_of_setups(trials: Trials, parts: Array, score: float) -> float:
    """The nearest to 0 under any of the variances."""
    of_units, variances = by_unit(trials, parts), variances_of_setups(trials, parts, score)
    return min((_paired_z(of_units, variance, freedom) for variance, freedom in variances), key=abs)


def _paired_z(of_units: Array, variance: float, freedom: float = math.inf) -> float:
    """The z of a sign-flip test on each unit's part of a gap. For accuracy it is McNemar's."""
    gap = float(of_units.sum())
    if (beyond := abs(gap) - _continuity(of_units)) < _NO_GAP:
        return 0.0
    return math.copysign(_as_normal(beyond / math.sqrt(variance), freedom), gap)


def _continuity(of_units: Array) -> float:
    size = float(np.abs(of_units).sum())
    return float(np.square(of_units).sum()) / size if size else 0.0


def _as_normal(t: float, freedom: float) -> float:
    """The z that is as rare as Student's t."""
    if freedom > _AS_GOOD_AS_NORMAL:
        return t
    from scipy.special import ndtri, stdtr

    return min(float(-ndtri(stdtr(freedom, -t))), t)


def _quantile(freedom: float) -> float:
    """Student's, for a 95% interval."""
    if freedom > _AS_GOOD_AS_NORMAL:
        return NORMAL_QUANTILE
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 1 - ALPHA / 2))
