"""What a model records, and what it says when it knows no word."""

import json
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest

import tclf
from model.tickets import LABELS, NEW, TAGS, TEXTS
from tclf.model.seen import SeenTexts

VERSION_1 = Path(__file__).parent / "version1"


@pytest.mark.parametrize("size", [200, 60_000])
def test_training_texts_are_recognised_in_bulk_from_a_small_record(size):
    old, new = ([f"{kind} text {n}" for n in range(size)] for kind in ("old", "new"))
    seen = SeenTexts.of(old)
    assert seen.bits.nbytes <= min(size, 1 << 14)
    assert seen.share(old[:100]) == 1
    assert seen.share(old[::2] + new[::2]) == pytest.approx(0.5, abs=0.08)
    assert seen.share(new) == seen.share([]) == 0
    assert seen.share(old[:1]) == 0


def test_the_fingerprint_follows_texts_and_labels():
    def fingerprint(texts, labels):
        return tclf.TextClassifier().fit(texts, labels).model_.about.fingerprint

    same = {fingerprint(TEXTS, LABELS), fingerprint(np.array(TEXTS, object), np.array(LABELS))}
    moved = [TEXTS[0] + TEXTS[1][0], TEXTS[1][1:], *TEXTS[2:]]
    other = {fingerprint(moved, LABELS), fingerprint(TEXTS, [*LABELS[:-1], "new"])}
    assert (len(same), len(same | other)) == (1, 3)


def test_info_shows_what_a_model_is(cli, tmp_path):
    cli("train", "sample", "--ngrams", "1-2", "-o", tmp_path / "m")
    facts = json.loads(cli("info", tmp_path / "m", "--format", "json").out)
    assert cli("--version").out == f"tclf {facts['version']}\n"
    assert facts["version"] == version("tclf-text")
    assert (facts["texts"], len(facts["classes"]), facts["settings"]) == (600, 6, {"ngrams": "1-2"})
    assert facts["bytes"] == (tmp_path / "m").stat().st_size
    assert facts["fingerprint"] in cli("info", tmp_path / "m").out
    old = cli("info", VERSION_1 / "blend.tclf").out
    assert "tclf 0.1.0" in old
    assert "accuracy 80.0%" in old


@pytest.mark.parametrize("settings", [{}, {"auto": True}, {"classifier": "knn"}], ids=str)
def test_a_text_with_no_known_word_gets_even_chances(settings):
    texts, unknown = [*TEXTS, *NEW], ["", "zzzz qqqq", "退款", "passwordpassword"]
    model = tclf.TextClassifier(**settings).fit(texts, ["rare"] * 12 + ["usual"] * 338)
    chances = model.predict_proba(unknown)
    assert chances == pytest.approx(0.5, abs=1e-5)
    assert list(model.classes_[chances.argmax(1)]) == list(model.predict(unknown))
    answers = model.model_.records([*unknown, NEW[0]], min_probability=0.1)
    assert [answer["label"] for answer in answers] == [None] * 4 + ["usual"]


def test_no_label_of_several_is_likely_without_a_known_word():
    model = tclf.TextClassifier().fit(TEXTS, [[*tags, "always"] for tags in TAGS])
    assert model.predict_proba(["zzzz"]).max() <= 1 / len(model.classes_)
    assert model.model_.records(["zzzz"], min_probability=0.01) == [
        {"label": [], "probability": []}
    ]


@pytest.mark.parametrize("scheme", ["tfidf", "bm25", "version 1"])
def test_small_inputs_never_wait_for_the_compiler(scheme, tmp_path):
    path = VERSION_1 / "blend.tclf"
    if scheme != "version 1":
        tclf.TextClassifier(scheme=scheme).fit(TEXTS, LABELS).save(path := tmp_path / "m")
    code = (
        "import sys, tclf.cli\n"
        "for command in ['predict', sys.argv[1]], ['explain', sys.argv[1], 'my password']:\n"
        "    tclf.cli.app(command, standalone_mode=False)\n"
        "print(*sys.modules)"
    )
    command = [sys.executable, "-c", code, path]
    loaded = set(subprocess.check_output(command, input="my password\n", text=True).split())
    assert not {"numba", "llvmlite", "sklearn"} & loaded
    assert ("tclf_plugins.lan2009" in loaded) == (scheme == "version 1")
