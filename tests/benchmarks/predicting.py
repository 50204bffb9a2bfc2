"""Whole `tclf predict` processes, beside those of the first release."""

import csv
from itertools import cycle, islice

import peers
from measuring import TCLF, best_process, process

MANY, SOME = 500_000, 100_000
SHARED_CASES = [
    (5, []),
    (SOME, []),
    (MANY, []),
    (MANY, ["--keep", "id,text"]),
    (MANY, ["--top-k", "3", "--format", "json"]),
]
NEW_CASES = [
    (SOME, ["--explain"]),
    *((SOME, ["--keep", "all", "-o", f"out.{end}"]) for end in ("csv", "jsonl", "parquet", "xlsx")),
]


def run(data, scratch, first):
    """Each release trains its own word 1-2-gram model on banking77."""
    train, test = (data / "banking77" / f"{part}.jsonl.gz" for part in ("train", "test"))
    texts = peers.read(str(test))[0]
    commands = {"s": TCLF} | ({"0.1.0 s": [first]} if first else {})
    for name, command in commands.items():
        process(*command, "train", train, "--ngrams", "1-2", "-o", scratch / name)
    rows = []
    for count, options in SHARED_CASES + NEW_CASES:
        if not (path := scratch / f"{count}.csv").exists():
            with path.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows(
                    [("id", "text"), *enumerate(islice(cycle(texts), count))]
                )
        arguments = [scratch / part if part.startswith("out.") else part for part in options]
        row = {"case": " ".join([f"{count:,} rows", *options])}
        for name, command in commands.items():
            if command is TCLF or (count, options) in SHARED_CASES:
                whole = [*command, "predict", scratch / name, path, *arguments]
                row[name] = best_process(*whole, budget=6).seconds
        rows.append(row | ({"ratio": row["0.1.0 s"] / row["s"]} if "0.1.0 s" in row else {}))
    return rows
