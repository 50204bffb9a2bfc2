"""Trained models beside fastText and scikit-learn, on the standard splits."""

import json

import numpy as np
import peers
from corpora import at_hand
from measuring import PEERS, TCLF, best_seconds, process

import tclf

TARGETS = {
    "20ng": 88.0,
    "ohsumed": 72.5,
    "r8": 97.9,
    "r52": 95.5,
    "banking77": 92.0,
    "trec6": 91.5,
    "imdb": 92.0,
    "cls_fr_books": 89.5,
    "th_wisesight": 73.0,
}


def splits(data, name):
    return [data / name / f"{part}.jsonl.gz" for part in ("train", "test")]


def evaluate(model, test):
    return json.loads(process(*TCLF, "evaluate", model, test, "--format", "json").output)


def run(data, scratch):
    """From a list of strings to labels, on both sides."""
    rows = []
    for name in at_hand(data, ["imdb", "banking77"]):
        train, test = splits(data, name)
        learned, texts = peers.read(str(train)), peers.read(str(test))[0]
        theirs = len(texts) / best_seconds(peers.fit_fasttext(*learned), texts)
        for settings, target in ({"ngrams": "1-2"}, 5), ({"auto": True}, 1):
            tclf.TextClassifier(**settings).fit(*learned).save(scratch / "model")
            model = tclf.load(scratch / "model")
            ours = len(texts) / best_seconds(model.predict, texts)
            alone = [best_seconds(model.predict, [text], runs=1) for text in texts[:500]]
            rows.append(
                {
                    "case": f"{name}, {'--auto' if 'auto' in settings else 'word 1-2-grams'}",
                    "tclf texts/s": ours,
                    "fastText texts/s": theirs,
                    "ratio": ours / theirs,
                    "target": target,
                    "one text, ms": 1000 * np.median(alone),
                    "calibration error": evaluate(scratch / "model", test)["calibration_error"],
                }
            )
    return rows


def accuracy(data, scratch):
    """Ours is the time of the whole `train` command; fastText's is that of its fit alone."""
    rows, model = [], scratch / "model"
    process(*TCLF, "train", "--auto", "-o", model)
    for name, target in TARGETS.items():
        train, test = splits(data, name)
        fasttext, sklearn = (
            json.loads(process(*PEERS, job, train, test).output) for job in ("fasttext", "sklearn")
        )
        trained = process(*TCLF, "train", train, "--auto", "-o", model)
        rows.append(
            {
                "corpus": name,
                "fastText": 100 * fasttext["accuracy"],
                "scikit-learn": 100 * sklearn["accuracy"],
                "--auto": 100 * evaluate(model, test)["metrics"]["accuracy"],
                "target": target,
                "its estimate": 100 * tclf.load(model).model_.about.estimate.metrics["accuracy"],
                "tclf s": trained.seconds,
                "fastText s": fasttext["fit_s"],
                "tclf MB": round(trained.peak_mb),
                "model MB": round(model.stat().st_size / 2**20),
            }
        )
    rows.append({"corpus": "sum"} | {k: sum(r[k] for r in rows) for k in ("tclf s", "fastText s")})
    train, test = splits(data, "reuters_modapte")
    trained = process(*TCLF, "train", train, "--auto", "-o", model)
    micro = 100 * evaluate(model, test)["metrics"]["micro-f1"]
    last = {"--auto": micro, "target": 87.0, "tclf s": trained.seconds}
    return [*rows, {"corpus": "reuters_modapte, micro-F1"} | last]
