"""Any method is a row, and any setting an axis, on the same folds."""

import csv
import json
import time

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import tclf
from synthetic import corpus, write_csv
from tclf.base.labels import Labels
from tclf.learning.tuning import at_edges
from tclf.validation.splitter import Splitter

TEXTS, LABELS = corpus(150)
PIPELINE = make_pipeline(TfidfVectorizer(), MultinomialNB(alpha=0.1))


def compare(**settings):
    return tclf.compare(TEXTS, LABELS, group_duplicates=False, **settings)


def test_each_point_of_the_axes_scores_as_it_does_alone():
    rows = compare(schemes="tf-rf", local="tf,log", norm=["l1", "l2"], ngrams="1,1-2").rows
    assert len({row.key for row in rows}) == 8
    for row in rows[::3]:
        [alone] = compare(schemes="tf-rf", local=row.local, norm=row.norm, ngrams=row.ngrams).rows
        assert row.fold_scores == alone.fold_scores
    assert rows[0].record("accuracy")["norm"] == "l1"


def test_a_scheme_that_sets_its_own_norm_is_not_repeated_under_others():
    rows = compare(schemes="tf,tfidf:norm=l1", norm="l2,none").rows
    expected = [("tf", "l2"), ("tf", "none"), ("tfidf:norm=l1", "l1")]
    assert [(row.scheme, row.norm) for row in rows] == expected


@pytest.mark.parametrize(
    "settings",
    [
        {"schemes": "tf-igm:lam=3,5.5,tf"},
        {"schemes": "tf-igm:lam=3|5.5, tf"},
        {"schemes": "tf-igm,tf", "scheme_settings": {"tf-igm": {"lam": [3, 5.5]}}},
    ],
)
def test_a_list_of_a_parameters_values_gives_a_row_each(settings):
    rows = compare(**settings).rows
    assert [row.scheme for row in rows] == ["tf-igm:lam=3", "tf-igm:lam=5.5", "tf"]
    assert rows[1].setup.scheme.lam == 5.5


@pytest.mark.parametrize("key", ["pipelines", "classifiers"])
def test_a_pipeline_on_raw_texts_predicts_as_in_scikit_learn(key):
    row = compare(schemes="tf", **{key: {"mine": PIPELINE}}).rows[-1]
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    predicted = cross_val_predict(PIPELINE, TEXTS, LABELS, cv=folds)
    assert row.scheme == "mine" and row.terms is None
    assert row.score("macro-f1") == pytest.approx(f1_score(LABELS, predicted, average="macro"))


def test_auto_as_a_row_is_the_model_that_train_would_make():
    test = corpus(60, seed=0)[0][::-1], LABELS[:60]
    [_, row] = tclf.compare(TEXTS, LABELS, test=test, schemes="tf", auto=True).rows
    model = tclf.TextClassifier(auto=True, metric="macro-f1").fit(TEXTS, LABELS)
    agree = np.array(row.predictions.decode()) == model.predict(test[0])
    assert row.scheme == "auto" and agree.mean() > 0.96


@pytest.fixture
def exported(cli, tmp_path):
    """The command, and the lines of the folds that it exports."""
    data = write_csv(tmp_path / "d.csv", text=["skipped", *TEXTS], label=["", *LABELS])
    command = "compare", data, "--schemes", "tf", "--format", "json"
    cli(*command, "--export-folds", tmp_path / "folds.csv")
    with (tmp_path / "folds.csv").open() as file:
        return command, list(csv.DictReader(file))


def test_predictions_on_exported_folds_score_as_the_same_method_inside(cli, exported, tmp_path):
    command, lines = exported
    assert (lines[0]["text"] in TEXTS) and min(int(line["row"]) for line in lines) == 2
    answers = {"split": [], "row": [], "prediction": []}
    for split in "54321":
        train, test = (
            [line for line in lines if (line["split"], line["part"]) == (split, part)]
            for part in ("train", "test")
        )
        fitted = PIPELINE.fit([one["text"] for one in train], [one["label"] for one in train])
        answers["split"] += [split] * len(test)
        answers["row"] += [one["row"] for one in test]
        answers["prediction"] += list(fitted.predict([one["text"] for one in test]))
    file = write_csv(tmp_path / "mine.csv", **answers)
    done = cli(*command, "--predictions", f"mine={file}", "--baseline", "mine")
    inside = tclf.compare(TEXTS, LABELS, schemes="tf", pipelines=PIPELINE).rows[1]
    _, mine = json.loads(done.out)["results"]
    assert (mine["scheme"], mine["metrics"]) == ("mine", inside.metrics)
    other_folds = cli(*command, "--predictions", f"mine={file}", "--seed", 1)
    assert other_folds.code == 2 and "not made on these folds" in other_folds.err


@pytest.mark.parametrize("seed", range(10))
def test_draws_are_nested_and_stratified(seed):
    y = np.random.default_rng(seed).choice(4, 400, p=[0.6, 0.25, 0.1, 0.05])
    splitter = Splitter(Labels.of(y), np.arange(400), seed=seed).in_folds(5)
    train = splitter.splits[1].train
    small, large = (splitter.training_rows(1, size) for size in (20, 100))
    assert set(small) < set(large) < set(train) and set(y[small]) == {0, 1, 2, 3}
    assert np.abs(np.bincount(y[large]) - 100 * np.bincount(y[train]) / len(train)).max() <= 2


def test_a_learning_curve_trains_on_each_size():
    class Spy(tclf.Weighting):
        def term_weights(self, stats):
            seen.append(stats.n_documents)
            return stats.df

    seen = []
    test = corpus(40, seed=3)
    found = tclf.compare(TEXTS, LABELS, test=test, schemes=Spy(), train_sizes="30,500,all", jobs=1)
    assert [(row.train_size, row.status) for row in found.rows] == [
        (30, "ok"),
        (500, "skipped"),
        (None, "ok"),
    ]
    assert sorted(seen) == [30] * 5 + [150]
    assert len(set(found.rows[0].fold_scores["macro-f1"])) > 1


def test_a_stated_grid_is_tuned_over_and_its_edge_is_reported():
    [row] = compare(schemes="tfidf", grid={"C": "1e-4,1e-5"}).rows
    assert {choice["C"] for choice in row.tuned} <= {1e-4, 1e-5} and "edge" in row.reason
    with pytest.raises(tclf.InputError, match="parameter 'lamb'"):
        compare(schemes="tf-igm", grid={"lamb": [1, 2]})
    tried = [{"k": k, "threshold": at} for k in (1, 3, 5) for at in (0.0, 0.1)]
    assert at_edges([{"k": 1, "threshold": 0.0}], tried) == []
    assert at_edges([{"k": 5, "threshold": 0.0}] * 2 + tried[:1], tried) == ["k=5"]


def test_a_rows_cost_includes_its_own_weighting_alone():
    class Slow(tclf.Weighting):
        def term_weights(self, stats):
            time.sleep(0.2)
            return stats.df

    slow, quick = compare(schemes=[Slow(), "tfidf"], holdout=0.3).rows
    assert slow.fit_seconds - quick.fit_seconds > 0.15


def test_each_corpus_has_its_own_split():
    first, second, third = (tclf.Corpus.of(*corpus(60, seed=n), name=f"c{n}") for n in range(3))
    listed = tclf.compare([first, second], test=[third, None], schemes="tf", repeats=2)
    assert [(one.name, one.protocol) for one in listed.corpora] == [
        ("c0 → c2", "tested on 60 more"),
        ("c1", "5 folds, 2 times"),
    ]
    entries = [{"data": first, "holdout": 0.25, "name": "held"}, {"data": second, "folds": 3}]
    protocols = [one.protocol for one in tclf.compare(entries, schemes="tf").corpora]
    assert protocols == ["25% held out", "3 folds"]


def test_labels_are_mapped_in_training_and_test_data():
    stars = [{"c0": "1", "c1": "2", "c2": "5"}[label] for label in LABELS]
    merged = ["good" if label == "c2" else "bad" for label in LABELS]
    test = TEXTS[100:], merged[100:]
    label_map = {"1": "bad", "2": "bad", "5": "good"}
    mapped = tclf.compare(TEXTS[:100], stars[:100], test=test, schemes="tf", label_map=label_map)
    plain = tclf.compare(TEXTS[:100], merged[:100], test=test, schemes="tf")
    assert mapped.best.metrics == plain.best.metrics
    with pytest.raises(tclf.InputError, match="label to map 'c9'"):
        compare(schemes="tf", label_map={"c9": "c0"})


def test_a_study_runs_its_own_rows_on_the_same_splits():
    found = compare(schemes="tf,tfidf", studies={"norms": {"schemes": "tfidf", "norm": "l1,l2"}})
    l1, l2 = found.studies["norms"].rows
    assert len(found.rows) == 2 and l2.fold_scores == found.rows[1].fold_scores != l1.fold_scores
    with pytest.raises(tclf.InputError, match=r"study 'typo'.*Did you mean"):
        compare(schemes="tf", studies={"typo": {"schemes": "tfidff"}})
