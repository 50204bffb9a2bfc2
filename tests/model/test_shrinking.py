"""Rounded and pruned models, by default and within `--max-size`."""

import json
from pathlib import Path

import numpy as np
import pytest

import tclf
from model.tickets import LABELS, NEW, NEW_LABELS, NEW_TAGS, TAGS, TEXTS
from tclf.corpus.texts import Texts
from tclf.model.accelerating import judge_compiled
from tclf.model.quantising import quantised
from tclf.runtime.model import PortableModel
from tclf.workflows import shrinking

WIDE = {"tokenizer": "char", "scheme": "nb-ratio:local=log", "pooling": "per-class"}
MORE = tclf.read("sample").take(np.arange(400))


def size_of(model, folder):
    model.save(folder / "m")
    return (folder / "m").stat().st_size


@pytest.fixture(scope="module")
def exact():
    return tclf.TextClassifier(**WIDE, max_size=100).fit(MORE)


def test_a_large_model_shrinks_by_default_and_keeps_its_answers(exact, tmp_path):
    small = tclf.TextClassifier(**WIDE).fit(MORE)
    assert exact.model_.about.shrinking is None
    assert size_of(exact, tmp_path) > 4 * size_of(small, tmp_path)
    assert np.abs(small.predict_proba(NEW) - exact.predict_proba(NEW)).max(1).mean() < 0.005
    assert small.model_.about.shrinking.agreement > 0.97
    loaded = tclf.load(tmp_path / "m")
    assert loaded.model_.about.shrinking == small.model_.about.shrinking
    [compiled] = judge_compiled(loaded.model_, Texts.of(NEW), jobs=1)
    [defined] = PortableModel.judge_in_parts(small.model_, NEW)
    assert np.array_equal(compiled.scores, defined.scores)
    found = loaded.explain(NEW[0])
    total = found.intercept + sum(share for _, share in found.by_word)
    assert total == pytest.approx(found.score, abs=1e-5)


@pytest.mark.parametrize("max_size", [None, 0.05])
def test_the_manuals_port_of_the_rule_gives_the_same_probabilities(max_size, tmp_path):
    page, port = (Path(__file__).parents[2] / "docs" / "model-file.md").read_text("utf-8"), {}
    exec(page.partition("```python")[2].partition("```")[0], port)
    model = tclf.TextClassifier(ngrams="1-2", max_size=max_size).fit(MORE)
    model.save(tmp_path / "m")
    for text in filter(str.isascii, NEW[:10]):
        expected = dict(zip(model.classes_, model.predict_proba([text])[0], strict=True))
        assert port["probabilities"](tmp_path / "m", text) == pytest.approx(expected, abs=1e-5)


def test_rounding_moves_scores_by_the_error_asked_for():
    """With no norm, a score is a plain sum, and the variances of its rounding errors add up."""
    model = tclf.TextClassifier(scheme="binary", norm="none", min_df=5).fit(MORE).model_
    moved = quantised(model, 0.01).scores(MORE.texts) - model.scores(MORE.texts)
    assert moved.std() == pytest.approx(0.01, rel=0.2)


def test_a_model_that_fails_the_check_is_left_exact(monkeypatch):
    monkeypatch.setattr(shrinking, "ERRORS", (1.0,))
    assert tclf.TextClassifier(**WIDE).fit(MORE).model_.about.shrinking is None


def test_a_budget_is_met_and_its_cost_is_in_the_estimate(exact, tmp_path):
    small = tclf.TextClassifier(**WIDE, max_size=0.012).fit(MORE)
    assert 8000 < size_of(small, tmp_path) <= 12_000
    cost = small.model_.about.shrinking
    before, after = (model.model_.about.estimate.metrics["accuracy"] for model in (exact, small))
    assert cost.change < -0.02
    assert after - before == pytest.approx(cost.change, abs=0.01)
    assert small.score(NEW, NEW_LABELS) == pytest.approx(after, abs=0.1)
    assert small.predict_proba(NEW).max(1).mean() == pytest.approx(after, abs=0.1)


@pytest.mark.parametrize("settings", [{"auto": True}, {"scheme": "bm25", "norm": "none"}], ids=str)
def test_multi_label_models_fit_a_budget(settings, tmp_path):
    size = 0.08 if "auto" in settings else 0.011
    whole = tclf.TextClassifier(**settings, max_size=100).fit(TEXTS, TAGS)
    small = tclf.TextClassifier(**settings, max_size=size).fit(TEXTS, TAGS)
    assert size_of(small, tmp_path) <= size * 1e6 < size_of(whole, tmp_path)
    assert small.model_.terms < whole.model_.terms
    assert small.score(NEW, NEW_TAGS) > whole.score(NEW, NEW_TAGS) - 0.1


def test_train_says_what_a_budget_cost(cli, tmp_path):
    printed = cli("train", "sample", "--max-size", 0.02, "-o", tmp_path / "m").out
    cost = json.loads(cli("info", tmp_path / "m", "--format", "json").out)["shrinking"]
    assert f"accuracy by {100 * cost['change']:+.2f} points" in printed


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"max_size": 0.001}, "No model fits"), ({"max_size": 0.01, "classifier": "knn"}, "linear")],
)
def test_a_budget_that_cannot_be_met_is_refused(settings, message):
    with pytest.raises(tclf.InputError, match=message):
        tclf.TextClassifier(**settings).fit(TEXTS, LABELS)
