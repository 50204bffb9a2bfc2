"""Whole runs of `tclf compare` beside the peer script on the same grid."""

import json
from statistics import geometric_mean

import numpy as np
from corpora import at_hand
from measuring import PEERS, TCLF, best_process

SCHEMES = (
    "tf,tfidf,delta-tfidf,tf-idf-icf,tf-rf,tf-igm,sqrt-tf-igm,tf-igm-imp,sqrt-tf-igm-imp,tf-idfc-rf"
)
SIZES = (
    *("--features", "500,1000,2000,4000,6000,8000,10000,12000,14000"),
    *("--classifiers", "linear-svm,multinomial-nb"),
)
WHOLE = "--features", "all", "--classifiers", "linear-svm"
GRIDS = {
    "mr/all": SIZES,
    "polarity/all": SIZES,
    "r8/train": WHOLE,
    "banking77/train": WHOLE,
    "20ng/train": WHOLE,
}


def beside_peer(data, job, name):
    """With the peer's tokens, so that both solve the same problems."""
    path, common = data / f"{name}.jsonl.gz", ["--tokenizer", "sklearn", "--format", "json"]
    ours = best_process(*TCLF, "compare", path, "--schemes", SCHEMES, *common, *GRIDS[name])
    peer = best_process(*PEERS, job, path, *GRIDS[name], budget=5)
    scores = [row["metrics"]["macro-f1"] for row in json.loads(ours.output)["results"]]
    return {
        "case": name,
        "tclf s": ours.seconds,
        "peer s": peer.seconds,
        "ratio": peer.seconds / ours.seconds,
        "tclf MB": round(ours.peak_mb),
        "peer MB": round(peer.peak_mb),
        "tclf mean F1": 100 * np.mean(scores),
        "peer mean F1": 100 * json.loads(peer.output)["mean_macro_f1"],
    }


def run(data):
    rows = [beside_peer(data, "grid-tuned", name) for name in at_hand(data, GRIDS)]
    return [*rows, {"case": "geometric mean", "ratio": geometric_mean(r["ratio"] for r in rows)}]


def usual(data):
    return [beside_peer(data, "grid-usual", name) for name in at_hand(data, ["mr/all"])]
