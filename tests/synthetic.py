"""Seeded corpora whose classes can be learned, but not perfectly."""

import csv

import numpy as np


def corpus(documents=300, classes=3, seed=0, terms=400, length=12, shares=None, signal=0.25):
    """Texts and labels. Words follow Zipf's law, and each class favours words of its own."""
    random = np.random.default_rng(seed)
    labels = random.choice(classes, documents, p=shares)
    common = 1 / np.arange(1, terms + 1)
    chances = []
    for _ in range(classes):
        own = random.permutation(common)
        chances.append(((1 - signal) * common + signal * own) / common.sum())
    texts = [
        " ".join(f"w{n}" for n in random.choice(terms, random.poisson(length) + 2, p=chances[c]))
        for c in labels
    ]
    return texts, [f"c{c}" for c in labels]


def write_csv(path, **columns):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows(zip(*columns.values(), strict=True))
    return path


def scores(comparison):
    """Every fold's scores for each row, by what the row is."""
    return {row.key: row.fold_scores for row in comparison.rows}
