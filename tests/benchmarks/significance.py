"""How often the default test is wrong, and how often it finds a real gap.

Run from tests/: `python -m benchmarks.significance`.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import ndtri

from tclf.base.labels import Labels
from tclf.validation.held_out import HeldOut
from tclf.validation.significance import assess_rows
from tclf.validation.trials import Trials
from tclf.workflows.results import Row


def make_trials(truth, rng, repeats=1, folds=5, units=None):
    """Stratified folds that keep units whole. One fold stands for a separate test set."""
    count = len(truth)
    units = np.arange(count) if units is None else units
    firsts, unit_of = np.unique(units, return_index=True, return_inverse=True)[1:]
    strata = np.zeros(len(firsts)) if truth.multilabel else truth.values[firsts]
    splits = []
    for repeat in range(repeats):
        places = np.argsort(np.lexsort((rng.random(len(firsts)), strata)))
        splits.append(places[unit_of] % folds + repeat * folds)
    splits = np.concatenate(splits)
    order = np.argsort(splits, kind="stable")
    rows = order % count
    train_sizes = count - np.bincount(splits) * (folds > 1)
    splits, repeat = splits[order], splits[order] // folds
    return Trials(rows, splits, repeat, repeat, units[rows], truth.take(rows), train_sizes)


PLAIN_AXES = {"scheme": "tf", "tokenizer": "word", "classifier": "linear-svm"}
PLAIN_AXES |= dict.fromkeys(["selector", "features", "threshold"])


def make_row(trials, values, scheme="tf", corpus="data", margins=None, terms=100.0, **axes):
    """A scored row from predictions that line up with the trials."""
    held = HeldOut(predicted=Labels(trials.truth.names, values), margins=margins, terms=terms)
    return Row.of(corpus, PLAIN_AXES | {"scheme": scheme} | axes, held, trials)


@dataclass
class Drawn:
    """Errors drawn at random. `shared` is the part of a text's difficulty that all schemes feel.

    At 80% accuracy, two schemes differ on 16% of texts if it is 0.75, and on 32% if it is 0.
    """

    texts: int = 5000
    classes: int = 2
    skew: float = 0.0
    accuracies: tuple = (0.8,) * 40
    shared: float = 0.75
    copies: int = 1
    folds: int = 5
    repeats: int = 1
    multilabel: bool = False

    def __call__(self, rng):
        distinct = self.texts // self.copies
        units = np.repeat(np.arange(distinct), self.copies)
        shares = np.arange(1, self.classes + 1) ** -float(self.skew)
        shares /= shares.sum()
        if self.multilabel:
            truth = rng.random((distinct, self.classes)) < shares
        else:
            truth = rng.choice(self.classes, distinct, p=shares)
        pack = sparse.csr_matrix if self.multilabel else np.asarray
        labels = Labels(tuple(range(self.classes)), pack(truth[units]))
        trials = make_trials(labels, rng, self.repeats, self.folds, units)
        difficulty = np.sqrt(self.shared) * rng.standard_normal(truth.shape)
        rows = []
        for accuracy in self.accuracies:
            luck = np.sqrt(1 - self.shared) * rng.standard_normal(truth.shape)
            if self.multilabel:
                limits = ndtri(np.where(truth, accuracy, 1 - (1 - accuracy) * shares))
                values = truth ^ (difficulty + luck > limits)
            else:
                other = rng.choice(self.classes, distinct, p=shares)
                other = np.where(other == truth, (truth + 1) % self.classes, other)
                values = np.where(difficulty + luck > ndtri(accuracy), other, truth)
            rows.append(make_row(trials, pack(values[trials.units])))
        return trials, rows


@dataclass
class Trained:
    """Nearest-centroid classifiers, really trained on each fold of a made-up corpus.

    Words are alike within a class, and each scheme keeps a random `kept` share of each class's
    words, so the schemes are exactly as good as each other.
    """

    texts: int = 1000
    signal: float = 0.0
    kept: float = 0.5
    schemes: int = 40
    repeats: int = 1
    words = 1000

    def __call__(self, rng):
        truth = np.arange(self.texts) % 2
        sides = np.repeat([-1, 1], self.words // 2)
        rates = 30 / self.words * (1 + self.signal * np.outer(2 * truth - 1, sides))
        counts = sparse.csr_matrix(rng.random(rates.shape) < rates, dtype=float)
        half = np.arange(self.words // 2) < self.kept * self.words // 2
        masks = rng.permuted(np.tile(half, (self.schemes, 2, 1)), axis=2).reshape(self.schemes, -1)
        trials = make_trials(Labels((0, 1), truth), rng, self.repeats)
        answers = []
        for split in range(len(trials.train_sizes)):
            tested = trials.rows[trials.splits == split]
            training = ~np.isin(np.arange(self.texts), tested)
            low, high = (counts[training & (truth == side)].mean(axis=0).A1 for side in (0, 1))
            weights = (masks * (high - low)).T
            answers.append(counts[tested] @ weights > (high + low) / 2 @ weights)
        return trials, [make_row(trials, own) for own in np.vstack(answers).T.astype(int)]


def simulate(world, metric, runs, seed=0):
    """The shares of runs with a false "better", of worse rows found, of runs that find them all,
    and of intervals that hold the long-run mean."""
    rng = np.random.default_rng(seed)
    quality = np.array(getattr(world, "accuracies", None) or [0] * world.schemes)
    top = quality == quality.max()
    tied, scores, intervals = [], [], []
    for _ in range(runs):
        trials, rows = world(rng)
        assess_rows(sorted(rows, key=lambda row: -row.score(metric)), trials, metric)
        tied.append([row.tied_with_best for row in rows])
        scores.append([row.score(metric) for row in rows])
        intervals.append([row.interval for row in rows])
    tied, mean = np.array(tied), np.array(scores)[:, top].mean()
    low, high = np.array(intervals)[:, top].T
    return {
        "false_better": float((~tied[:, top]).any(axis=1).mean()),
        "found": None if top.all() else float((~tied[:, ~top]).mean()),
        "all_found": None if top.all() else float((~tied[:, ~top]).all(axis=1).mean()),
        "coverage": float(((low <= mean) & (mean <= high)).mean()),
    }


ONE_AHEAD = (0.83,) + (0.8,) * 39
WORLDS = {
    "40 equal, 5,000 texts": (Drawn(), "macro-f1"),
    "40 equal, one test set": (Drawn(texts=2000, folds=1), "accuracy"),
    "40 equal, 60 texts": (Drawn(texts=60), "macro-f1"),
    "40 equal, 50 skewed classes": (Drawn(texts=1000, classes=50, skew=1.5), "macro-f1"),
    "the same, weighted F1": (Drawn(texts=1000, classes=50, skew=1.5), "weighted-f1"),
    "40 equal, each text 5 times": (Drawn(texts=2000, copies=5), "macro-f1"),
    "10 equal, multi-label": (
        Drawn(texts=600, classes=20, skew=1, accuracies=(0.8,) * 10, multilabel=True, folds=1),
        "micro-f1",
    ),
    "40 equal, trained": (Trained(signal=0.25), "macro-f1"),
    "40 equal, trained, 3 repeats": (Trained(signal=0.25, repeats=3), "macro-f1"),
    "40 equal, trained on random labels": (Trained(), "macro-f1"),
    "2 equal, trained on random labels": (Trained(schemes=2), "macro-f1"),
    "1 of 40 is 3 points ahead": (Drawn(accuracies=ONE_AHEAD), "macro-f1"),
    "the same, with independent errors": (Drawn(accuracies=ONE_AHEAD, shared=0), "macro-f1"),
    "1 of 40 is 3 points behind": (Drawn(accuracies=(0.77,) + (0.8,) * 39), "macro-f1"),
    "2 of 40 are 3 points ahead": (Drawn(accuracies=(0.83, *ONE_AHEAD[:-1])), "macro-f1"),
}


def run(runs=400):
    return [
        {"case": case, "metric": metric, "runs": runs, **simulate(world, metric, runs)}
        for case, (world, metric) in WORLDS.items()
    ]
