"""Trained models beside fastText and scikit-learn, on the standard splits."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import peers
from corpora import at_hand
from measuring import PEERS, TCLF, best_seconds, process

import tclf
from tclf.kernels.lanes import products

NINE_CORPORA = (
    *("20ng", "ohsumed", "r8", "r52", "banking77"),
    *("trec6", "imdb", "cls_fr_books", "th_wisesight"),
)


def splits(data, name):
    return [data / name / f"{part}.jsonl.gz" for part in ("train", "test")]


def evaluate(model, test):
    return json.loads(process(*TCLF, "evaluate", model, test, "--format", "json").output)


@cache
def peer(job, data, name):
    """Run once, however many parts want it."""
    return json.loads(process(*PEERS, job, *splits(data, name)).output)


def kernels_compiled():
    """A run that changes this spent time on compiling, as only a first run does."""
    return {path.stat().st_mtime for path in Path(products.stats.cache_path).glob("*.nbc")}


@cache
def trained(data, name, *options):
    """The model's path, and the run that made it. `data` is the benchmarks' own folder."""
    model = data / f"{name}{''.join(options)}.tclf"
    command = *TCLF, "train", splits(data, name)[0], *options, "-o", model
    compiled, run = kernels_compiled(), process(*command)
    return model, run if compiled == kernels_compiled() else process(*command)


def run(data):
    """From a list of strings to labels, on both sides."""
    rows = []
    for name in at_hand(data, ["imdb", "banking77"]):
        test = splits(data, name)[1]
        texts, theirs = peers.read(str(test))[0], peer("fasttext", data, name)["texts_per_s"]
        for options in ["--ngrams", "1-2"], ["--auto"]:
            path = trained(data, name, *options)[0]
            model = tclf.load(path)
            model.model_.warm()  # As in a process that has been predicting for a while.
            ours = len(texts) / best_seconds(model.predict, texts)
            alone = [best_seconds(model.predict, [text], runs=1) for text in texts[:300]]
            rows.append(
                {
                    "case": f"{name}, {' '.join(options)}",
                    "tclf texts/s": ours,
                    "fastText texts/s": theirs,
                    "ratio": ours / theirs,
                    "one text, ms": 1000 * np.median(alone),
                    "calibration error": evaluate(path, test)["calibration_error"],
                }
            )
    return rows


def auto(data, scratch):
    """Ours is the time of the whole `train` command; fastText's is that of its fit alone."""
    process(*TCLF, "train", "sample", "--auto", "-o", scratch / "model")
    rows = []
    for name in at_hand(data, NINE_CORPORA):
        (model, run), fasttext = trained(data, name, "--auto"), peer("fasttext", data, name)
        rows.append(
            {
                "corpus": name,
                "fastText": 100 * fasttext["accuracy"],
                "--auto": 100 * evaluate(model, splits(data, name)[1])["metrics"]["accuracy"],
                "its estimate": 100 * tclf.load(model).model_.about.estimate.metrics["accuracy"],
                "tclf s": run.seconds,
                "fastText s": fasttext["fit_s"],
                "tclf MB": round(run.peak_mb),
                "model MB": model.stat().st_size / 2**20,
            }
        )
    ours, theirs = (sum(row[key] for row in rows) for key in ("tclf s", "fastText s"))
    return [*rows, {"corpus": "sum", "tclf s": ours, "fastText s": theirs, "ratio": theirs / ours}]


def other_accuracies(data):
    """scikit-learn on the nine corpora, and `--auto` on one that is multi-label."""
    rows = [
        {"case": f"{name}, scikit-learn", "score": 100 * peer("sklearn", data, name)["accuracy"]}
        for name in at_hand(data, NINE_CORPORA)
    ]
    for name in at_hand(data, ["reuters_modapte"]):
        metrics = evaluate(trained(data, name, "--auto")[0], splits(data, name)[1])["metrics"]
        rows.append({"case": f"{name}, --auto, micro-F1", "score": 100 * metrics["micro-f1"]})
    return rows
