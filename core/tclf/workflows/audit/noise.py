"""How likely each label is to be wrong, by a model of both the classes and the mistakes."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from tclf.base.arrays import Array

MOST_CELLS, LEAST_TEXTS = 1 << 19, 2000
"""The few numbers here are learned from no more texts times classes than this."""
USUAL_RATE, MOST_RATE = 0.01, 0.25
SPREADS = (1.0, 0.5, 2.0)
"""Of the normal priors on each weight, each bias, and the logarithm of each rate."""
SHARPNESS = 4
"""A mix-up goes to a class by this power of their overlap, so mostly to the nearest."""
MIX_UPS_THAT_MATTER = 0.5
"""Mix-ups that are fewer than this share of the other slips are put down to ambiguous texts."""
AMBIGUITY = 0.1
"""Then, this share of right labels is taken to name a class that overlaps the likeliest."""
_TINY = np.finfo(np.float32).tiny


@dataclass(frozen=True, eq=False)
class NoiseModel:
    """A text's true class is a softmax of blended scores. Its label is that class, or a slip.

    A slip lands on any class alike, on a class in proportion to its size, or on a similar class,
    each at its own rate. The rates show in the labels that the scores come nowhere near explaining.
    """

    weights: Array
    bias: Array
    rates: Array
    landings: tuple[Array, ...]
    """For each kind of slip, label-by-true-class: the chance of landing on that label."""
    overlaps: Array | None = None
    """Likewise for a right label on an ambiguous text."""

    @classmethod
    def learn(cls, scores: Array, labels: Array, usable: Array) -> "NoiseModel":
        """From setup-by-text-by-class scores of held-out texts."""
        setups, _, classes = scores.shape
        sizes = np.bincount(labels, minlength=classes)
        shares = np.array([(sizes > 0) / np.count_nonzero(sizes), sizes / len(labels)], np.float32)
        blind = tuple(np.broadcast_to(share[:, None], (classes, classes)) for share in shares)
        drawn = np.random.RandomState(0).permutation(np.flatnonzero(usable))
        rows = np.sort(drawn[: max(MOST_CELLS // classes, LEAST_TEXTS)])
        sample = scores.take(rows, 1), labels[rows]
        even = cls(np.full(setups, 2 / setups), np.zeros(classes), np.full(2, USUAL_RATE), blind)
        plain = even._fitted(*sample)
        if classes == 2:
            return plain
        chances = softmax(plain.blend(scores), axis=1)
        overlaps = chances.T @ chances + _TINY
        mix_ups = overlaps - np.diag(overlaps.diagonal())
        mix_ups = (mix_ups / mix_ups.max(0)) ** SHARPNESS
        landings = *blind, mix_ups / mix_ups.sum(0)
        full = replace(plain, rates=np.append(plain.rates, USUAL_RATE), landings=landings)
        full = full._fitted(*sample)
        if full.rates[-1] > MIX_UPS_THAT_MATTER * full.rates[:-1].sum():
            return full
        return replace(plain, overlaps=overlaps / overlaps.sum(0))

    def blend(self, scores: Array) -> Array:
        return np.tensordot(self.weights.astype(np.float32), scores, 1) + np.float32(self.bias)

    def log_odds(self, blended: Array, labels: Array) -> Array:
        """Of each label being wrong. Unlike probabilities, these still differ near certainty."""
        chances, given = softmax(blended, axis=1), (np.arange(len(labels)), labels)
        own = chances[given].astype(float)
        nearby = None if self.overlaps is None else _dots(chances, self.overlaps[labels])
        chances[given] = 0
        wrong = (_dots(chances, self._slips()[labels]) + _TINY) / (1 - self.rates.sum())
        odds = wrong / (own + _TINY)
        if nearby is not None:
            # Ambiguity decides which labels are the likeliest to be wrong, and not how many are.
            order = np.argsort(wrong / ((1 - AMBIGUITY) * own + AMBIGUITY * nearby + _TINY))
            odds[order] = np.sort(odds)
        return np.log(odds)

    def _slips(self) -> Array:
        slips = np.zeros(self.landings[0].shape, np.float32)
        for rate, landing in zip(self.rates.tolist(), self.landings, strict=True):
            slips += rate * landing
        return slips

    def _fitted(self, scores: Array, labels: Array) -> "NoiseModel":
        """The most probable numbers, given these texts."""
        setups, texts, classes = scores.shape
        flat, given = scores.reshape(setups, -1), (np.arange(texts), labels)
        landed = np.array([landing[labels] for landing in self.landings])
        sizes = [setups, classes, len(self.rates)]
        usual = np.repeat([2 / setups, 0, np.log(USUAL_RATE)], sizes)
        spreads = np.repeat(SPREADS, sizes)

        def model(point: Array) -> "NoiseModel":
            weights, bias, log_rates = np.split(point, [setups, setups + classes])
            return replace(self, weights=weights, bias=bias, rates=np.exp(log_rates))

        def loss(point: Array) -> tuple[float, Array]:
            noise = model(point)
            chances = softmax(noise.blend(scores), axis=1)
            channel = np.tensordot(noise.rates.astype(np.float32), landed, 1)
            channel[given] += 1 - noise.rates.sum()
            likelihood = _dots(chances, channel)
            errors = chances * (1 - channel / likelihood[:, None])
            gains = np.array([_dots(chances, kind) for kind in landed]) - chances[given]
            by_rate = -noise.rates * (gains / likelihood).sum(1)
            gradient = np.concatenate([flat @ errors.ravel(), errors.sum(0), by_rate])
            apart = (point - usual) / spreads
            value = apart @ apart / 2 - np.log(likelihood).sum(dtype=float)
            return value / max(texts, 1), (gradient + apart / spreads) / max(texts, 1)

        start = np.concatenate([self.weights, self.bias, np.log(self.rates)])
        bounds = np.repeat([(0, np.inf), (-np.inf, np.inf), (-np.inf, np.log(MOST_RATE))], sizes, 0)
        limits = {"maxiter": 50, "ftol": 1e-7}
        return model(minimize(loss, start, jac=True, bounds=bounds, options=limits).x)


def _dots(one: Array, other: Array) -> Array:
    return np.einsum("ij,ij->i", one, other)
