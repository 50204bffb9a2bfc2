"""Filling in a comparison's intervals, ties, p-values and ranking."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from tclf.base.choices import Metric
from tclf.base.labels import Labels
from tclf.validation.significance import (
    ALPHA,
    compare_setups,
    corrected_t_test,
    setup_intervals,
    setup_p_values,
)
from tclf.validation.trials import Trials
from tclf.workflows.experiment import Experiment
from tclf.workflows.results import CorpusResult, Ranking, Results, Row, Standing, baseline_rows


def assess(results: Results) -> None:
    """Rows are compared with those that had as many training texts."""
    experiment = results.experiment
    for result in results.corpora:
        for size, ranked in result.by_train_size(experiment.metric).items():
            trials = _with_train_size(result.trials, size)
            _assess_rows(ranked, trials, experiment)
            if result.repeats > 1 and result.can_repeat:
                _add_corrected_t(ranked, trials, experiment.metric)
        _assess_curves(result, experiment.metric)
    results.ranking = rank_across(results)


def rank_across(results: Results) -> Ranking | None:
    """None unless two setups or more ran on each of several corpora."""
    metric, corpora = results.experiment.metric, len(results.corpora)
    by_setup: dict[frozenset, list[Row]] = {}
    for row in results.rows:
        if row.status == "ok":
            by_setup.setdefault(row.key, []).append(row)
    setups = [rows for rows in by_setup.values() if len(rows) == corpora]
    most_texts = max((rows[0].train_size or np.inf for rows in setups), default=None)
    setups = [rows for rows in setups if (rows[0].train_size or np.inf) == most_texts]
    if corpora < 2 or len(setups) < 2:
        return None
    from tclf.validation import ranks  # SciPy's tests are slow to import.

    scores = np.array([[row.score(metric) for row in rows] for rows in setups]).round(12)
    mean_ranks = ranks.mean_ranks(scores)
    order = np.lexsort((-scores.mean(axis=1), mean_ranks))
    setups, scores, mean_ranks = [setups[at] for at in order], scores[order], mean_ranks[order]
    baselines = _baselines([rows[0] for rows in setups], results.experiment)
    reference = min(baselines, default=0)
    critical = ranks.critical_difference(len(setups), corpora)
    p_values = ranks.p_against_leader(scores)
    p_baselines = ranks.p_against_baseline(scores, baselines)
    standings = []
    for place, rows in enumerate(setups):
        gaps = scores[place] - scores[reference]
        standing = Standing(
            rows,
            mean_rank=float(mean_ranks[place]),
            mean_score=float(scores[place].mean()),
            p_value=p_values[place],
            p_baseline=p_baselines[place],
            tied_with_best=bool(mean_ranks[place] - mean_ranks[0] < critical),
            outcomes=(int(np.sum(gaps > 0)), int(np.sum(gaps == 0)), int(np.sum(gaps < 0))),
        )
        standings.append(standing)
    needed = ranks.corpora_needed(len(setups))
    return Ranking(standings, standings[reference], ranks.friedman_p(scores), critical, needed)


def _assess_rows(ranked: Sequence[Row], trials: Trials, experiment: Experiment) -> None:
    scores = [row.score(experiment.metric) for row in ranked]
    predictions, baselines = list(map(_predictions, ranked)), _baselines(ranked, experiment)
    ranges = setup_intervals(trials, experiment.metric, predictions, scores)
    tests = setup_p_values(trials, experiment.metric, predictions, scores[0], baselines)
    for row, interval, p_value, p_baseline in zip(ranked, ranges, *tests, strict=True):
        row.interval, row.p_value, row.p_baseline = interval, p_value, p_baseline
        row.tied_with_best = p_value > ALPHA


def _add_corrected_t(ranked: Sequence[Row], trials: Trials, metric: Metric) -> None:
    test_share = len(trials.rows) / trials.train_sizes.sum()
    if test_share > 1:  # The test assumes that training sets overlap, and these hardly do.
        return
    best = np.array(ranked[0].fold_scores[metric])
    for row in ranked:
        row.p_corrected_t = corrected_t_test(best - row.fold_scores[metric], test_share)


def _assess_curves(result: CorpusResult, metric: Metric) -> None:
    for curve in result.curves(metric):
        for fewer, more in pairwise(curve):
            trials = _with_train_size(result.trials, fewer.train_size)
            pair = _predictions(more), _predictions(fewer)
            more.p_more_texts = compare_setups(trials, metric, *pair, fewer.score(metric))


def _with_train_size(trials: Trials, size: int | None) -> Trials:
    if size is None:
        return trials
    return replace(trials, train_sizes=np.minimum(trials.train_sizes, size))


def _baselines(ranked: Sequence[Row], experiment: Experiment) -> list[int]:
    return [ranked.index(row) for row in baseline_rows(ranked, experiment)]


def _predictions(row: Row) -> Labels:
    assert row.predictions is not None
    return row.predictions
