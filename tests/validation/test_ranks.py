import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from benchmarks.significance import simulate_corpora
from report.handmade import comparison, result
from tclf.validation.significance import holm


def over(errors, **settings):
    """From each scheme's error counts, one for each corpus."""
    columns = enumerate(zip(*errors.values(), strict=True))
    results = [
        result(dict(zip(errors, own, strict=True)), f"c{at}", texts=200) for at, own in columns
    ]
    return comparison(*results, **settings)


def test_ranks_and_tests_by_hand():
    ranking = over(
        {"tfidf": [20, 20, 20, 20], "a": [10, 12, 14, 30], "b": [30, 33, 36, 40]}
    ).ranking
    a, tfidf, b = ranking.standings
    assert [each.mean_rank for each in (a, tfidf, b)] == [1.25, 1.75, 3]
    assert ranking.reference is tfidf
    assert [each.outcomes for each in (a, tfidf, b)] == [(3, 0, 1), (0, 4, 0), (0, 0, 4)]
    # 12N / k(k+1) * (sum of squared mean ranks - k(k+1)^2 / 4) = 4 * (13.625 - 12).
    assert ranking.friedman == pytest.approx(stats.chi2.sf(6.5, 2))
    # Four wins in four have a chance of 2/16: doubled by Holm, and judged as a range of three.
    assert b.p_baseline == pytest.approx(0.25) and tfidf.p_baseline is None
    spread = stats.norm.isf(1 / 16) * np.sqrt(2)
    assert b.p_value == pytest.approx(stats.studentized_range.sf(spread, 3, np.inf), rel=1e-3)
    # Demšar's Table 5 gives q = 2.343 for three classifiers.
    assert ranking.critical_difference == pytest.approx(2.343 * np.sqrt(12 / 24), abs=1e-3)


def test_enough_corpora_tell_schemes_apart():
    made = over({"a": [10] * 8, "b": [9, 12] * 4, "tfidf": range(20, 28)})
    assert [each.tied_with_best for each in made.ranking.standings] == [True, True, False]
    assert "1 other is tied with it; it scores above tfidf on 8" in made.verdict
    assert made.verdict.endswith("it beats 1.")


def test_few_corpora_are_said_to_be_too_few():
    assert "needs at least 6" in over({"a": [10] * 5, "b": [20] * 5}).verdict
    assert "it beats 1." in over({"a": [10] * 6, "b": range(20, 26)}).verdict


def test_the_best_of_many_equal_setups_seldom_beats_one():
    assert simulate_corpora(setups=20, corpora=14, lead=0, runs=60)["wilcoxon"] <= 6 / 60
    assert simulate_corpora(setups=5, corpora=14, lead=2, runs=10)["wilcoxon"] > 0.8


def test_a_named_baseline_needs_fewer_corpora_than_a_winner_does():
    errors = {"mine": [10] * 8} | {f"s{at}": range(20 + at, 28 + at) for at in range(5)}
    made = over(errors, baseline="mine")
    assert all(each.p_value > 0.05 for each in made.ranking.standings)
    assert "against mine alone, with Holm's correction: 0 better, 5 worse" in made.verdict


def test_equal_scores_everywhere():
    ranking = over({name: [10, 20] for name in "abc"}).ranking
    assert ranking.friedman == 1
    assert all(each.tied_with_best and each.mean_rank == 2 for each in ranking.standings)


def test_only_setups_that_ran_everywhere_are_ranked():
    whole, partial = result({"a": 1, "b": 2, "c": 0}, "x"), result({"a": 1, "b": 2}, "y")
    standings = comparison(whole, partial).ranking.standings
    assert [each.rows[0].scheme for each in standings] == ["a", "b"]
    alone = comparison(whole, result({"a": 1}, "y"))
    assert alone.ranking is None and "On y: a scores 99.90" in alone.verdict


def test_holm_agrees_with_statsmodels():
    p_values = np.random.default_rng(0).random(30) ** 4
    assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])
