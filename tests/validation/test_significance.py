import subprocess
import sys
from typing import NamedTuple

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

import tclf
from benchmarks.significance import FEW, ONE_AHEAD, TWO, simulate
from benchmarks.worlds import Drawn, Trained, Unstable
from report.handmade import comparison, result
from tclf.validation.influence import Influence
from tclf.validation.metrics import METRICS, score
from tclf.validation.significance import (
    corrected_t_test,
    range_tail,
    setup_intervals,
    setup_p_values,
    step_down,
)


class Judged(NamedTuple):
    interval: tuple
    p_value: float
    p_baseline: float | None


def judged(world, seed=0, baselines=()):
    """The trials and, best first, whether each prediction is right, and the evidence."""
    trials, predictions = world(np.random.default_rng(seed))
    predictions.sort(key=lambda own: -trials.scores(own)["accuracy"])
    scores = [trials.scores(own)["accuracy"] for own in predictions]
    right = [own.values == trials.truth.values for own in predictions]
    ranges = setup_intervals(trials, "accuracy", predictions, scores)
    tests = setup_p_values(trials, "accuracy", predictions, scores[0], baselines)
    return trials, right, list(map(Judged, ranges, *tests))


def mcnemars_p(first, second):
    return mcnemar(stats.contingency.crosstab(first, second).count, exact=False).pvalue


@pytest.mark.parametrize("seed", range(5))
def test_two_accuracies_on_a_test_set_get_mcnemars_test_and_wilsons_interval(seed):
    _, (first, second), rows = judged(Drawn(texts=2000, qualities=(0.82, 0.8), folds=1), seed)
    assert rows[1].p_value == pytest.approx(mcnemars_p(first, second), rel=1e-3)
    expected = proportion_confint(first.sum(), 2000, method="wilson")
    assert rows[0].interval == pytest.approx(expected, abs=4e-5)


@pytest.mark.parametrize("count", [2, 3, 40, 720])
def test_range_tail_is_the_studentized_range(count):
    z = np.array([0.5, 2, 3.5, 4.5, 5.5])
    expected = stats.studentized_range.sf(z * np.sqrt(2), count, np.inf)
    assert range_tail(z, np.full(5, count)) == pytest.approx(expected, rel=1e-3)


def test_each_fallen_row_lowers_the_bar_but_a_standing_one_stops_the_descent():
    # The 5% points of the range of 2, 3 and 4 are 2.77, 3.31 and 3.63: z of 1.96, 2.34 and 2.57.
    assert (step_down(np.array([0, 2.0, 2.4, 2.6])) < 0.05).tolist() == [False, True, True, True]
    assert (step_down(np.array([0, 2.0, 2.4, 2.5])) > 0.05).all()


@pytest.mark.parametrize("multilabel", [False, True])
@pytest.mark.parametrize("metric", METRICS)
def test_parts_add_up_to_the_gap(metric, multilabel):
    world = Drawn(texts=900, classes=6, skew=1, qualities=(0.8, 0.6), multilabel=multilabel)
    trials, (first, second) = world(np.random.default_rng(1))
    influence = Influence(trials, metric)
    parts = influence.of_gap(*(influence.claims(own) for own in (first, second)))
    assert parts.sum() == pytest.approx(
        trials.scores(first)[metric] - trials.scores(second)[metric]
    )


@pytest.mark.parametrize("multilabel", [False, True])
@pytest.mark.parametrize("metric", METRICS)
def test_standard_errors_agree_with_a_bootstrap(metric, multilabel):
    rng = np.random.default_rng(2)
    trials, (predicted,) = Drawn(1500, 5, 1, (0.75,), folds=1, multilabel=multilabel)(rng)
    samples = rng.integers(1500, size=(400, 1500))
    scores = [score(trials.truth.take(at), predicted.take(at))[metric] for at in samples]
    influence = Influence(trials, metric)
    error = np.linalg.norm(influence.of_score(influence.claims(predicted)))
    assert error == pytest.approx(np.std(scores), rel=0.12)


def test_copies_of_a_text_add_no_evidence():
    trials, right, rows = judged(Drawn(texts=2000, copies=5, qualities=(0.85, 0.8), folds=1))
    distinct = np.unique(trials.units, return_index=True)[1]
    first, second = (own[distinct] for own in right)
    expected = mcnemars_p(first, second)
    assert rows[1].p_value == pytest.approx(expected, rel=1e-3)
    expected = proportion_confint(first.sum(), 400, method="wilson")
    assert rows[0].interval == pytest.approx(expected, abs=2e-4)


def test_repeats_that_predict_the_same_add_no_evidence():
    once, often = (comparison(result({"a": 100, "b": 110}, repeats=n)).rows[1] for n in (1, 5))
    assert often.p_value == pytest.approx(once.p_value, rel=0.1)
    assert often.interval == pytest.approx(once.interval, abs=2e-4)


def test_corrected_t_test_by_hand():
    # Mean 0.02 and variance 0.0001, so t = 0.02 / sqrt((1/3 + 1/4) * 0.0001) = 2.6186.
    expected = 2 * stats.t.sf(2.6186, 2)
    assert corrected_t_test(np.array([0.01, 0.02, 0.03]), 0.25) == pytest.approx(expected, rel=1e-4)
    assert corrected_t_test(np.zeros(10), 0.25) == 1


def test_repeats_add_the_corrected_t_test():
    assert comparison(result({"a": 100, "b": 110})).rows[1].p_corrected_t is None
    best, other = comparison(result({"a": 100, "b": 110}, repeats=3), repeats=3).rows
    plain = stats.ttest_rel(best.fold_scores["accuracy"], other.fold_scores["accuracy"]).statistic
    expected = 2 * stats.t.sf(plain / np.sqrt(1 + 15 / 4), 14)
    assert other.p_corrected_t == pytest.approx(expected)


@pytest.mark.parametrize("metric", METRICS)
def test_perfect_and_hopeless_rows_keep_intervals_with_some_width(metric):
    perfect, twin, hopeless = comparison(
        result({"a": 0, "b": 0, "c": 20}, texts=20), metric=metric
    ).rows
    assert 0.7 < perfect.interval[0] < 0.9 and perfect.interval[1] == 1
    assert hopeless.interval[0] == 0 and 0.1 < hopeless.interval[1] < 0.3
    assert twin.tied_with_best and not hopeless.tied_with_best


def test_three_texts_prove_nothing():
    assert comparison(result({"a": 0, "b": 3}, texts=50)).rows[1].tied_with_best


@pytest.mark.parametrize(
    "world",
    [Drawn(texts=1000, folds=1), Drawn(texts=300, classes=30, skew=1.5), Trained(texts=300)],
)
def test_equal_schemes_are_seldom_told_apart(world):
    outcome = simulate(world, "macro-f1", runs=60)
    assert outcome["false_better"] <= 6 / 60  # A true 5% exceeds this once in 30 seeds.
    assert outcome["coverage"] > 0.88


def test_a_real_gap_is_found():
    assert simulate(Drawn(qualities=ONE_AHEAD), "macro-f1", runs=15)["found"] >= 0.9
    assert simulate(Unstable((0.74, 0.7), repeats=10), "macro-f1", runs=15)["found"] >= 0.8


@pytest.mark.parametrize(
    "world",
    [Trained(qualities=TWO, **FEW), Unstable(), Unstable(deviation=0.05, repeats=5)],
)
def test_a_lucky_draw_of_100_training_texts_is_no_win(world):
    outcome = simulate(world, "macro-f1", runs=60)
    assert outcome["false_better"] <= 6 / 60
    assert world.repeats == 1 or outcome["coverage"] > 0.88


def test_two_close_schemes_do_not_take_turns_to_win(shared):
    corpus = tclf.read(shared / "data" / "trec6" / "train.jsonl.gz")
    for seed in range(12):
        made = tclf.compare(corpus, schemes="tfidf,tf-rf", holdout=0.97, seed=seed)
        assert all(row.tied_with_best for row in made.rows)


def test_against_a_baseline_is_mcnemars_test_with_holms_correction():
    world = Drawn(texts=2000, qualities=(0.84, 0.82, 0.8, 0.78), folds=1)
    _, right, rows = judged(world, baselines=[1])
    plain = [mcnemars_p(right[1], right[other]) for other in (0, 2, 3)]
    assert rows.pop(1).p_baseline is None
    assert [row.p_baseline for row in rows] == pytest.approx(multipletests(plain, method="holm")[1])
    assert all(row.p_baseline is None for row in judged(world)[2])


def test_a_baseline_at_its_best_of_two_doubles_the_p_values():
    world = Drawn(texts=2000, qualities=(0.84, 0.82, 0.8), folds=1)
    fixed, picked = (judged(world, baselines=own)[2][2] for own in ([0], [0, 1]))
    assert picked.p_baseline == pytest.approx(2 * fixed.p_baseline)


def test_the_corrected_t_test_is_left_out_where_training_sets_hardly_overlap():
    made = comparison(result({"a": 100, "b": 110}, holdout=0.97, repeats=3))
    assert made.rows[1].p_corrected_t is None


def test_the_default_path_leaves_heavy_libraries_alone():
    code = (
        "import sys, tclf.workflows.judging, tclf.report.formats;"
        "sys.exit(bool({'scipy.stats', 'matplotlib', 'jinja2'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
