import numpy as np
import pytest

from model.tickets import LABELS, NEW, ODD, TAGS, TEXTS
from tclf import InputError, TextClassifier


@pytest.mark.parametrize(
    ("settings", "labels"),
    [
        ({"ngrams": "1-2"}, LABELS),
        ({"scheme": "bm25", "norm": "none", "classifier": "complement-nb"}, LABELS),
        ({"scheme": "tf-rf", "pooling": "per-class", "norm": "l1"}, LABELS),
        ({"tokenizer": "char", "classifier": "logistic"}, [n % 19 for n in range(len(TEXTS))]),
        ({"pooling": "per-class", "scheme": "nb-ratio"}, [n % 37 for n in range(len(TEXTS))]),
        ({"auto": True}, LABELS),
        ({}, TAGS),
    ],
    ids=["bigrams", "bayes", "per-class", "19 classes", "37 classes", "auto", "multi-label"],
)
def test_contributions_add_up_to_every_classs_score(settings, labels):
    model = TextClassifier(**settings).fit(TEXTS, labels)
    for text in NEW[:3] + ODD:
        for label in model.classes_:
            found = model.explain(text, label)
            total = found.intercept + sum(share for _, share in found.contributions)
            assert found.additive
            assert total == pytest.approx(found.score, rel=1e-5, abs=1e-5)
            by_word = found.intercept + sum(share for _, share in found.by_word)
            assert by_word == pytest.approx(total, abs=1e-9)


def test_words_share_out_the_contributions():
    text = "Please REFUND my order, twice refund"
    found = TextClassifier(ngrams="1-2").fit(TEXTS, LABELS).explain(text)
    assert [text[start:end] for start, end, _ in found.words][:2] == ["Please", "REFUND"]
    whole = sum(share for _, share in found.contributions)
    assert sum(share for *_, share in found.words) == pytest.approx(whole)


def test_a_word_gets_what_its_stem_adds_and_is_shown_as_typed():
    model = TextClassifier(tokenizer="stem").fit(TEXTS, LABELS)
    found = model.explain("Charged zzzz, and CHARGES Charged")
    stem = dict(found.contributions)["charg"]
    assert dict(found.by_word) == pytest.approx(
        {"Charged": 2 * stem / 3, "CHARGES": stem / 3, "and": dict(found.contributions)["and"]}
    )


def test_leading_words_of_a_batch_are_those_of_each_text():
    model = TextClassifier(tokenizer="char", scheme="tf-rf", pooling="per-class")
    model, texts = model.fit(TEXTS, LABELS).model_, NEW[:20] + ODD
    alone = [[w for w, share in model.explain(t).by_word if share > 0][:3] for t in texts]
    assert model.leading_words(texts, model.scores(texts).argmax(1)) == alone


def test_top_terms_are_weights_times_the_fourth_root_of_their_share_of_texts():
    texts = ["good"] * 16 + ["superbb"] + ["bad"] * 64
    model = TextClassifier(scheme="tf", norm="none").fit(texts, [1] * 17 + [0] * 64)
    good, typo, nothing = model.decision_function(["good", "superbb", ""]) / 2
    expected = [("good", (good - nothing) * 2 / 3), ("superbb", (typo - nothing) / 3)]
    assert model.top_terms()[1] == [(term, pytest.approx(weight)) for term, weight in expected]


def test_another_classifier_is_explained_by_leaving_terms_out():
    model = TextClassifier(classifier="knn").fit(TEXTS, LABELS)
    found = model.explain("reset password today", "account")
    scores = model.decision_function(["reset password today", "reset today"])
    leads = scores[:, list(model.classes_).index("account")] - scores.mean(1)
    assert not found.additive
    assert dict(found.contributions)["password"] == pytest.approx(-np.diff(leads)[0], abs=1e-6)
    with pytest.raises(InputError, match="no weight for each term"):
        model.top_terms()


def test_unknown_words_add_a_float_zero():
    model = TextClassifier().fit(["good day", "bad day"] * 3, [1, 0] * 3)
    assert repr(model.explain("zz").words) == "[(0, 2, 0.0)]"
