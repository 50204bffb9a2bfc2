"""How well `tclf audit` finds wrong labels and chooses rows to label, and how long it takes."""

from importlib.util import find_spec

import numpy as np
from copying import accuracy, columns, few_of_each
from corpora import at_hand
from growth import write_corpus
from measuring import TCLF, process
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

import tclf

CHANGED = 0.05
SEEDS = (0, 1, 2)


def changed(labels, features, kind, seed):
    """To any other class at random, or to the class whose centroid is nearest."""
    random, classes = np.random.default_rng(seed), labels.max() + 1
    rows = random.choice(len(labels), round(CHANGED * len(labels)), replace=False)
    noisy = labels.copy()
    if kind == "at random":
        noisy[rows] = (labels[rows] + random.integers(1, classes, len(rows))) % classes
    else:
        centres = np.vstack([features[labels == one].mean(0).A for one in range(classes)])
        centres /= np.linalg.norm(centres, axis=1, keepdims=True)
        noisy[rows] = (centres @ centres.T - np.eye(classes)).argmax(1)[labels[rows]]
    return noisy


def by_cleanlab(features, noisy, is_wrong):
    from cleanlab.filter import find_label_issues
    from cleanlab.rank import get_label_quality_scores

    chances = cross_val_predict(LogisticRegression(C=10), features, noisy, method="predict_proba")
    found = {}
    for method in "self_confidence", "normalized_margin":
        order = get_label_quality_scores(noisy, chances, method=method).argsort()
        found[f"cleanlab, {method}"] = 100 * is_wrong[order[: is_wrong.sum()]].mean()
    return found | {"cleanlab's count": find_label_issues(noisy, chances, n_jobs=1).sum()}


def suspects(data):
    """The share of the top k that were changed. cleanlab is run too, if it is installed."""
    rows = []
    for name in at_hand(data, ["banking77", "r8"]):
        texts, labels = columns(data, name)
        labels = np.unique(labels, return_inverse=True)[1]
        features = TfidfVectorizer(sublinear_tf=True).fit_transform(texts)
        for kind in "at random", "to a similar class":
            runs = []
            for seed in SEEDS:
                noisy = changed(labels, features, kind, seed)
                is_wrong, audit = noisy != labels, tclf.audit(texts, noisy)
                count = is_wrong.sum()
                real = sum(is_wrong[suspect.row - 1] for suspect in audit.suspects[:count])
                run = {"k": count, "tclf": 100 * real / count, "its count": audit.estimated_wrong}
                if find_spec("cleanlab"):
                    run |= by_cleanlab(features, noisy, is_wrong)
                runs.append(run)
            means = {key: float(np.mean([run[key] for run in runs])) for key in runs[0]}
            each = ", ".join(f"{run['tclf']:.1f}" for run in runs)
            rows.append({"corpus": name, "changed": kind, **means, "tclf by seed": each})
    return rows


def labelling(data, batch=200):
    """From three texts a class, a batch from the top of `to_label` in each round."""
    at_hand(data, ["banking77"])
    (texts, labels), test = columns(data, "banking77"), columns(data, "banking77", "test")
    chosen = {1000: [], 1600: [], 2000: []}
    for seed in SEEDS:
        known = few_of_each(labels, 3, seed)
        while len(known) < max(chosen):
            shown = np.full(len(labels), None, object)
            shown[known] = labels[known]
            wanted = tclf.audit(texts, shown).to_label[: batch - len(known) % batch]
            known = np.append(known, [row.row - 1 for row in wanted])
            if len(known) in chosen:
                chosen[len(known)].append(accuracy(texts[known], labels[known], test=test))
    rows = []
    for count in [*chosen, 3000]:
        draws = [np.random.default_rng(seed).permutation(len(labels))[:count] for seed in range(10)]
        at_random = [accuracy(texts[drawn], labels[drawn], test=test) for drawn in draws]
        row = {"labels": count, "at random": float(np.mean(at_random))}
        if count in chosen:
            row["by to_label"] = float(np.mean(chosen[count]))
            row["by seed"] = ", ".join(f"{score:.1f}" for score in chosen[count])
        rows.append(row)
    return rows


def times(data, scratch):
    paths = {name: data / name / "train.jsonl.gz" for name in at_hand(data, ["banking77", "20ng"])}
    for texts in 10_000, 100_000:
        paths[f"{texts:,} generated"] = scratch / f"{texts}.csv"
        write_corpus(scratch / f"{texts}.csv", texts, 20, 100_000)
    rows = []
    for name, path in paths.items():
        measured = process(*TCLF, "audit", path, "-o", scratch / "audit.xlsx")
        rows.append({"case": name, "seconds": measured.seconds, "peak MB": round(measured.peak_mb)})
    rows[-1]["x 10,000"] = rows[-1]["seconds"] / rows[-2]["seconds"]
    return rows
