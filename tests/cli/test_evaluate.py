"""`tclf evaluate` and `train --precision`, and the same from Python."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import f1_score
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.proportion import proportion_confint

import tclf
from synthetic import corpus, write_csv

ALL_TEXTS, ALL_LABELS = corpus(2400, classes=4, signal=0.3)
TRAIN, TEST = (ALL_TEXTS[:1400], ALL_LABELS[:1400]), (ALL_TEXTS[1400:], ALL_LABELS[1400:])
TRUTH = np.array(TEST[1])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The old model, whose classes are in another order, was never shown c3."""
    folder = tmp_path_factory.mktemp("evaluate")
    write_csv(folder / "train.csv", text=TRAIN[0], label=TRAIN[1])
    write_csv(folder / "test.csv", text=TEST[0], label=TEST[1], source=np.arange(1000) % 4)
    kept = [(text, label) for text, label in zip(*TRAIN, strict=True) if label != "c3"]
    tclf.TextClassifier().fit(*zip(*sorted(kept, reverse=True), strict=True)).save(folder / "old")
    tclf.TextClassifier().fit(*TRAIN).save(folder / "new")
    return folder


@pytest.fixture
def evaluate(cli, folder, monkeypatch):
    monkeypatch.chdir(folder)

    def run(*arguments):
        result = cli("evaluate", *arguments, "--format", "json")
        assert result.code == 0, result.err
        return json.loads(result.out)

    return run


def test_intervals_and_cutoffs_agree_with_counting(evaluate, folder):
    found, model = evaluate("new", "test.csv"), tclf.load(folder / "new")
    right, chances = model.predict(TEST[0]) == TRUTH, model.predict_proba(TEST[0]).max(axis=1)
    expected = proportion_confint(right.sum(), 1000, method="wilson")
    assert found["intervals"]["accuracy"] == pytest.approx(expected, abs=1e-3)
    assert (found["coverage"], found["precision"], found["notes"]) == (1, right.mean(), [])
    for cutoff in found["cutoffs"]:
        sure = chances >= cutoff["min_probability"]
        assert cutoff["coverage"] == sure.mean()
        assert cutoff["precision"] == (right[sure].mean() if sure.any() else None)


def test_a_few_groups_widen_the_interval(folder):
    plain = tclf.evaluate(folder / "old", *TEST).intervals["accuracy"]
    grouped = tclf.evaluate(folder / "old", *TEST, groups=TRUTH).intervals["accuracy"]
    assert np.ptp(grouped) > 5 * np.ptp(plain)


def test_a_new_model_is_compared_overall_and_by_class(evaluate, cli, folder):
    old, new = evaluate("old", "new", "test.csv", "--metric", "accuracy")
    before, after = (tclf.load(folder / name).predict(TEST[0]) for name in ("old", "new"))
    table = stats.contingency.crosstab(before == TRUTH, after == TRUTH).count
    compared = new["comparison"]
    assert "comparison" not in old and compared["against"] == "old" and compared["better"]
    assert compared["p_value"] == pytest.approx(mcnemar(table, exact=False).pvalue, rel=1e-3, abs=0)
    gaps = f1_score(TRUTH, after, average=None) - f1_score(TRUTH, before, average=None)
    classes = sorted(compared["classes"], key=lambda one: one["label"])
    assert [one["gap"] for one in classes] == pytest.approx(gaps) and classes[3]["better"]
    shown = " ".join(cli("evaluate", "new", "old", "test.csv").out.split())
    assert "old is worse than new by" in shown and "'c3'" in shown
    assert "score the same" in cli("evaluate", "new", "new", "test.csv").out
    as_csv = cli("evaluate", "old", "new", "test.csv", "--format", "csv").out
    assert as_csv.startswith("model,class") and len(as_csv.splitlines()) == 9


def test_python_gives_what_the_command_does(evaluate):
    found = tclf.evaluate(["old", "new"], tclf.read("test.csv"))
    assert json.loads(json.dumps([one.record() for one in found])) == evaluate(
        "old", "new", "test.csv"
    )
    assert found[1].comparison.better and found[1].verdict.startswith("new is better than old")
    assert "Precision against coverage" in repr(found[0])


def test_each_model_reads_its_own_columns(evaluate, folder):
    frame = pd.DataFrame({"subject": TRAIN[1], "text": TRAIN[0]})
    tclf.TextClassifier().fit(frame, TRAIN[1]).save(folder / "both")
    write_csv(folder / "wide.csv", subject=TEST[1], text=TEST[0], label=TEST[1])
    tclf.TextClassifier().fit(frame[["text"]], TRAIN[1]).save(folder / "one")
    one, both = evaluate("one", "both", "wide.csv", "--label", "label")
    assert one["metrics"] == evaluate("one", "test.csv")["metrics"]
    assert both["metrics"]["accuracy"] > 0.99


def test_training_texts_are_remarked_on(evaluate, cli, folder):
    assert "are training texts of new" in cli("evaluate", "new", "train.csv").err
    mixed = tclf.evaluate(folder / "new", ALL_TEXTS[900:1900], ALL_LABELS[900:1900])
    assert mixed.trained_share == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("options", [[], ["--auto"]], ids=["plain", "auto"])
def test_the_promise_holds_on_new_texts(evaluate, cli, folder, options):
    trained = cli("train", "train.csv", "-o", "sure", "--precision", 0.95, *options)
    assert "95% interval" in trained.out and "Expect a coverage" in trained.out
    write_csv(folder / "odd.csv", text=[*TEST[0], "zzzz"])
    *answers, unknown = json.loads(cli("predict", "sure", "odd.csv", "--format", "json").out)
    labels = np.array([answer["label"] for answer in answers], object)
    answered = np.array([label is not None for label in labels])
    found, model = evaluate("sure", "test.csv"), tclf.load(folder / "sure")
    assert unknown["label"] is None and model.predict(TEST[0]).tolist() == labels.tolist()
    assert found["precision"] == (labels == TRUTH)[answered].mean() >= 0.95
    assert 0.3 < found["coverage"] == answered.mean() < 1
    assert model.model_.about.promise.coverage == pytest.approx(found["coverage"], abs=0.08)
    shuffled = tclf.evaluate(model, TEST[0], TEST[1][::-1])
    assert "falls short of its promised precision" in shuffled.notes[0]


def test_a_goal_out_of_reach_is_explained_and_nothing_is_answered(evaluate, cli, folder):
    rng = np.random.default_rng(0)
    noisy = np.where(rng.random(1400) < 0.2, rng.permutation(TRAIN[1]), TRAIN[1])
    write_csv(folder / "noisy.csv", text=TRAIN[0], label=noisy)
    trained = cli("train", "noisy.csv", "-o", "mute", "--precision", 0.97)
    notes = " ".join(trained.err.split())
    assert "cannot be promised" in notes and "wrong labels" in notes and "tclf audit" in notes
    assert "abstains on every text" in trained.out
    found = evaluate("mute", "test.csv")
    assert (found["coverage"], found["precision"]) == (0, None)


def test_multi_label_precision_counts_each_label_given():
    halves = slice(0, None, 2), slice(1, None, 2)
    texts = [" ".join(pair) for pair in zip(*(ALL_TEXTS[half] for half in halves), strict=True)]
    tags = [sorted(set(pair)) for pair in zip(*(ALL_LABELS[half] for half in halves), strict=True)]
    model = tclf.TextClassifier(precision=0.93).fit(texts[:800], tags[:800])
    answers, found = model.predict(texts[800:]), tclf.evaluate(model, texts[800:], tags[800:])
    right = [
        label in own for given, own in zip(answers, tags[800:], strict=True) for label in given
    ]
    assert found.precision == np.mean(right) > found.cutoffs[0].precision + 0.05
    assert found.own_cutoff.interval[1] > 0.93
    assert found.coverage == np.mean([bool(given) for given in answers]) < 1
