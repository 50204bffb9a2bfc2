import pytest

from report.handmade import comparison, result, sweep, unfinished


def test_a_clear_lead():
    assert comparison(result({"tfidf": 150, "tf-igm": 100, "tf-rf": 101})).verdict == (
        "tf-igm leads with 90.00 accuracy; 1 other is tied with it; "
        "it beats tfidf by 5.0 points, p < 0.001."
    )


def test_too_little_data_suggests_repeats_only_where_they_are_not_in_use():
    verdict = comparison(result({"tfidf": 102, "tf-igm": 100})).verdict
    assert "could be chance" in verdict and "beats" not in verdict
    assert "too little data" in verdict and "--repeats" in verdict
    repeated = comparison(result({"tfidf": 102, "tf-igm": 100}, repeats=2), repeats=2).verdict
    assert "Bengio's t-test" in repeated and "--repeats" not in repeated


@pytest.mark.parametrize(
    ("baseline", "phrase"),
    [("tf", "beats tf by 10.0"), ("bm25", "beats bm25:b=1 by 5.0"), ("bm25:b=0", "b=0 by 7.0")],
)
def test_the_baseline_is_a_label_or_a_name(baseline, phrase):
    rows = result({"a": 100, "tf": 200, "bm25:b=0": 170, "bm25:b=1": 150})
    assert phrase in comparison(rows, baseline=baseline).verdict


def test_the_baseline_is_taken_at_its_best():
    verdict = comparison(sweep(["a", "b", "c", "tfidf"])).verdict
    assert verdict.startswith("a (all features) leads")
    assert "tfidf (all features) by 1.5 points" in verdict


def test_a_leading_baseline_is_not_compared_with_itself():
    verdict = comparison(result({"tfidf": 100, "tf": 200})).verdict
    assert verdict == "tfidf leads with 90.00 accuracy; nothing is tied with it."


def test_degenerate_grids():
    assert comparison(result({"a": 9, "b": 9})).verdict == "All 2 score the same: 99.10 accuracy."
    assert "largest class" in comparison(result({"a": 490})).verdict
    empty = result({})
    empty.rows.append(unfinished("a", "failed", "Broke."))
    assert comparison(empty).best is None and "Nothing ran" in comparison(empty).verdict
