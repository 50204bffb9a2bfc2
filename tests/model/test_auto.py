import numpy as np
import pytest
from scipy.special import softmax

import synthetic
from model.tickets import LABELS, NEW, TAGS, TEXTS
from tclf import TextClassifier
from tclf.base.labels import Labels
from tclf.corpus.texts import Texts
from tclf.features.excerpts import excerpts
from tclf.model.calibrating import calibration_error, learn_calibration
from tclf.runtime.judging import Calibration
from tclf.workflows.blending import Blend


def test_the_estimate_holds_on_new_texts():
    texts, labels = synthetic.corpus(3000, classes=4, signal=0.15)
    model = TextClassifier(auto=True).fit(texts[:1000], labels[:1000])
    accuracy = model.score(texts[1000:], labels[1000:])
    assert accuracy > TextClassifier().fit(texts[:1000], labels[:1000]).score(
        texts[1000:], labels[1000:]
    )
    assert model.model_.about.estimate.metrics["accuracy"] == pytest.approx(accuracy, abs=0.05)


def test_random_labels_are_estimated_at_chance_despite_duplicates():
    texts = synthetic.corpus(300)[0] * 3
    labels = list(np.random.default_rng(1).integers(0, 2, 300)) * 3
    model = TextClassifier(auto=True).fit(texts, labels)
    assert model.model_.about.estimate.metrics["accuracy"] == pytest.approx(0.5, abs=0.09)


def test_a_short_budget_tries_less_and_still_gives_a_model():
    whole, hurried = (TextClassifier(auto=True, time=t).fit(TEXTS, LABELS) for t in (None, 1e-3))
    assert hurried.model_.about.candidates < whole.model_.about.candidates
    assert hurried.predict(["reset my password"])[0] == "account"


def test_multi_label_data_gets_sets_of_labels():
    predicted = TextClassifier(auto=True).fit(TEXTS, TAGS).predict(NEW)
    agree = [("question" in tags) == ("?" in t) for tags, t in zip(predicted, NEW, strict=True)]
    assert np.mean(agree) > 0.8


@pytest.mark.parametrize(
    ("texts", "labels"),
    [(["good", "bad"], "ab"), (["good", "fine", "bad", "odd", ""], "aabca")],
)
def test_tiny_data_is_learned_by_heart(texts, labels):
    model = TextClassifier(auto=True).fit(texts, list(labels))
    assert list(model.predict(texts[:2])) == list(labels[:2])


def test_the_blend_weighs_candidates_by_what_they_know():
    random = np.random.default_rng(0)
    y = random.integers(0, 3, 4000).astype(np.int32)
    noise = random.normal(size=(3, len(y), 3))
    scores = (noise + np.array([1.0, 0.0, 0.5])[:, None, None] * np.eye(3)[y]).astype(np.float32)
    blend = Blend.learn(scores, Labels(("a", "b", "c"), y), None)
    # Under unit Gaussian noise, the log-odds weigh each candidate by its signal.
    assert list(blend.members) == [0, 2]
    np.testing.assert_allclose(blend.shares, [1, 0.5], atol=0.08)


def test_calibration_finds_the_true_temperature():
    random = np.random.default_rng(0)
    scores = random.normal(size=(20_000, 5))
    y = (3 * scores + random.gumbel(size=scores.shape)).argmax(1).astype(np.int32)
    learned = learn_calibration(scores, Labels(tuple("abcde"), y))
    assert (learned.lead, learned.scale) == pytest.approx((3, 3), abs=0.15)
    np.testing.assert_allclose(Calibration(3, lead=3)(scores, False), softmax(3 * scores, axis=1))
    right = scores.argmax(1) == y
    assert calibration_error(learned(scores, False).max(1), right) < 0.015
    assert calibration_error(softmax(scores, axis=1).max(1), right) > 0.2


def test_excerpts_end_between_words_or_else_characters():
    texts = Texts.of(["one two three", "ééééé", "short", ""])
    assert list(excerpts(texts, 9)) == ["one two", "éééé", "short", ""]
    assert list(excerpts(texts, -7)) == [" three", "ééé", "short", ""]
