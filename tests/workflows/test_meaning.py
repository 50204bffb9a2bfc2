"""A text's class is the checksum of its first word, which the encoder knows and words cannot learn.

Two texts in three also hold a word that gives the class away.
"""

import importlib
import json
import sys
import zlib
from dataclasses import replace

import numpy as np
import pytest

import tclf
from synthetic import write_csv
from tclf.base.labels import Labels
from tclf.learning import heads
from tclf.learning.smoothing import neighbour_weights, smoothed
from tclf.model.calibrating import calibration_error
from tclf.runtime.judging import Decision
from tclf.runtime.meaning import certainty
from tclf.workflows import distilling

CLASSES = ["billing", "returns", "shipping"]
CLUES = ["invoice", "refund", "parcel"]
SOURCE = """
import zlib
import numpy as np

class Checksums:
    def facets(self, texts):
        sums = [zlib.crc32(text.partition(" ")[0].encode()) for text in texts]
        noise = [np.random.default_rng(number).normal(0, 0.1, 3) for number in sums]
        return (np.eye(3)[np.remainder(sums, 3)] + noise)[:, None]

encoder = Checksums()
"""
PLUGIN = f"""
{SOURCE}
import tclf

class Portable(Checksums, tclf.Encoder):
    def export(self, folder):
        (folder / "__init__.py").write_text({SOURCE!r})
        return ["some-runtime>=2"]

def checksums(texts):
    return encoder.facets(texts)[:, 0]

def noise(texts):
    return [np.random.default_rng(zlib.crc32(text.encode())).normal(size=8) for text in texts]

@tclf.hookimpl
def tclf_encoders():
    return dict(checksums=checksums, portable=Portable(), noise=noise)
"""


def world(size, seed, topics=10**6):
    """Texts and labels. With few `topics`, first words recur."""
    random, texts, labels = np.random.default_rng(seed), [], []
    for topic in random.integers(topics, size=size):
        word = "".join(np.random.default_rng(topic).choice(list("abcdefghij"), 7))
        number = zlib.crc32(word.encode()) % 3
        filler = random.choice([f"w{n}" for n in range(30)], 4).tolist()
        clue = [CLUES[number]] if random.random() < 2 / 3 else []
        texts.append(" ".join([word, *filler, *clue]))
        labels.append(CLASSES[number])
    return texts, labels


TEXTS, LABELS = world(150, seed=0)
NEW, TRUTH = world(300, seed=1)


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):
    path = tmp_path_factory.mktemp("plugin") / "meaning.py"
    path.write_text(PLUGIN)
    return path


@pytest.fixture(scope="module")
def blend(plugin):
    settings = {"encoder": "portable", "store_examples": True, "plugins": [plugin], "jobs": 1}
    return tclf.TextClassifier(**settings).fit(TEXTS, LABELS)


def test_meaning_answers_what_words_cannot(blend):
    words = replace(blend.model_, meaning=None).predict(NEW).decode()
    assert np.mean(np.array(words) == TRUTH) < 0.85  # At best 2/3 + 1/9.
    assert blend.score(NEW, TRUTH) > 0.97
    assert blend.model_.about.estimate.metrics["accuracy"] > 0.95
    chances = blend.predict_proba(NEW)
    assert calibration_error(chances.max(1), blend.predict(NEW) == TRUTH) < 0.06


def test_only_unsure_texts_are_encoded_and_each_scores_as_it_would_alone(blend, monkeypatch):
    encoder, seen = blend.model_.meaning.encoder, []
    together = blend.model_.scores(NEW)
    facets = encoder.facets
    monkeypatch.setattr(encoder, "facets", lambda texts: seen.extend(texts) or facets(texts))
    alone = np.vstack([blend.model_.scores([text]) for text in NEW])
    assert np.array_equal(alone, together)
    unclued = {text for text in NEW if text.split()[-1] not in CLUES}
    assert len(unclued - set(seen)) < 10 and len(seen) < 0.6 * len(NEW)


def test_a_text_of_unknown_words_gets_the_encoders_answer_but_an_empty_one_none(blend):
    known, empty = blend.model_.records(["zzzzzz", ""], min_probability=0.5)
    assert known["label"] == CLASSES[zlib.crc32(b"zzzzzz") % 3] and empty["label"] is None


def test_an_explanation_adds_up_and_shows_near_examples(blend):
    found = [blend.explain(text) for text in NEW[:20]]
    assert {one.meaning is None for one in found} == {True, False}
    for one, truth in zip(found, TRUTH, strict=False):
        rest = one.score - one.intercept - (one.meaning or 0)
        assert sum(share for _, share in one.contributions) == pytest.approx(rest, abs=1e-4)
        assert sum(share for *_, share in one.words) == pytest.approx(rest, abs=1e-4)
        assert [example.label for example in one.examples] == [truth] * 3
        assert {example.text for example in one.examples} < set(TEXTS)


def test_it_is_saved_and_exported_whole(blend, plugin, tmp_path, monkeypatch):
    blend.save(tmp_path / "model.tclf")
    loaded = tclf.load(tmp_path / "model.tclf", [plugin])
    assert np.array_equal(loaded.predict_proba(NEW), blend.predict_proba(NEW))
    loaded.export(tmp_path / "package", "by_meaning")
    assert "some-runtime>=2" in (tmp_path / "package" / "pyproject.toml").read_text()
    monkeypatch.syspath_prepend(tmp_path / "package")
    package = importlib.import_module("by_meaning")
    assert package.predict(NEW) == blend.model_.records(NEW)
    assert package.explain(NEW[0]) == blend.explain(NEW[0]).record()
    for name in [name for name in sys.modules if name.startswith("by_meaning")]:
        del sys.modules[name]


def test_the_commands_keep_no_text_unasked_and_notice_another_encoder(cli, tmp_path):
    data, plugin = write_csv(tmp_path / "data.csv", text=TEXTS, label=LABELS), tmp_path / "own.py"
    model = tmp_path / "model.tclf"
    plugin.write_text(PLUGIN)
    trained = cli("train", data, "--encoder", "checksums", "--plugin", plugin, "-o", model)
    assert "checksums, whole text" in trained.out, trained.err
    explained = cli("explain", model, "zzzzzz", "--plugin", plugin, "--format", "json")
    assert json.loads(explained.out)["encoder"]["examples"] == []
    assert "(meaning, by checksums)" in cli("explain", model, "zzzzzz", "--plugin", plugin).out
    refused = cli("export", model, "--plugin", plugin, "-o", tmp_path / "out", "--name", "own")
    assert "checksums cannot be exported" in refused.err and not (tmp_path / "out").exists()
    plugin.write_text(PLUGIN.replace("np.eye(3)", "np.roll(np.eye(3), 1, 0)"))
    changed = cli("predict", model, "-", "--plugin", plugin, stdin=b"zzzzzz\n")
    assert changed.code == 2 and "now gives other vectors" in changed.err


def test_a_useless_encoder_neither_helps_the_estimate_nor_harms_the_model(plugin):
    model = tclf.TextClassifier(encoder="noise", plugins=[plugin]).fit(TEXTS, LABELS)
    assert model.model_.about.estimate.metrics["accuracy"] < 0.87
    clued = [row for row, text in enumerate(NEW) if text.split()[-1] in CLUES]
    assert (model.predict(NEW) == TRUTH)[clued].mean() > 0.98


def test_multi_label(plugin):
    def tags(texts, labels):
        pairs = zip(texts, labels, strict=True)
        return [[label, "urgent"] if " w1 " in f"{text} " else [label] for text, label in pairs]

    model = tclf.TextClassifier(encoder="checksums", plugins=[plugin])
    assert model.fit(TEXTS, tags(TEXTS, LABELS)).score(NEW, tags(NEW, TRUTH)) > 0.92


def test_a_student_learns_the_pools_words_and_is_tested_on_unseen_labels(plugin, monkeypatch):
    (texts, labels), (new, truth) = world(460, 2, topics=100), world(200, 3, topics=100)
    seen, teach = [], distilling.Distilling._taught

    def taught(self, texts, rows, splitter):
        seen.append(set(rows.tolist()))
        return teach(self, texts, rows, splitter)

    monkeypatch.setattr(distilling.Distilling, "_taught", taught)
    student = tclf.TextClassifier(encoder="checksums", distill=True, folds=2, plugins=[plugin])
    student.fit([*texts, texts[0]], labels[:60] + [None] * 401)
    about = student.model_.about
    assert student.model_.meaning is None and (about.texts, about.taught) == (60, 400)
    assert all(entry.name != "checksums" for entry in student.model_.entries)
    assert student.score(new, truth) > 0.95
    everyone, first, second = seen
    assert about.estimate.texts == 60 and first | second == everyone and not first & second


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--distill"], "needs a teacher"),
        (["--distill", "--encoder", "checksums"], "has none"),
        (["--store-examples"], "needs a model with an encoder"),
        (["--encoder", "checksums,noise"], "one encoder"),
        (["--encoder", "checksums", "--scheme", "tf-rf"], "--encoder chooses"),
        (["--encoder", "checksum"], "Unknown encoder"),
    ],
)
def test_what_cannot_be_meant_is_refused(cli, plugin, tmp_path, options, message):
    result = cli("train", "sample", "--plugin", plugin, "-o", tmp_path / "model.tclf", *options)
    assert result.code == 2 and message in result.err


def test_encoders_are_ranked_beside_schemes_and_resumed(cli, plugin, tmp_path, monkeypatch):
    monkeypatch.setattr(tclf.Comparison, "save", lambda *arguments, **options: None)
    data = write_csv(tmp_path / "data.csv", text=TEXTS, label=LABELS)
    arguments = "compare", data, "--plugin", plugin, "--schemes", "tfidf", "--format", "json"
    arguments += "--encoders", "checksums,noise", "--classifiers", "linear-svm,multinomial-nb"
    first, again = (cli(*arguments, "--out", tmp_path / "run") for _ in range(2))
    rows = {(row["scheme"], row["classifier"]): row for row in json.loads(first.out)["results"]}
    assert rows["checksums", "linear-svm"]["metrics"]["accuracy"] == 1
    assert rows["checksums", "linear-svm"]["p_baseline"] < 0.01
    assert rows["noise", "linear-svm"]["metrics"]["accuracy"] < 0.5
    assert rows["noise", "multinomial-nb"]["status"] == "skipped"
    assert "Reusing 20 of 30" in again.err


def test_a_function_of_one_number_is_an_encoder_and_can_be_tuned():
    texts = [f"{'x' * size} w{size}" for size in [*range(10, 40), *range(60, 90)]]
    labels = ["short"] * 30 + ["long"] * 30
    encoders = {"lengths": lambda texts: np.array([[len(text)] for text in texts])}
    found = tclf.compare(texts, labels, schemes="tf", encoders=encoders, tune=True)
    [row] = [row for row in found.rows if row.scheme == "lengths"]
    assert row.metrics["accuracy"] == 1 and row.tuned


def test_small_data_hears_of_encoders(cli, tmp_path):
    data = write_csv(tmp_path / "data.csv", text=TEXTS[:30], label=LABELS[:30])
    assert "--encoder minilm" in cli("train", data, "--auto", "-o", tmp_path / "model.tclf").err


@pytest.mark.parametrize("most_exact", [1000, 10], ids=["exact", "drawn anchors"])
def test_a_head_is_scikit_learns_kernel_ridge(most_exact, monkeypatch):
    from sklearn.kernel_ridge import KernelRidge

    monkeypatch.setattr(heads, "MOST_EXACT", most_exact)
    random = np.random.default_rng(0)
    vectors, new = random.normal(3, 2, (2, 80, 1, 12)).astype(np.float32)
    labels = replace(Labels.of(random.choice(3, 80, p=[0.6, 0.3, 0.1])), weights=random.random(80))
    marks, shares = labels.indicator.toarray(), labels.sizes / 80
    peer = KernelRidge(alpha=0.2, kernel="rbf", gamma=0.75 / vectors[:, 0].var(0).sum())
    peer.fit(vectors[:, 0], (marks - shares) / np.sqrt(shares), labels.weights)
    scores = heads.fit_head(vectors, labels, 0)(new)
    assert scores == pytest.approx(peer.predict(new[:, 0]), abs=0.03)


def test_near_neighbours_outvote_a_text_and_far_ones_do_not():
    vectors = np.array([0, 0, 0, 0, 100, -100], np.float32)[:, None, None]
    values = np.eye(2)[[0, 0, 0, 1, 1, 0]]
    result = smoothed(values, neighbour_weights(vectors))
    # Each has three neighbours of weight 0.6: the fourth settles at 8/17 of its own class.
    assert result[3] == pytest.approx([9 / 17, 8 / 17], abs=0.02)
    assert result[4:] == pytest.approx(values[4:], abs=0.001)


def test_certainty_is_the_distance_to_another_answer():
    scores = np.array([[3.0, 1.0, -4.0], [-2.0, -3.0, -1.0]])
    assert certainty(scores, Decision()).tolist() == [2, 1]
    assert certainty(scores, Decision(np.full(3, 0.5), at_least_one=False)).tolist() == [0.5, 1.5]
    assert certainty(scores, Decision(np.full(3, 0.5))).tolist() == [0.5, 0]
