"""Time and memory on generated corpora, as texts and classes grow."""

import json

import numpy as np
from measuring import TCLF, process

WORDS = 40
SCHEMES = "tf,tfidf,tf-rf,tf-igm,sqrt-tf-igm"


def write_corpus(path, documents, classes, terms):
    """Words by Zipf's law; a tenth of them follow an order that is the class's own."""
    random = np.random.default_rng(0)
    words = np.array([f"w{number:x}" for number in range(terms)], object)
    shifts = random.integers(0, terms, classes)
    with path.open("w") as file:
        file.write("text,label\n")
        for _ in range(documents // 10_000):
            labels = random.integers(0, classes, 10_000)
            ranks = (terms ** random.random((10_000, WORDS))).astype(int) - 1
            ranks += (random.random(ranks.shape) < 0.1) * shifts[labels, None]
            rows = zip(words[ranks % terms], labels, strict=True)
            file.writelines(f"{' '.join(row)},c{label}\n" for row, label in rows)


def measure(path, case, *options):
    measured = process(*TCLF, "compare", path, *options, "--format", "json")
    return {
        "case": case,
        "terms": round(json.loads(measured.output)["results"][0]["terms"]),
        "seconds": measured.seconds,
        "peak MB": round(measured.peak_mb),
    }


def texts(scratch):
    rows, path = [], scratch / "generated.csv"
    options = "--schemes", SCHEMES, "--folds", 3
    write_corpus(path, 10_000, 4, 500_000)
    measure(path, "to compile what a large vocabulary needs", *options)
    for documents in 100_000, 1_000_000:
        write_corpus(path, documents, 4, 500_000)
        rows.append(measure(path, f"{documents:,} texts, 4 classes, five schemes", *options))
    rows[1]["x 100,000"] = rows[1]["seconds"] / rows[0]["seconds"]
    return rows


def classes(scratch):
    write_corpus(path := scratch / "generated.csv", 100_000, 1000, 900_000)
    return [
        measure(path, f"100,000 texts, 1,000 classes, {name}", "--schemes", name, "--holdout", 0.2)
        for name in ("tf-rf", "tf-rf:pooling=per-class")
    ]
