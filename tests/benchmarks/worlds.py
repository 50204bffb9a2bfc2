"""Made-up experiments in which it is known which schemes are equally good.

A world is called with a random generator, and gives trials and each scheme's predictions.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import ndtri

from tclf.base.labels import Labels
from tclf.validation.trials import Trials


def folds(truth, rng, count=5, repeats=1, units=None):
    """The training and test rows of stratified folds that keep units whole."""
    units = np.arange(len(truth)) if units is None else units
    firsts, unit_of = np.unique(units, return_index=True, return_inverse=True)[1:]
    strata = np.zeros(len(firsts)) if truth.multilabel else truth.values[firsts]
    splits = []
    for _ in range(repeats):
        parts = np.argsort(np.lexsort((rng.random(len(firsts)), strata)))[unit_of] % count
        splits += [(np.flatnonzero(parts != k), np.flatnonzero(parts == k)) for k in range(count)]
    return splits


def trials_of(truth, splits, repeats=1, units=None, available=None):
    rows = np.concatenate([test for _, test in splits])
    numbers = np.repeat(np.arange(len(splits)), [len(test) for _, test in splits])
    repeat = numbers // (len(splits) // repeats)
    return Trials(
        rows=rows,
        splits=numbers,
        repeats=repeat,
        pools=repeat,
        units=rows if units is None else units[rows],
        truth=truth.take(rows),
        train_sizes=np.array([len(train) for train, _ in splits]),
        available=available or len(truth),
    )


def make_trials(truth, rng, repeats=1, count=5, units=None):
    """One fold stands for a test set, as large as the training set."""
    everything = np.arange(len(truth))
    splits = folds(truth, rng, count, repeats, units) if count > 1 else [(everything, everything)]
    return trials_of(truth, splits, repeats, units)


@dataclass
class Drawn:
    """Errors drawn at random. `shared` is the part of a text's difficulty that all schemes feel.

    At 80% accuracy, two schemes differ on 16% of texts if it is 0.75, and on 32% if it is 0.
    """

    texts: int = 5000
    classes: int = 2
    skew: float = 0.0
    qualities: tuple = (0.8,) * 40
    """Each scheme's accuracy."""
    shared: float = 0.75
    copies: int = 1
    folds: int = 5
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
        trials = make_trials(labels, rng, 1, self.folds, units)
        difficulty = np.sqrt(self.shared) * rng.standard_normal(truth.shape)
        predictions = []
        for accuracy in self.qualities:
            luck = np.sqrt(1 - self.shared) * rng.standard_normal(truth.shape)
            if self.multilabel:
                limits = ndtri(np.where(truth, accuracy, 1 - (1 - accuracy) * shares))
                values = truth ^ (difficulty + luck > limits)
            else:
                other = rng.choice(self.classes, distinct, p=shares)
                other = np.where(other == truth, (truth + 1) % self.classes, other)
                values = np.where(difficulty + luck > ndtri(accuracy), other, truth)
            predictions.append(Labels(labels.names, pack(values[trials.units])))
        return trials, predictions


@dataclass
class Unstable:
    """Errors drawn at random, at a rate that moves with the 100 texts that train each model."""

    qualities: tuple = (0.7, 0.7)
    deviation: float = 0.02
    repeats: int = 1
    texts: int = 5100

    def __call__(self, rng):
        truth = Labels((0, 1), np.arange(self.texts) % 2)
        orders = [rng.permutation(self.texts) for _ in range(self.repeats)]
        trials = trials_of(truth, [(order[:100], order[100:]) for order in orders], self.repeats)
        difficulty = np.sqrt(0.75) * rng.standard_normal(self.texts)[trials.rows]
        predictions = []
        for quality in self.qualities:
            limits = ndtri(rng.normal(quality, self.deviation, self.repeats))[trials.splits]
            wrong = difficulty + 0.5 * rng.standard_normal(len(difficulty)) > limits
            predictions.append(Labels(truth.names, trials.truth.values ^ wrong))
        return trials, predictions


@dataclass
class Trained:
    """Nearest-centroid classifiers, really trained on each split of a made-up corpus.

    Words are alike within a class, and each scheme keeps a random share of each class's words, so
    schemes that keep the same share are exactly as good as each other.
    """

    texts: int = 1000
    signal: float = 0.25
    qualities: tuple = (0.5,) * 40
    """The share of words that each scheme keeps."""
    design: str = "folds"
    """Or "holdout", "curve" (folds) and "test set" (of 5,000), each with `trained` texts a split;
    or "time"."""
    trained: int = 100
    repeats: int = 1
    words = 1000

    def __call__(self, rng):
        extra = 5000 if self.design == "test set" else 0
        truth = Labels((0, 1), np.arange(self.texts + extra) % 2)
        counts, half = self._counts(truth.values, rng), self.words // 2
        masks = np.array(
            [np.tile(np.arange(half) < share * half, (2, 1)) for share in self.qualities]
        )
        masks = rng.permuted(masks, axis=2).reshape(len(masks), -1)
        splits, answers = self._splits(truth, rng), []
        for train, test in splits:
            sides = (train[truth.values[train] == side] for side in (0, 1))
            low, high = (counts[side].mean(axis=0).A1 for side in sides)
            weights = (masks * (high - low)).T
            answers.append(counts[test] @ weights > (high + low) / 2 @ weights)
        trials = trials_of(truth, splits, self.repeats, available=self.texts)
        return trials, [Labels(truth.names, own) for own in np.vstack(answers).T.astype(int)]

    def _counts(self, truth, rng):
        """Each text has 30 words, which lean to its class's half of the vocabulary."""
        rows, half = np.repeat(np.arange(len(truth)), 30), self.words // 2
        sides = truth[rows] ^ (rng.random(len(rows)) > (1 + self.signal) / 2)
        words = sides * half + rng.integers(half, size=len(rows))
        return sparse.csr_matrix((np.ones(len(rows)), (rows, words)), (len(truth), self.words))

    def _splits(self, truth, rng):
        if self.design == "time":
            periods = np.array_split(np.arange(self.texts), 6)
            return [(np.arange(period[0]), period) for period in periods[1:]]
        if self.design in ("folds", "curve"):
            size = self.trained if self.design == "curve" else None
            splits = folds(truth, rng, repeats=self.repeats)
            return [(rng.permutation(train)[:size], test) for train, test in splits]
        draws = [rng.permutation(self.texts) for _ in range(self.repeats)]
        if self.design == "holdout":
            return [(draw[: self.trained], draw[self.trained :]) for draw in draws]
        return [(draw[: self.trained], np.arange(self.texts, len(truth))) for draw in draws]
