"""How small `--auto` models get, and how an exported one runs."""

import json
import sys
import venv

from corpora import at_hand
from measuring import PEERS, TCLF, best_seconds, process
from models import NINE_CORPORA, evaluate, splits

SIZES = {"exact": ["--max-size", 1000], "default": [], "2 MB": ["--max-size", 2]}
LABELS = """
import gzip, json, sys, time
sys.path.insert(0, sys.argv[2])
import router
texts = [json.loads(line)["text"] for line in gzip.open(sys.argv[1])]
began = time.perf_counter()
answers = router.predict(texts)
print(json.dumps({"answers": answers, "rate": len(texts) / (time.perf_counter() - began)}))
"""


def sizes(data, scratch):
    """Each default model is also exported, and must then give `tclf predict`'s very answers."""
    rows = []
    for name in at_hand(data, list(NINE_CORPORA)):
        (train, test), row = splits(data, name), {"corpus": name}
        for size, options in SIZES.items():
            process(*TCLF, "train", train, "--auto", *options, "-o", model := scratch / size)
            row[f"{size}, MB"] = model.stat().st_size / 1e6
            row[f"{size}, accuracy"] = 100 * evaluate(model, test)["metrics"]["accuracy"]
        process(*TCLF, "export", scratch / "default", "-o", scratch / "out", "--name", "router")
        theirs = json.loads(process(sys.executable, "-c", LABELS, test, scratch / "out").output)
        ours = process(*TCLF, "predict", scratch / "default", test, "--format", "json").output
        pairs = zip(theirs["answers"], json.loads(ours), strict=True)
        rows.append(row | {"exported answers that differ": sum(a != b for a, b in pairs)})
        print(rows[-1], file=sys.stderr)
    totals = {f"{size}, MB": sum(row[f"{size}, MB"] for row in rows) for size in SIZES}
    return [*rows, {"corpus": "sum"} | totals]


def quantised_fasttext(data):
    rows = []
    for name in at_hand(data, list(NINE_CORPORA)):
        found = json.loads(process(*PEERS, "fasttext-quantised", *splits(data, name)).output)
        rows.append({"corpus": name, "MB": found["mb"], "accuracy": 100 * found["accuracy"]})
    return rows


def export(data, scratch):
    """In a fresh environment, for which pip needs its index. 20ng gives the largest model."""
    rows = []
    for name in at_hand(data, ["banking77", "20ng"]):
        (train, test), home = splits(data, name), scratch / name
        process(*TCLF, "train", train, "--auto", "-o", scratch / "model")
        process(*TCLF, "export", scratch / "model", "-o", scratch / "out", "--name", "router")
        venv.create(home, symlinks=True, with_pip=True)
        python, empty = home / "bin" / "python", megabytes_in(home)
        process(python, "-m", "pip", "install", scratch / "out")
        first = "import router; router.predict(['My new card has not arrived yet'])"
        rows.append(
            {
                "corpus": name,
                "installed MB": megabytes_in(home) - empty,
                "with pip": megabytes_in(home),
                "first answer, s": best_seconds(process, python, "-c", first, runs=5),
                "import numpy, s": best_seconds(process, python, "-c", "import numpy", runs=5),
                "texts/s": json.loads(process(python, "-c", LABELS, test, home).output)["rate"],
            }
        )
    return rows


def megabytes_in(folder):
    return sum(path.lstat().st_size for path in folder.rglob("*")) / 1e6
