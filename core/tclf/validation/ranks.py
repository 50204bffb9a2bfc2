"""Comparing over several corpora, by ranks (Demšar 2006)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

from tclf.base.arrays import Array
from tclf.validation.significance import ALPHA
from tclf.workflows.results import Results, Row, baseline_among


@dataclass(frozen=True, eq=False)
class Standing:
    """One setup over all the corpora."""

    rows: list[Row]
    """Its row on each corpus."""
    mean_rank: float
    mean_score: float
    p_value: float
    """Wilcoxon's signed-rank test against the leader, with Holm's correction."""
    tied_with_best: bool
    """Whether it is within the critical difference of the leader."""
    outcomes: tuple[int, int, int]
    """The corpora on which it scores above, the same as and below the reference."""

    def record(self) -> dict[str, Any]:
        names = "mean_rank", "mean_score", "p_value", "tied_with_best"
        return {
            **self.rows[0].all_axes,
            **{name: getattr(self, name) for name in names},
            **dict(zip(("wins", "ties", "losses"), self.outcomes, strict=True)),
        }


@dataclass(frozen=True, eq=False)
class Ranking:
    standings: list[Standing]
    """Best first. Only setups that ran on every corpus take part."""
    reference: Standing
    """The baseline scheme's best setup or, without one, the leader."""
    friedman: float | None
    """The p-value, where there are three setups or more."""
    critical_difference: float
    """Nemenyi's: the least gap in mean rank that is significant."""

    def record(self) -> dict[str, Any]:
        return {
            "friedman_p": self.friedman,
            "critical_difference": self.critical_difference,
            "reference": self.reference.rows[0].all_axes,
            "standings": [standing.record() for standing in self.standings],
        }


def rank_across(comparison: Results) -> Ranking | None:
    """None unless two setups or more ran on every corpus."""
    metric, corpora = comparison.experiment.metric, len(comparison.corpora)
    by_setup: dict[Any, list[Row]] = {}
    for row in comparison.rows:
        if row.status == "ok":
            by_setup.setdefault(row.key, []).append(row)
    setups = [rows for rows in by_setup.values() if len(rows) == corpora]
    if (count := len(setups)) < 2:
        return None
    scores = np.array([[row.score(metric) for row in rows] for rows in setups]).round(12)
    ranks = stats.rankdata(-scores, axis=0).mean(axis=1)
    order = np.lexsort((-scores.mean(axis=1), ranks))
    setups, scores, ranks = [setups[at] for at in order], scores[order], ranks[order]

    friedman = None
    if count > 2:
        friedman = float(stats.friedmanchisquare(*scores).pvalue) if np.ptp(ranks) else 1.0
    p_values = [1.0, *holm(np.array([_wilcoxon(scores[0] - own) for own in scores[1:]])).tolist()]
    quantile = stats.studentized_range.ppf(1 - ALPHA, count, np.inf)
    critical = float(quantile * np.sqrt(count * (count + 1) / (12 * corpora)))
    firsts = [rows[0] for rows in setups]
    reference = firsts.index(baseline_among(firsts, comparison.experiment) or firsts[0])
    signs = np.sign(scores - scores[reference])
    outcomes = zip(*((signs == sign).sum(axis=1).tolist() for sign in (1, 0, -1)), strict=True)
    standings = [
        Standing(rows, rank, float(own.mean()), p, rank - float(ranks[0]) < critical, outcome)
        for rows, rank, own, p, outcome in zip(
            setups, ranks.tolist(), scores, p_values, outcomes, strict=True
        )
    ]
    return Ranking(standings, standings[reference], friedman, critical)


def holm(p_values: Array) -> Array:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1.0)


def _wilcoxon(gaps: Array) -> float:
    # Zeros are dropped here, as SciPy would, because they send it to a slow permutation test.
    gaps = gaps[gaps != 0].round(12)
    return float(stats.wilcoxon(gaps).pvalue) if len(gaps) > 1 else 1.0
