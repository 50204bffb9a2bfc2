"""Intervals, and which rows are tied with the best. docs/statistics.md explains the method."""

import math
from collections.abc import Sequence

import numpy as np

from tclf.base.arrays import Array
from tclf.validation.influence import Influence, Tally
from tclf.validation.metrics import Metric
from tclf.validation.trials import Trials
from tclf.workflows.experiment import Experiment
from tclf.workflows.results import CorpusResult, Results, Row

ALPHA = 0.05


def assess(comparison: Results) -> None:
    """Fills in each row's interval, tie and p-values, and the ranking over several corpora."""
    for result in comparison.corpora:
        if rows := result.ranked(comparison.experiment.metric):
            assess_rows(rows, result.trials, comparison.experiment.metric)
            if comparison.experiment.repeats > 1 and len(result.trials.train_sizes) > 1:
                _add_corrected_t(rows, result, comparison.experiment)
    if len(comparison.corpora) > 1:
        from tclf.validation.ranks import rank_across

        comparison.ranking = rank_across(comparison)


def assess_rows(ranked: Sequence[Row], trials: Trials, metric: Metric) -> None:
    influence = Influence(trials, metric)
    overlap = fold_overlap(ranked[0].score(metric)) if len(trials.train_sizes) > 1 else 1.0
    leader: Tally | None = None
    statistics = []
    for row in ranked:
        assert row.predictions is not None
        tally = influence.tally(row.predictions)
        leader = leader or tally
        variance = overlap * float(np.square(influence.of_score(tally)).sum())
        row.interval = wilson_interval(row.score(metric), variance, influence.unit_count)
        statistics.append(paired_statistic(influence.of_gap(leader, tally)) / math.sqrt(overlap))
    for row, p_value in zip(ranked, step_down(np.array(statistics)).tolist(), strict=True):
        row.tied_with_best, row.p_value = p_value > ALPHA, p_value


def fold_overlap(score: float) -> float:
    """How much wider variances are when documents train the models that test each other.

    Set by simulation: the weaker the signal, the more a model hangs on single documents.
    """
    return 1 + 1.25 * min(1 - score, 0.5)


def paired_statistic(parts: Array) -> float:
    """The z of a sign-flip test on each unit's part of a gap. For accuracy it is McNemar's."""
    squares, size = float(np.square(parts).sum()), float(np.abs(parts).sum())
    if size < 1e-12:
        return 0.0
    continuity = squares / size
    return max(float(parts.sum()) - continuity, 0.0) / math.sqrt(squares)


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


def wilson_interval(score: float, variance: float, units: int) -> tuple[float, float]:
    """Wilson's 95% interval, for the number of coin tosses that would have this variance."""
    if units < 2:
        return 0.0, 1.0
    tosses = score * (1 - score) / variance if variance > 1e-18 and 0 < score < 1 else units
    # Student's quantile to first order, which matters when the units are a few large groups.
    quantile = 1.959964 + 2.372 / (units - 1) + 2.823 / (units - 1) ** 2
    pull = quantile**2 / tosses
    centre = (score + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * score * (1 - score) + pull**2 / 4) / (1 + pull)
    return max(min(centre - reach, score), 0.0), min(max(centre + reach, score), 1.0)


def corrected_t_test(gaps: Array, test_share: float) -> float:
    """Nadeau and Bengio's two-sided p, from the gap in each split and test size / train size."""
    from scipy.special import stdtr

    error = math.sqrt((1 / len(gaps) + test_share) * gaps.var(ddof=1))
    if error < 1e-12:
        return float(abs(gaps.mean()) < 1e-12)
    return float(2 * stdtr(len(gaps) - 1, -abs(gaps.mean()) / error))


def _add_corrected_t(ranked: Sequence[Row], result: CorpusResult, experiment: Experiment) -> None:
    test_share = len(result.trials.rows) / result.trials.train_sizes.sum()
    best = np.array(ranked[0].fold_scores[experiment.metric])
    for row in ranked:
        gaps = best - row.fold_scores[experiment.metric]
        row.p_corrected_t = corrected_t_test(gaps, test_share)
