"""Comparing setups over several corpora (Demšar 2006). Scores are setup by corpus."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import special, stats

from tclf.base.arrays import Array
from tclf.validation.significance import ALPHA, against_baseline, range_tail, step_down, two_sided


def mean_ranks(scores: Array) -> Array:
    return stats.rankdata(-scores, axis=0).mean(axis=1)


def friedman_p(scores: Array) -> float | None:
    """Whether any setups differ, where there are three or more."""
    if len(scores) < 3:
        return None
    return float(stats.friedmanchisquare(*scores).pvalue) if np.ptp(mean_ranks(scores)) else 1.0


def critical_difference(setups: int, corpora: int) -> float:
    """Nemenyi's: the least gap in mean rank that is significant."""
    quantile = stats.studentized_range.ppf(1 - ALPHA, setups, np.inf)
    return float(quantile * math.sqrt(setups * (setups + 1) / (12 * corpora)))


def p_against_leader(scores: Array) -> list[float]:
    """Wilcoxon's test of the first setup against each, allowing for its being picked afterwards."""
    return step_down(np.array([_wilcoxon_z(scores[0] - own) for own in scores])).tolist()


def p_against_baseline(scores: Array, baselines: Sequence[int]) -> list[float | None]:
    """Wilcoxon's test with Holm's correction, against the first of `baselines`."""
    if not baselines:
        return [None] * len(scores)
    baseline = scores[min(baselines)]
    return against_baseline([two_sided(_wilcoxon_z(baseline - own)) for own in scores], baselines)


def corpora_needed(setups: int) -> int:
    """The fewest corpora on which a clean sweep by the leader is significant."""
    corpora = np.arange(2, 64)
    sweeps = range_tail(-special.ndtri(0.5**corpora), np.full(len(corpora), setups))
    return int(corpora[sweeps <= ALPHA][0])


def _wilcoxon_z(gaps: Array) -> float:
    """The z that is as rare as the signed-rank sum, and positive if the gaps tend to be."""
    # Zeros are dropped here, as SciPy would, because they send it to a slow permutation test.
    gaps = gaps[gaps != 0].round(12)
    if len(gaps) < 2:
        return 0.0
    direction = stats.rankdata(np.abs(gaps)) @ np.sign(gaps)
    return math.copysign(float(special.ndtri(stats.wilcoxon(gaps).pvalue / 2)), direction)
