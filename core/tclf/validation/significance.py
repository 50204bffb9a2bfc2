"""Intervals, and tests of the gaps between scores. docs/statistics.md explains the method."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tclf.base.arrays import Array
from tclf.base.choices import Metric
from tclf.base.labels import Labels
from tclf.validation.influence import Influence
from tclf.validation.metrics import METRICS
from tclf.validation.trials import Trials, without_gaps
from tclf.validation.variance import Sampling, Variance

ALPHA = 0.05
Interval = tuple[float, float]
NORMAL_QUANTILE = 1.959964
_AS_GOOD_AS_NORMAL = 300
"""Degrees of freedom above which Student's distribution is not worth importing."""


class Evidence(NamedTuple):
    interval: Interval
    p_value: float
    """Against the best, allowing for its being picked afterwards."""
    p_baseline: float | None
    """Against the baseline, two-sided, with Holm's correction."""


def intervals(
    trials: Trials, predictions: Labels, scores: Mapping[str, float]
) -> dict[str, Interval]:
    """The 95% interval of each metric in `scores`."""
    sampling, found = Sampling(trials), {}
    for metric in METRICS:
        if metric in scores:
            influence = Influence(trials, metric)
            parts = influence.of_score(influence.claims(predictions))
            found[str(metric)] = _interval(scores[metric], parts, sampling)
    return found


def judge(
    trials: Trials,
    metric: Metric,
    predictions: Sequence[Labels],
    scores: Sequence[float],
    baselines: Sequence[int] = (),
) -> list[Evidence]:
    """For methods listed best first. The baseline is the best of those numbered in `baselines`."""
    influence, sampling = Influence(trials, metric), Sampling(trials)
    baseline = min(baselines, default=0)
    best, reference = (influence.claims(predictions[number]) for number in (0, baseline))

    def gap_z(parts: Array) -> float:
        return paired_z(sampling.by_unit(parts), sampling.of_methods(parts, scores[0]))

    ranges, behind_best, from_baseline = [], [], []
    for predicted, score in zip(predictions, scores, strict=True):
        claims = influence.claims(predicted)
        ranges.append(_interval(score, influence.of_score(claims), sampling))
        behind_best.append(gap_z(influence.of_gap(best, claims)))
        from_baseline.append(
            gap_z(influence.of_gap(reference, claims)) if baseline else behind_best[-1]
        )
    p_values = step_down(np.array(behind_best)).tolist()
    p_baselines = against_baseline([two_sided(z) for z in from_baseline], baselines)
    return list(map(Evidence, ranges, p_values, p_baselines))


def compare_methods(
    trials: Trials, metric: Metric, first: Labels, second: Labels, score: float
) -> float:
    """The two-sided p of the gap between two methods that score about `score`."""
    influence, sampling = Influence(trials, metric), Sampling(trials)
    parts = influence.of_gap(influence.claims(first), influence.claims(second))
    return two_sided(paired_z(sampling.by_unit(parts), sampling.of_methods(parts, score)))


def compare_models(
    trials: Trials, metric: Metric, first: Labels, second: Labels
) -> tuple[float, float]:
    """For two fitted models, the two-sided p of their gap and the half-width of its interval."""
    influence, sampling = Influence(trials, metric), Sampling(trials)
    parts = influence.of_gap(influence.claims(first), influence.claims(second))
    variance, by_unit = sampling.of_models(parts), sampling.by_unit(parts)
    reach = NORMAL_QUANTILE * math.sqrt(variance.size) + _continuity(by_unit)
    return two_sided(paired_z(by_unit, [variance])), reach


def compare_models_by_class(trials: Trials, first: Labels, second: Labels) -> Array:
    """For two fitted models, the two-sided p of the gap in each class's F1, uncorrected."""
    influence = Influence(trials, "macro-f1")
    parts = influence.of_gap_by_class(influence.claims(first), influence.claims(second))
    units = without_gaps(trials.units)
    members = sparse.csr_matrix((np.ones(len(units)), (units, np.arange(len(units)))))
    by_class = (members @ parts).T.tocsr()
    return np.array(
        [
            two_sided(paired_z(own, [Variance(float(own @ own))]))
            for own in np.split(by_class.data, by_class.indptr[1:-1])
        ]
    )


def paired_z(by_unit: Array, variances: Sequence[Variance]) -> float:
    """The z of a sign-flip test on each unit's part of a gap. For accuracy it is McNemar's."""
    gap = float(by_unit.sum())
    if (beyond := abs(gap) - _continuity(by_unit)) < 1e-12:
        return 0.0
    least = min(_as_normal(beyond / math.sqrt(size), freedom) for size, freedom in variances)
    return math.copysign(least, gap)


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
    grid, step = np.linspace(-12, 12, 4801, retstep=True)
    log_cdf = np.log([math.erfc(-x / math.sqrt(2)) / 2 for x in grid.tolist()])
    top, log_below = grid[::20], log_cdf[::20]
    log_far_below = np.interp(top - math.sqrt(2) * z[:, None], grid, log_cdf, left=-np.inf)
    others = count[:, None] - 1
    share_far = np.minimum(np.exp(log_far_below - log_below), 1 - 1e-16)
    some_far = -np.expm1(others * np.log1p(-share_far))
    density = np.exp(others * log_below - top**2 / 2) / math.sqrt(2 * math.pi)
    return np.minimum(count * (density * some_far).sum(axis=1) * 20 * step, 1.0)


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
    if error < 1e-12:
        return float(abs(gaps.mean()) < 1e-12)
    return float(2 * stdtr(len(gaps) - 1, -abs(gaps.mean()) / error))


def _interval(score: float, parts: Array, sampling: Sampling) -> Interval:
    """Wilson's 95% interval, for the number of coin tosses that would have the score's variance.

    One split has one model, and the interval is for that.
    """
    if sampling.units < 2:
        return 0.0, 1.0
    several = sampling.splits > 1
    variances = sampling.of_methods(parts, score) if several else [sampling.of_models(parts)]
    ends: list[Array] = []
    for size, freedom in variances:
        tosses = score * (1 - score) / size if size > 1e-18 and 0 < score < 1 else sampling.units
        ends += wilson_interval(score, tosses, _quantile(min(freedom, sampling.units - 1)))
    return float(np.min(ends)), float(np.max(ends))


def _continuity(by_unit: Array) -> float:
    size = float(np.abs(by_unit).sum())
    return float(np.square(by_unit).sum()) / size if size else 0.0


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
