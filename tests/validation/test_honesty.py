"""Printed figures are those of the predictions, and splits keep their promises."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import f1_score

import tclf
from synthetic import corpus, write_csv
from tclf.base.labels import Labels
from tclf.validation.splitter import Splitter


def test_a_class_that_most_folds_lack_counts_in_macro_f1(cli, tmp_path):
    texts, _ = corpus(201)
    data = write_csv(tmp_path / "d.csv", text=texts, label=["a"] * 200 + ["b"])
    document = json.loads(cli("compare", data, "--schemes", "tfidf", "--format", "json").out)
    [row], expected = document["results"], (400 / 401 + 0) / 2
    assert row["metrics"]["macro-f1"] == pytest.approx(expected)
    assert document["corpora"][0]["majority"]["macro-f1"] == pytest.approx(expected)
    assert row["interval"][0] <= expected <= row["interval"][1]


@pytest.mark.parametrize("auto", [False, True])
def test_an_estimate_counts_that_class_too(auto):
    model = tclf.TextClassifier(auto=auto).fit(corpus(101)[0], ["a"] * 100 + ["b"])
    assert model.model_.about.estimate.metrics["macro-f1"] == pytest.approx(100 / 201)


def test_scores_are_the_mean_over_repeats_of_predictions_csv(tmp_path):
    shares = 1 / np.arange(1, 26) ** 2
    texts, labels = corpus(200, 25, shares=shares / shares.sum())
    row = tclf.compare(texts, labels, schemes="tfidf", repeats=2, out=tmp_path).best
    with (tmp_path / "predictions.csv").open() as file:
        lines = list(csv.DictReader(file))
    repeats = [[line for line in lines if (int(line["split"]) > 5) == late] for late in (0, 1)]
    scores = [
        f1_score([one["label"] for one in own], [one["tfidf"] for one in own], average="macro")
        for own in repeats
    ]
    assert row.score("macro-f1") == pytest.approx(np.mean(scores))
    by_folds = tclf.compare(texts, labels, schemes="tfidf", repeats=2, average="folds").best
    assert by_folds.score("macro-f1") == pytest.approx(np.mean(row.fold_scores["macro-f1"]))
    assert by_folds.score("macro-f1") > row.score("macro-f1") + 0.03


def test_train_estimates_what_compare_scores():
    data = corpus(200)
    estimate = tclf.TextClassifier(tune=True).fit(*data).model_.about.estimate
    assert estimate.metrics == tclf.compare(*data, schemes="tfidf", tune=True).best.metrics


def test_groups_may_not_cross_a_fold_column_or_into_test_data(cli, tmp_path):
    texts, labels = corpus(40)
    authors = [f"author{row // 10}" for row in range(40)]
    folds = {"apart": [row // 20 for row in range(40)], "across": [row % 2 for row in range(40)]}
    data = write_csv(tmp_path / "d.csv", text=texts, label=labels, author=authors, **folds)
    command = "compare", data, "--schemes", "tf", "--group-column", "author"
    assert cli(*command, "--fold-column", "apart").code == 0
    refused = cli(*command, "--fold-column", "across")
    assert refused.code == 2 and "'author0'" in refused.err
    texts, labels = corpus(9, seed=1)
    for author, code in ("author3", 2), ("author9", 0):
        test = write_csv(tmp_path / "t.csv", text=texts, label=labels, author=[author] * 9)
        assert cli(*command, "--test", test).code == code
    unchecked = cli(*command, "--test", write_csv(tmp_path / "u.csv", text=texts, label=labels))
    assert unchecked.code == 0 and "no column 'author'" in unchecked.err


@pytest.mark.parametrize("seed", range(15))
def test_in_time_order_every_split_tests_later_and_new_texts(seed):
    random = np.random.default_rng(seed)
    size = random.integers(40, 200)
    times, units = random.integers(0, random.integers(8, 300), size), random.integers(0, 900, size)
    splitter = Splitter(Labels.of(random.integers(0, 3, size)), units, times.astype(float))
    outer = [*splitter.in_folds(5).splits, *splitter.holding_out(0.3).splits]
    inner = [split for one in outer for split in splitter.within(one.train).splits]
    assert inner
    for train, test, _ in outer + inner:
        assert times[train].max() < times[test].min() and not set(units[train]) & set(units[test])


@pytest.mark.parametrize(
    "command", [["compare", "--schemes", "tfidf"], ["train"], ["train", "--auto"]]
)
def test_a_time_column_shows_a_drift_that_folds_hide(cli, tmp_path, command):
    """Each day has words of its own for the two classes."""
    words = np.random.default_rng(0).choice(list("abcdefghijklmnopqrstuvwxyz"), (12, 2, 8))
    noise, days = corpus(240, signal=0, length=3)[0], np.arange(240) // 20
    labels = ["ab"[row % 2] for row in range(240)]
    texts = [f"{''.join(words[day, row % 2])} {noise[row]}" for row, day in enumerate(days)]
    dates = [f"{13 + day}/03/2024" for day in days]
    data, model = (
        write_csv(tmp_path / "d.csv", text=texts, label=labels, sent=dates),
        tmp_path / "m",
    )

    def accuracy(*more):
        if command[0] == "compare":
            done = cli(*command, data, *more, "--format", "json")
            return json.loads(done.out)["results"][0]["metrics"]["accuracy"]
        assert cli(*command, data, *more, "-o", model).code == 0
        return tclf.load(model).model_.about.estimate.metrics["accuracy"]

    assert accuracy() > 0.9 and accuracy("--time-column", "sent") < 0.7


def test_nothing_is_learned_from_trains_test_data(cli, tmp_path):
    texts, labels = corpus(200)
    data = write_csv(tmp_path / "d.csv", text=texts[:150], label=labels[:150])
    test = write_csv(tmp_path / "t.csv", text=texts[150:], label=labels[150:])
    cli("train", data, "-o", tmp_path / "plain")
    cli("train", data, "--test", test, "-o", tmp_path / "tested")
    plain, tested = tclf.load(tmp_path / "plain"), tclf.load(tmp_path / "tested")
    assert (plain.predict_proba(texts) == tested.predict_proba(texts)).all()
    estimate = tested.model_.about.estimate
    assert estimate.metrics["accuracy"] == np.mean(plain.predict(texts[150:]) == labels[150:])


FAULTY = """
import sys, tclf

class Quits(tclf.Weighting):
    def term_weights(self, stats):
        sys.exit()

class Raises(tclf.Weighting):
    def term_weights(self, stats):
        raise KeyError("boom")

class NeedsMany(tclf.Weighting):
    def term_weights(self, stats):
        assert stats.n_documents > 95, "too few"
        return stats.df

@tclf.hookimpl
def tclf_weightings():
    return {"quits": Quits(), "raises": Raises(), "needs-many": NeedsMany()}

@tclf.hookimpl
def tclf_tokenizers():
    return {"leaves": lambda text: sys.exit(0)}
"""


@pytest.fixture
def faulty(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts, labels = corpus(100)
    write_csv(tmp_path / "d.csv", text=texts, label=labels)
    (tmp_path / "faulty.py").write_text(FAULTY)
    return lambda line: cli(*line.split(), "d.csv", "--plugin", "faulty.py")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("compare --schemes quits,tf", "sys.exit"),
        ("compare --schemes tf --tokenizer leaves,word", "sys.exit"),
        ("compare --schemes needs-many,tf --holdout 0.02 --tune", "inner fold"),
    ],
)
def test_a_plugins_fault_fails_its_row_and_the_command(faulty, line, cause):
    done = faulty(f"{line} --format json")
    failed, spared = json.loads(done.out)["results"]
    assert (done.code, failed["status"], spared["status"]) == (1, "failed", "ok")
    assert cause in failed["reason"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--scheme quits", "sys.exit"),
        ("--tokenizer leaves", "sys.exit"),
        ("--scheme raises", "boom"),
        ("--scheme needs-many", "too few"),
        ("--scheme needs-many --tune", "too few"),
        ("--auto", "quits"),
    ],
)
def test_train_names_a_plugins_fault_and_saves_nothing(faulty, options, cause):
    done = faulty(f"train -o model.tclf {options}")
    assert done.code == 2 and cause in done.err and not Path("model.tclf").exists()


def test_top_terms_keep_to_min_df(tmp_path):
    texts = [f"rare{row} rare{row} rare{row} word{row % 2} {row % 7}x" for row in range(30)]
    found = tclf.compare(texts, [0, 1] * 15, schemes="tfidf", min_df=2, out=tmp_path)
    assert found.best.top_terms[0][0][0] == "word0"
    assert not [term for term, _ in found.best.top_terms[0] if term.startswith("rare")]


def test_train_needs_its_data_and_leaves_the_old_model(cli, tmp_path):
    model = tmp_path / "prod.tclf"
    cli("train", "sample", "-o", model)
    before = model.read_bytes()
    assert cli("train", "-o", model, stdin=b"text,label\na,b\n").code == 2
    assert model.read_bytes() == before
