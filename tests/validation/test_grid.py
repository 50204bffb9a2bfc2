"""The harness: it agrees with plain pipelines, leaks nothing, and isolates faults."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.metrics import f1_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import tclf
from synthetic import corpus, scores
from tclf.features import pooling, training
from tclf.validation import runner

FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)


def distinct(*arguments, **settings):
    pairs = dict(zip(*corpus(*arguments, **settings), strict=True))
    return list(pairs), list(pairs.values())


@pytest.mark.parametrize(
    ("name", "theirs", "near_ties"),
    [
        ("multinomial-nb", MultinomialNB(), 0),
        ("linear-svm", LinearSVC(), 1),
        ("logistic", LogisticRegression(tol=1e-8), 1),
    ],
)
def test_each_fold_agrees_with_a_plain_pipeline(name, theirs, near_ties):
    """Solvers stop short of the optimum, so one text in all the folds may fall the other way."""
    texts, labels = distinct(500)
    pipeline = make_pipeline(CountVectorizer(min_df=2), TfidfTransformer(), theirs)
    expected = cross_val_predict(pipeline, texts, labels, cv=FOLDS)
    [row] = tclf.compare(
        texts, labels, schemes="tfidf:idf=smooth", tokenizers="sklearn", classifiers=name, min_df=2
    ).rows
    tests = [test for _, test in FOLDS.split(texts, labels)]
    predicted = np.empty_like(expected)
    predicted[np.concatenate(tests)] = row.predictions.decode()
    differing = (predicted != expected)[np.concatenate(tests)]
    assert differing.sum() <= near_ties and (row.margins[differing] < 0.01).all()
    scores = [f1_score(np.array(labels)[test], predicted[test], average="macro") for test in tests]
    assert row.fold_scores["macro-f1"] == pytest.approx(scores, abs=1e-12)


def test_selection_and_a_supervised_scheme_agree_with_arithmetic():
    texts, labels = distinct(300)
    y, expected = np.array(labels), []
    for train, test in FOLDS.split(texts, labels):
        counter = CountVectorizer().fit([texts[row] for row in train])
        counts = counter.transform(texts).toarray()
        inside = np.array([y[train] == name for name in np.unique(y)], float)
        a, c = inside @ (counts[train] > 0), (1 - inside) @ (counts[train] > 0)
        b, d = inside.sum(1)[:, None] - a, (1 - inside).sum(1)[:, None] - c
        chi2 = (a * d - b * c) ** 2 / ((a + b) * (c + d) * (a + c) * (b + d))
        kept = np.argsort(-chi2.max(0).round(12), kind="stable")[:40]
        X = (counts * np.log2(2 + a / np.maximum(1, c)).max(0))[:, kept]
        X /= np.maximum(np.linalg.norm(X, axis=1, keepdims=True), 1e-300)
        expected.append(MultinomialNB().fit(X[train], y[train]).score(X[test], y[test]))
    [row] = tclf.compare(
        texts, labels, schemes="tf-rf", features=40, classifiers="multinomial-nb"
    ).rows
    assert row.fold_scores["accuracy"] == pytest.approx(expected) and row.terms == 40


@pytest.mark.parametrize("settings", [{}, {"features": "100"}, {"thresholds": "0.3"}])
def test_random_labels_score_at_chance_under_every_scheme_despite_duplicates(settings):
    texts, labels = corpus(400, 2, terms=3000, signal=0)
    rows = tclf.compare(texts * 3, labels * 3, **settings).rows
    assert len(rows) >= 43 and {row.status for row in rows} == {"ok"}
    # 400 independent texts: chance is 0.5, give or take 0.025.
    assert max(row.score("accuracy") for row in rows) < 0.6


def test_splitting_duplicates_is_what_would_inflate_the_score():
    texts, labels = corpus(400, 2, terms=3000, signal=0)
    [row] = tclf.compare(texts * 3, labels * 3, schemes="tfidf", group_duplicates=False).rows
    assert row.score("accuracy") > 0.8


def test_a_prediction_depends_on_no_other_test_row_and_on_no_test_label():
    texts, labels = corpus(260)
    other_texts, other_labels = corpus(200, seed=5, length=40)
    settings = {"schemes": "bm25,tf-igm", "features": 60, "min_df": 2, "tune": True}
    alone, crowded = (
        tclf.compare(texts[:200], labels[:200], test=test, **settings).rows
        for test in [
            (texts[200:], labels[200:]),
            (texts[200:] + other_texts, labels[200:][::-1] + other_labels),
        ]
    )
    for one, other in zip(alone, crowded, strict=True):
        assert one.tuned == other.tuned and np.array_equal(one.margins, other.margins[:60])


def test_renaming_classes_changes_no_score():
    texts, labels = corpus(classes=4)
    renamed = [{"c0": 9, "c1": 3, "c2": 7, "c3": 0}[label] for label in labels]
    first, second = (tclf.compare(texts, y, features="8,all") for y in (labels, renamed))
    assert scores(first) == scores(second)


def test_results_are_the_same_for_any_number_of_jobs(monkeypatch):
    monkeypatch.setattr(runner, "WORTH_PROCESSES", 0)
    settings = {"schemes": "tf,tf-rf,bm25", "features": "30,all"}
    classifiers = ["linear-svm", "complement-nb", SGDClassifier()]
    runs = [tclf.compare(*corpus(), classifiers=classifiers, jobs=n, **settings) for n in (1, 3)]
    assert {row.status for row in runs[0].rows} == {"ok"} and scores(runs[0]) == scores(runs[1])


def test_working_in_blocks_of_terms_and_classes_changes_nothing(monkeypatch):
    class Relative(tclf.Weighting):
        def term_weights(self, stats):
            return stats.tp / stats.tp.sum(1, keepdims=True)

    settings = {
        "schemes": ["tf-igm,trr,nb-ratio:pooling=per-class,tf-rf:pooling=per-class", Relative()],
        "classifiers": "linear-svm,multinomial-nb",
        "features": "50,all",
    }
    whole = scores(tclf.compare(*corpus(classes=5), **settings))
    monkeypatch.setattr(pooling, "WHOLE_CELLS", 0)
    monkeypatch.setattr(pooling, "BLOCK_CELLS", 600)
    monkeypatch.setattr(training, "CLASS_BLOCK_CELLS", 800)
    assert scores(tclf.compare(*corpus(classes=5), **settings)) == whole


class Raises(tclf.Weighting):
    def term_weights(self, stats):
        raise KeyError("boom")


class Infinite(tclf.Weighting):
    def term_weights(self, stats):
        return stats.tp / stats.fp


class BadLocal(tclf.Weighting):
    def local_weights(self, tf, documents):
        return tf[:1]


def test_a_cell_that_raises_fails_alone():
    rows = tclf.compare(
        *corpus(), schemes=[Raises(), Infinite(), BadLocal(), "tf"], tokenizers=["word", len]
    ).rows
    assert [row.status for row in rows] == ["failed"] * 3 + ["ok"] + ["failed"] * 4
    for row, cause in zip(rows, ["boom", "NaN or infinity", "local_weights"], strict=False):
        assert cause in row.reason
    assert "tokenizer" in rows[-1].reason


@pytest.mark.parametrize("settings", [{"thresholds": 2}, {"min_df": 10_000}])
def test_with_no_terms_the_largest_class_is_predicted_and_that_is_said(settings):
    result = tclf.compare(*corpus(shares=[0.6, 0.2, 0.2]), schemes="tf-rf", **settings)
    [row] = result.rows
    assert (row.status, row.terms) == ("ok", 0) and "no term is kept" in row.reason
    assert row.metrics == pytest.approx(result.corpora[0].majority)


def test_a_class_smaller_than_the_fold_count_is_handled_and_mentioned():
    texts, labels = corpus(100)
    result = tclf.compare(
        [*texts, "w1 odd"],
        [*labels, "lone"],
        classifiers="logistic,complement-nb",
        schemes="tf-igm",
        tune=True,
    )
    assert {row.status for row in result.rows} == {"ok"}
    assert "'lone'" in result.corpora[0].notes[0]


def test_tuning_undoes_a_schemes_scale():
    class Scaled(tclf.Weighting):
        by: float = 1.0

        def term_weights(self, stats):
            return self.by * np.log(stats.n_documents / stats.df)

    settings = {"schemes": [Scaled(norm="none", by=by) for by in (0.01, 0.1)], "metric": "accuracy"}
    data = corpus(600, shares=[0.6, 0.2, 0.2])
    plain, tuned = (tclf.compare(*data, tune=tune, **settings).rows for tune in (False, True))
    gaps = [rows[1].score("accuracy") - rows[0].score("accuracy") for rows in (plain, tuned)]
    assert gaps[0] > 0.1 and abs(gaps[1]) < 0.03
    assert min(choice["C"] for choice in tuned[0].tuned) >= 100


def test_tuning_picks_what_a_nested_grid_search_picks():
    texts, labels = distinct(400)
    pipeline = make_pipeline(tclf.Vectorizer(scheme="tf-igm"), MultinomialNB())
    space = {
        "vectorizer__features": [20, 150],
        "multinomialnb__alpha": [0.01, 0.03, 0.1, 0.3, 1, 3],
    }
    inner = StratifiedKFold(3, shuffle=True, random_state=0)
    search = GridSearchCV(pipeline, space, cv=inner, scoring="f1_macro").fit(texts, labels)
    [row] = tclf.compare(
        texts, labels, test=corpus(50), schemes="tf-igm", classifiers="multinomial-nb",
        features="20,150", tune="classifier,features", average="folds",
    ).rows  # fmt: skip
    assert row.tuned == [{k.split("__")[1]: v for k, v in search.best_params_.items()}]


def test_what_is_set_inline_is_not_tuned():
    [row] = tclf.compare(
        *corpus(), schemes="tf-igm", classifiers="linear-svm:C=2", tune="classifier,scheme"
    ).rows
    assert {name for choice in row.tuned for name in choice} == {"lam"}


def test_multi_label_data_beats_the_majority_on_both_paths():
    (first, a), (second, b) = corpus(300, 3, seed=1, signal=0.5), corpus(300, 2, seed=2, signal=0.5)
    texts = [f"{x} {y.replace('w', 'v')}" for x, y in zip(first, second, strict=True)]
    labels = [[x, "always"] + ["extra"] * (y == "c0") for x, y in zip(a, b, strict=True)]
    result = tclf.compare(
        texts, labels, schemes="tf-rf", classifiers=["linear-svm", clone(MultinomialNB())]
    )
    assert all(row.score("macro-f1") > 0.8 for row in result.rows)


def test_groups_stay_in_one_fold():
    texts, labels = corpus(120)
    groups = np.arange(120) // 10
    trials = tclf.compare(texts, labels, schemes="tf", groups=groups).corpora[0].trials
    assert len(set(zip(groups[trials.rows], trials.splits, strict=True))) == 12


def test_a_job_that_cannot_fit_is_refused_with_the_option_that_would_fit(monkeypatch):
    texts = [" ".join(f"t{row}x{n}" for n in range(200)) for row in range(500)]
    monkeypatch.setenv("TCLF_MEMORY_GB", "0.08")
    with pytest.raises(tclf.InputError, match="--jobs 1"):
        tclf.compare(texts, [0, 1] * 250, schemes="tf", jobs=4)
    assert tclf.compare(texts, [0, 1] * 250, schemes="tf", jobs=1).best.status == "ok"


def test_one_task_spread_over_threads_scores_as_on_one():
    settings = {"schemes": "tf-rf:pooling=per-class", "holdout": 0.3}
    alone, spread = (tclf.compare(*corpus(900, 40), jobs=n, **settings).best for n in (1, 3))
    assert alone.predictions.decode() == spread.predictions.decode()
    assert (alone.margins == spread.margins).all()
