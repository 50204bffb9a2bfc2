import pytest

from report.handmade import comparison, result, sweep, unfinished


def test_a_clear_lead():
    assert comparison(result({"tfidf": 150, "tf-igm": 100, "tf-rf": 101})).verdict == (
        "tf-igm leads with 90.00 accuracy; 1 other is tied with it; "
        "it beats tfidf by 5.0 points, p < 0.001."
    )


@pytest.mark.parametrize(
    ("errors", "splitting", "remedy"),
    [
        (104, {}, "it is close, so try --repeats 5"),
        (101, {}, "that takes more texts"),
        (104, {"repeats": 2}, "that takes more texts"),
        (104, {"shuffle": False}, "that takes more texts"),
        (118, {"holdout": 0.2}, "try --repeats 10"),
        (101, {"holdout": 0.2, "repeats": 10}, "that takes more texts"),
        (150, {"holdout": 0.97}, "try --repeats 20"),
    ],
)
def test_repeats_are_advised_only_where_they_would_help(errors, splitting, remedy):
    made = comparison(result({"tfidf": errors, "tf-igm": 100}, **splitting))
    assert "could be chance" in made.verdict and "beats" not in made.verdict
    assert f"too little data to tell those two apart: {remedy}" in made.verdict
    latex = made.render("latex")
    assert "could be chance" in latex and "too little" not in latex and "repeats" not in latex


def test_one_split_speaks_only_of_fitted_models():
    verdict = comparison(result({"tfidf": 300, "tf-igm": 100}, holdout=0.3)).verdict
    assert "its fitted model beats that of tfidf" in verdict and "not the schemes" in verdict


def test_a_named_baseline_is_tested_against_every_row():
    made = comparison(result({"a": 50, "mine": 100, "b": 101, "c": 200, "d": 300}), baseline="mine")
    assert "against mine alone, with Holm's correction: 1 better, 2 worse, 1 not" in made.verdict
    significant = [record["p_baseline"] < 0.05 for record in made.to_records()[2:]]
    assert significant == [False, True, True] and made.rows[1].p_baseline is None


@pytest.mark.parametrize(("errors", "phrase"), [(200, "are likely to help"), (101, "no sign")])
def test_a_learning_curve_compares_like_with_like_and_weighs_more_labels(errors, phrase):
    sizes = {100: 400, 500: errors, None: 100}
    rows = [
        ({"scheme": scheme, "train_size": size}, count + handicap)
        for size, count in sizes.items()
        for scheme, handicap in {"a": 0, "b": 1}.items()
    ]
    made = comparison(result(rows))
    assert made.verdict.startswith("With all texts, a leads") and phrase in made.verdict
    assert "from 500 texts to all texts" in made.verdict
    assert all(row.tied_with_best for row in made.rows)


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
