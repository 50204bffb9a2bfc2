"""Whether `train --precision` keeps its promise on texts that it never saw."""

import numpy as np

import tclf
from benchmarks.corpora import at_hand

CORPORA = ["banking77/train", "trec6/train", "r52/train", "mr/all"]
UNTOUCHED = 0.25


def measure(corpus, goal, seeds, **settings):
    """Over random splits: how often the goal held, and mean coverages in percent."""
    held, coverages = 0, []
    for seed in seeds:
        order = np.random.default_rng(seed).permutation(len(corpus))
        tested, trained = np.split(order, [int(UNTOUCHED * len(corpus))])
        model = tclf.TextClassifier(precision=goal, **settings).fit(corpus.take(np.sort(trained)))
        test = corpus.take(np.sort(tested))
        texts, truth = list(test.texts), np.array(test.labels.decode(), object)
        answers = model.predict(texts)
        answered = np.array([answer is not None for answer in answers])
        held += bool(answered.any() and (answers == truth)[answered].mean() >= goal)
        expected = model.model_.about.promise.coverage
        coverages.append([expected, answered.mean(), _in_hindsight(model, texts, truth, goal)])
    expected, reached, best = 100 * np.mean(coverages, axis=0)
    return {
        "held": f"{held} of {len(coverages)}",
        "coverage promised": expected,
        "coverage reached": reached,
        "best in hindsight": best,
    }


def _in_hindsight(model, texts, truth, goal):
    """The most coverage that any threshold gives at this precision."""
    probabilities = model.predict_proba(texts)
    right = model.classes_[probabilities.argmax(axis=1)] == truth
    answered = np.arange(1, len(texts) + 1)
    precisions = np.cumsum(right[np.argsort(-probabilities.max(axis=1))]) / answered
    return answered[precisions >= goal].max(initial=0) / len(texts)


def plain(data, names=CORPORA, goals=(0.9, 0.95), splits=20, **settings):
    rows = []
    for name in at_hand(data, names):
        corpus = tclf.read(data / f"{name}.jsonl.gz")
        for goal in goals:
            found = measure(corpus, goal, range(splits), **settings)
            rows.append({"corpus": name.partition("/")[0], "goal": goal, **found})
    return rows


def auto(data):
    return plain(data, CORPORA[:2], [0.95], auto=True)
