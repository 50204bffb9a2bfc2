"""Whole runs of `tclf compare` beside the peer script on the same grid."""

import json
import os

import numpy as np
from corpora import at_hand
from measuring import PEERS, TCLF, best_process, process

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


def compare(data, name, *options):
    """With the peer's tokens, so that both solve the same problems."""
    path, common = data / f"{name}.jsonl.gz", ["--tokenizer", "sklearn", "--format", "json"]
    return best_process(*TCLF, "compare", path, "--schemes", SCHEMES, *common, *options)


def beside_peer(data, job, name, target):
    ours = compare(data, name, *GRIDS[name])
    peer = best_process(*PEERS, job, data / f"{name}.jsonl.gz", *GRIDS[name])
    scores = [row["metrics"]["macro-f1"] for row in json.loads(ours.output)["results"]]
    return {
        "case": f"{name}, {job}",
        "tclf s": ours.seconds,
        "peer s": peer.seconds,
        "ratio": peer.seconds / ours.seconds,
        "target": target,
        "tclf MB": round(ours.peak_mb),
        "peer MB": round(peer.peak_mb),
        "tclf mean F1": 100 * np.mean(scores),
        "peer mean F1": 100 * json.loads(peer.output)["mean_macro_f1"],
    }


def run(data):
    rows = [beside_peer(data, "grid-tuned", name, 3) for name in at_hand(data, GRIDS)]
    mean = np.exp(np.mean(np.log([row["ratio"] for row in rows])))
    rows.append({"case": "geometric mean", "ratio": mean, "target": 5})
    return [*rows, beside_peer(data, "grid-usual", "mr/all", 40)]


def tuning(data):
    rows = []
    for name, classifier in [
        ("mr/all", "linear-svm"),
        ("mr/all", "multinomial-nb"),
        ("r8/train", "linear-svm"),
        ("r8/train", "logistic"),
        ("banking77/train", "linear-svm"),
        ("20ng/train", "linear-svm"),
    ]:
        plain, tuned = (
            compare(data, name, "--classifiers", classifier, *more).seconds
            for more in ([], ["--tune"])
        )
        case = f"{name}, {classifier}"
        rows.append(
            {
                "case": case,
                "untuned s": plain,
                "tuned s": tuned,
                "ratio": tuned / plain,
                "at most": 8,
            }
        )
    return rows


def start_up(data, scratch):
    cold = process(*TCLF, "compare", env=os.environ | {"NUMBA_CACHE_DIR": str(scratch / "cache")})
    sample = best_process(*TCLF, "compare")
    times = {
        "tclf --help": (best_process(*TCLF, "--help").seconds, 0.3),
        "the sample, all schemes": (sample.seconds, 3),
        "compiling, on the first run": (cold.seconds - sample.seconds, 15),
        "mr, all schemes": (best_process(*TCLF, "compare", data / "mr/all.jsonl.gz").seconds, 10),
    }
    return [
        {"case": case, "seconds": took, "at most": most} for case, (took, most) in times.items()
    ]
