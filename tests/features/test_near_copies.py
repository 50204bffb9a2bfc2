import numpy as np
import pytest

import tclf
from copies import SIGNATURE, VARIANTS, copied
from tclf.corpus.texts import Texts
from tclf.features.near_copies import near_copies
from tclf.features.preparation import Terms
from tclf.workflows.experiment import Experiment
from tclf.workflows.splitting import splitter_for


def groups(texts):
    corpus = tclf.Corpus.of(texts, ["any"] * len(texts))
    return near_copies(corpus.texts, corpus.text_ids)


def sentences(count, letters="abcdefghij", gap=" ", stop=".", words=10):
    """Unrelated texts, whose words follow Zipf's law."""
    random = np.random.default_rng(0)
    vocabulary = ["".join(random.choice(list(letters), 4)) for _ in range(2000)]
    ranks = (len(vocabulary) ** random.random((count, words))).astype(int) - 1
    return [gap.join(vocabulary[rank] for rank in row) + stop for row in ranks]


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("times", [1, 4, 20])
def test_copies_are_together_and_nothing_else_is(variant, times):
    found = groups(copied(sentences(100), VARIANTS[variant], times))
    assert found.tolist() == np.repeat(np.arange(100) * times, times).tolist()


@pytest.mark.parametrize(
    "script",
    [
        {"letters": "абвгдежзик"},
        {"letters": "ابتثجحخدذر", "stop": "؟"},
        {"letters": "我的卡丢了请帮忙退款订单没有收到货", "gap": "", "stop": "。", "words": 6},
        {"letters": "กขคงจฉชซญดตถทนบปผพมย", "gap": "", "stop": "\n", "words": 6},
    ],
)
def test_any_script(script):
    found = groups(copied(sentences(100, **script), VARIANTS["all at once"]))
    assert found.tolist() == np.repeat(np.arange(100) * 4, 4).tolist()


@pytest.mark.parametrize("count", [5, 30, 500])
@pytest.mark.parametrize("signature", [SIGNATURE, SIGNATURE.replace(".", "").replace(",", "")])
def test_a_long_signature_joins_nothing(count, signature):
    texts = [f"{text} {signature}" for text in sentences(count, stop="", words=5)]
    assert len(set(groups(texts))) == count


def test_small_steps_do_not_chain_into_a_lump():
    words = " ".join(sentences(200, stop="")).split()
    texts = [" ".join(words[start : start + 12]) for start in range(1900)]
    assert np.bincount(groups(texts)).max() <= 95


def test_a_form_that_fills_the_corpus_can_still_be_split():
    texts = [f"{form} {n}" for form in ("refund my money", "cannot log in") for n in range(30)]
    assert len(set(groups(texts))) == 60


def test_exact_copies_are_together_however_many_and_however_short():
    assert groups(["", "?", "Hi"] * 20 + [" hi", "7"]).tolist() == [0, 1, 2] * 20 + [2, 61]
    assert groups(["one"]).tolist() == [0]
    assert groups(["", "!", "?"]).tolist() == [0, 1, 2]


def test_copies_across_many_groups_neither_leak_nor_make_one_lump():
    texts = copied(sentences(200), VARIANTS["greetings"], 2)
    customers = np.random.default_rng(0).integers(20, size=400)
    corpus = tclf.Corpus.of(texts, ["a", "a", "b", "b"] * 100)
    corpus.columns["groups"] = list(map(str, customers))
    outer = splitter_for(corpus, Experiment(group_column="groups")).in_folds(5)
    assert sorted(outer.trials.rows) == list(range(400))
    for train, test, _ in [*outer.splits, *outer.within(outer.splits[0].train).splits]:
        assert len(train) > len(test) / 2
        assert not set(train // 2) & set(test // 2)
        assert not set(customers[train]) & set(customers[test])


def test_near_copies_in_the_test_data_are_remarked_on():
    texts, labels = sentences(60), ["a", "b"] * 30
    tested = [*copied(texts[:3], VARIANTS["ticket numbers"], 1), texts[3], *texts[40:]]
    comparison = tclf.compare(texts[:40], labels[:40], test=(tested, labels[:24]), schemes="tf")
    assert "Test texts that are near-copies of a training text: 3." in comparison.corpora[0].notes


@pytest.mark.parametrize("variant", ["ticket numbers", "all at once"])
def test_copies_do_not_inflate_the_estimate(variant):
    def estimate(texts, labels, **settings):
        best = tclf.compare(texts, labels, schemes="tfidf", **settings).best
        return best.score("accuracy")

    # Labels are at random, so anything above one in four is remembered, and not learned.
    labels = np.repeat(np.random.default_rng(0).integers(4, size=200), 4)
    texts = copied(sentences(200), VARIANTS[variant])
    assert estimate(texts, labels) < 0.35
    assert estimate(texts, labels, group_duplicates=False) > 0.7


def test_a_template_is_left_out_of_the_terms_and_a_common_word_is_not():
    def terms(texts):
        preparation = Terms(tclf.create("tokenizers", "word"), drop_template=True)
        return set(preparation.prepare(Texts.of(texts), 1).vocabulary.terms())

    forms = terms(copied(sentences(30), VARIANTS["forms"], 1))
    assert "high" in forms and not {"priority", "automatic"} & forms
    assert "the" in terms([f"the {text}" for text in sentences(30)])


def test_a_few_answers_to_one_question_are_not_copies():
    questions, answers = sentences(40, words=20), sentences(240, "klmnopqrst", words=19)
    texts = [f"{questions[at % 40]}\n{answer}" for at, answer in enumerate(answers)]
    assert len(set(groups(texts))) == 240
