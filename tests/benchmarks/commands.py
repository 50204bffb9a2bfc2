"""The commands that people type, beside release 0.1.0 on its 43 schemes if --first names it."""

import json
import os
from statistics import geometric_mean

from corpora import at_hand
from measuring import TCLF, best_process, process


def schemes_of(first):
    """Asking also has the first release compile its kernels before it is timed."""
    if first is None:
        return "all"
    results = json.loads(process(first, "compare", "--format", "json").output)["results"]
    return ",".join(row["scheme"] for row in results)


def race(case, first, *arguments):
    ours = best_process(*TCLF, *arguments, budget=8)
    row = {"case": case, "seconds": ours.seconds, "peak MB": round(ours.peak_mb)}
    if first:
        theirs = best_process(first, *arguments, budget=8).seconds
        row |= {"0.1.0 s": theirs, "ratio": theirs / ours.seconds}
    return row


def all_schemes(data, first):
    schemes, rows = schemes_of(first), []
    for name in at_hand(data, ["20ng/train", "ohsumed/train", "banking77/train", "mr/all"])[:3]:
        rows.append(race(name, first, "compare", data / f"{name}.jsonl.gz", "--schemes", schemes))
    if first:
        rows.append({"case": "geometric mean", "ratio": geometric_mean(r["ratio"] for r in rows)})
    return rows


def tuning(data, first):
    name = at_hand(data, ["ohsumed/train", "mr/all"])[0]
    arguments = "compare", data / f"{name}.jsonl.gz", "--schemes", schemes_of(first), "--tune"
    rows = [race(f"{name}, all schemes", first, *arguments)]
    for name in at_hand(data, ["sarcasm/all"]):
        for scheme in "tfidf", "tfidf:norm=none":
            arguments = "compare", data / f"{name}.jsonl.gz", "--schemes", scheme, "--tune"
            rows.append(race(f"{name}, {scheme}", None, *arguments))
    return rows


def start_up(scratch, first):
    schemes = "--schemes", schemes_of(first)
    rows = [race("tclf --help", first, "--help"), race("the sample", first, "compare", *schemes)]

    def cold(command, attempt):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(scratch / f"cache{attempt}")}
        return process(command, "compare", *schemes, env=environment).seconds

    warm = rows[1]
    row = {"case": "compiling, on the first run"}
    row["seconds"] = min(cold(*TCLF, attempt) for attempt in (1, 2)) - warm["seconds"]
    if first:
        row["0.1.0 s"] = min(cold(first, attempt) for attempt in (3, 4)) - warm["0.1.0 s"]
        row["ratio"] = row["0.1.0 s"] / row["seconds"]
    return [*rows, row]
