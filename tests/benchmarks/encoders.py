"""The tables of docs/encoders.md. They need the plugin tclf-encoders.

PEER_PYTHON names a Python that has sentence-transformers, if this one does not.
"""

import json
import os
import sys
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import numpy as np
from corpora import at_hand
from measuring import PEERS, TCLF, best_seconds, process

import tclf

CORPORA = ["banking77", "trec6", "r8", "ohsumed"]
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WORDS, BLEND = {"auto": True}, {"encoder": "minilm"}
DISTILLED = BLEND | {"distill": True}
SETFIT_SECONDS = {"trec6": 160, "banking77": 360}
"""Of `peers.py setfit` on the same draws and the documented machine."""
PEER_RATE = """
import json, sys, time
sys.path.insert(0, sys.argv[1])
import peers
predict, texts = peers.fit_encoder(*peers.read(sys.argv[2])), peers.read(sys.argv[3])[0]
began = time.perf_counter()
predict(texts)
print(json.dumps(len(texts) / (time.perf_counter() - began)))
"""


def few(data, name, scratch, seed=0):
    """A few labelled texts, and the rest of the training split without labels."""
    path = scratch / f"{name}-{seed}.jsonl"
    draw = Path(__file__).with_name("draw.py")
    process(sys.executable, draw, data / name / "train.jsonl.gz", path, "--seed", seed, "--pool")
    return path


def trained(source, settings):
    return tclf.TextClassifier(**settings).fit(tclf.read(source))


def percent_right(model, data, name):
    test = tclf.read(data / name / "test.jsonl.gz")
    return 100 * np.mean(np.array(model.predict(test.texts).decode()) == test.labels.decode())


def few_labels(data, scratch):
    rows = []
    for title, settings in {"words": WORDS, "blend": BLEND, "distilled": DISTILLED}.items():
        first, mean = {"model": f"{title}, seed 0"}, {"model": f"{title}, mean of 3"}
        for name in at_hand(data, CORPORA):
            models = (trained(few(data, name, scratch, seed), settings) for seed in range(3))
            scores = [percent_right(model.model_, data, name) for model in models]
            first[name], mean[name] = scores[0], fmean(scores)
        rows += [first, mean]
    return rows


def all_labels(data):
    return [_against_words(data, name, BLEND) for name in at_hand(data, [*CORPORA, "th_wisesight"])]


def other_languages(data):
    names = at_hand(data, ["cls_fr_books", "tweets_fr_3class"])
    return [_against_words(data, name, {"encoder": MULTILINGUAL}) for name in names]


def _against_words(data, name, settings):
    model = trained(data / name / "train.jsonl.gz", settings).model_
    words = replace(model, meaning=None)
    row = {"corpus": name, "words": percent_right(words, data, name)}
    row["blend"] = percent_right(model, data, name)
    if model.meaning:
        always = replace(model, meaning=replace(model.meaning, cut=np.inf))
        judged = words.judge(tclf.read(data / name / "test.jsonl.gz").texts)
        row["encoding every text"] = percent_right(always, data, name)
        row["% encoded"] = 100 * model.meaning.unsure(judged).mean()
    return row


def prediction(data, scratch):
    """Prediction never reads the cache. The peer's rate does not depend on its training set."""
    rows = []
    for name in at_hand(data, ["banking77", "r8"]):
        test, drawn = data / name / "test.jsonl.gz", few(data, name, scratch)
        texts = list(tclf.read(test).texts)
        peer = _peer_rate(drawn, test, scratch)
        models = {
            "all labels": (data / name / "train.jsonl.gz", BLEND),
            "few labels": (drawn, BLEND),
            "distilled": (drawn, DISTILLED | {"holdout": 0.5}),
        }
        for title, (source, settings) in models.items():
            model = trained(source, settings)
            rate = len(texts) / best_seconds(model.predict, texts, runs=4)
            row = {"corpus": name, "model": title, "texts/s": rate, "peer": peer}
            rows.append(row | {"ratio": rate / peer})
    return rows


def _peer_rate(drawn, test, scratch):
    labelled = scratch / "labelled.jsonl"
    lines = drawn.read_text("utf-8").splitlines(keepends=True)
    labelled.write_text("".join(line for line in lines if json.loads(line)["label"] is not None))
    python = os.environ.get("PEER_PYTHON", sys.executable)
    return json.loads(process(python, "-c", PEER_RATE, PEERS[1].parent, labelled, test).output)


def training(data, scratch):
    """The whole command, with nothing in the cache."""
    rows, uncached = [], os.environ | {"TCLF_CACHE": "off"}
    for name in at_hand(data, list(SETFIT_SECONDS)):
        command = *TCLF, "train", few(data, name, scratch), "--encoder", "minilm"
        seconds = process(*command, "-o", scratch / "model.tclf", env=uncached).seconds
        row = {"corpus": name, "seconds": seconds, "setfit": SETFIT_SECONDS[name]}
        rows.append(row | {"ratio": SETFIT_SECONDS[name] / seconds})
    return rows
