"""`tclf train`, `predict`, `evaluate` and `explain`, as a user runs them."""

import csv
import io
import json
import shlex

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, f1_score, precision_score

import tclf
from model.tickets import LABELS, NEW, NEW_LABELS, NEW_TAGS, TAGS, TEXTS
from synthetic import write_csv


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    write_csv(folder / "train.csv", text=TEXTS, label=LABELS)
    write_csv(folder / "new.csv", id=range(len(NEW)), text=NEW, label=NEW_LABELS)
    tclf.TextClassifier().fit(TEXTS, LABELS).save(folder / "m")
    return folder


def records(result):
    assert result.code == 0, result.err
    return json.loads(result.out)


@pytest.mark.parametrize(
    "grid",
    [
        ["--schemes", "tf,tf-igm:lam=5", "--features", "40,200", "--ngrams", "1-2"],
        ["--schemes", "tf-rf", "--pooling", "per-class", "--class-weight", "balanced", "--tune"],
        ["--schemes", "ntw", "--thresholds", "0.01", "--classifiers", "class-sums:classifier=knn"],
        ["--schemes", "tf-rf", "--positive", "billing", "--features", "30", "--min-df", "2"],
    ],
    ids=lambda grid: grid[1],
)
def test_the_printed_command_trains_the_winner(cli, folder, grid, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    arguments = ["compare", folder / "train.csv", "--test", folder / "new.csv", *grid]
    rows = records(cli(*arguments, "--format", "json"))["results"]
    shown = cli(*arguments)
    [command] = [line for line in (shown.out + shown.err).splitlines() if "tclf train" in line]
    assert cli(*shlex.split(command.partition("tclf ")[2])).code == 0
    scored = records(cli("evaluate", "model.tclf", folder / "new.csv", "--format", "json"))
    assert scored["metrics"]["macro-f1"] == pytest.approx(
        max(row["metrics"]["macro-f1"] for row in rows)
    )


def test_train_refuses_to_replace_the_data(cli, folder):
    before = (folder / "train.csv").read_bytes()
    result = cli("train", folder / "train.csv", "-o", folder / "train.csv")
    assert (result.code, (folder / "train.csv").read_bytes()) == (2, before)
    assert "is not a tclf model" in result.err


def test_auto_reports_its_members_and_an_estimate(cli, folder, tmp_path):
    result = cli("train", folder / "train.csv", "--auto", "--time", "30", "-o", tmp_path / "m")
    assert "%  " in result.out
    assert "held-out texts:\n  accuracy" in result.out


def test_one_row_out_for_each_line_in(cli, folder):
    lines = ["reset my password", "", "a, b, c", "   ", "I was charged twice", ""]
    stdin = "".join(f"{line}\n" for line in lines).encode()
    rows = records(cli("predict", folder / "m", "--format", "json", stdin=stdin))
    model = tclf.load(folder / "m")
    assert [row["label"] for row in rows] == list(model.predict(lines))
    expected = model.predict_proba(lines).max(1)
    np.testing.assert_allclose([row["probability"] for row in rows], expected, atol=1e-6)


def test_no_input_gives_no_rows(cli, folder):
    assert records(cli("predict", folder / "m", "--format", "json")) == []


def test_columns_are_carried_through_as_text(cli, folder, tmp_path):
    ids = ["007", "=1+1", 'say "hi", twice']
    data = write_csv(tmp_path / "d.csv", id=ids, text=["refund", "", "login"], label="xyz")
    result = cli("predict", folder / "m", data, "--keep", "id,label")
    rows = list(csv.DictReader(io.StringIO(result.out)))
    assert list(rows[0]) == ["id", "input_label", "label", "probability"]
    assert [row["id"] for row in rows] == ["007", "'=1+1", ids[2]]


def test_top_k_and_abstaining(cli, folder):
    options = ["--top-k", "6", "--min-probability", "0.5", "--format", "json"]
    rows = records(cli("predict", folder / "m", folder / "new.csv", *options))
    assert {row["label"] is None for row in rows} == {True, False}
    for row in rows:
        chances = [one["probability"] for one in row["top"]]
        assert chances == sorted(chances, reverse=True)
        assert sum(chances) == pytest.approx(1, abs=1e-4)
        assert row["label"] == (row["top"][0]["label"] if chances[0] >= 0.5 else None)


def test_evaluate_agrees_with_scikit_learn(cli, folder):
    found = records(cli("evaluate", folder / "m", folder / "new.csv", "--format", "json"))
    predicted = tclf.load(folder / "m").predict(NEW)
    assert found["metrics"]["accuracy"] == accuracy_score(NEW_LABELS, predicted)
    for row in found["classes"]:
        one = {"labels": [row["label"]], "average": "macro", "zero_division": 0}
        assert row["f1"] == pytest.approx(f1_score(NEW_LABELS, predicted, **one))
        assert row["precision"] == pytest.approx(precision_score(NEW_LABELS, predicted, **one))
    assert sum(pair["documents"] for pair in found["confusions"]) == sum(predicted != NEW_LABELS)


def test_a_class_unknown_to_the_model_counts_as_wrong(cli, folder, tmp_path):
    data = write_csv(tmp_path / "d.csv", text=["my password", "hello"], label=["account", "new"])
    result = cli("evaluate", folder / "m", data, "--format", "json")
    assert records(result)["metrics"]["accuracy"] == 0.5
    assert "not trained on" in result.err


def test_multi_label_from_train_to_evaluate(cli, tmp_path):
    write_csv(tmp_path / "a.csv", text=TEXTS, tags=map("|".join, TAGS))
    write_csv(tmp_path / "b.csv", text=NEW, tags=map("|".join, NEW_TAGS))
    model = tmp_path / "m"
    assert cli("train", tmp_path / "a.csv", "--label-separator", "|", "-o", model).code == 0
    rows = records(cli("predict", model, tmp_path / "b.csv", "--format", "json"))
    pairs = [(set(row["label"]), set(tags)) for row, tags in zip(rows, NEW_TAGS, strict=True)]
    micro = 2 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs)
    found = records(cli("evaluate", model, tmp_path / "b.csv", "--format", "json"))
    assert found["metrics"]["micro-f1"] == pytest.approx(micro)
    assert max(len(a) for a, _ in pairs) > 1


def test_explain_marks_words_and_leaves_markup_alone(cli, folder):
    result = cli("explain", folder / "m", "[bold] my password \x1b[2J")
    assert "[+password]" in result.out
    assert "[bold]" in result.out
    assert "\x1b" not in result.out


def test_explain_lists_each_classs_terms(cli, folder):
    found = records(cli("explain", folder / "m", "--top", "15", "--format", "json"))["classes"]
    terms = {row["label"]: [one["term"] for one in row["terms"]] for row in found}
    assert set(terms) == set(LABELS)
    assert "password" in terms["account"]
    unknown = cli("explain", folder / "m", "--class", "acount")
    assert unknown.code == 2
    assert "account" in unknown.err
