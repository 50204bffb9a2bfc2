"""Learning to weight: the global weight is a small network, trained on the corpus."""

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

import tclf

# The network has a few dozen parameters, so a sample is enough for it, and bounds its cost.
MOST_CLASSES = 4
MOST_COUNTS = 60_000
FEWEST_TEXTS = 60
HELD_BACK = 3
"""One text in this many trains the network, and the others give it its rates and classifiers."""


class LearnedWeights(tclf.Weighting):
    """A small network of a term's two rates, trained with logistic loss.

    The network and a logistic classifier for each class are trained together, by Adam, on
    normalised rows. This is the authors' local variant, made quick: one network serves every
    class, it reads the rates on a log scale, and it trains for a fixed number of steps on a sample.
    Its loss comes from texts that gave no rates, in place of their early stopping.
    """

    local = "log1p"
    hidden: tclf.Count = 8
    steps: tclf.Count = 20
    rate: tclf.Positive = 0.02

    citation = "Moreo, Esuli & Sebastiani 2020, Learning to weight for text classification"
    formula = "exp(v . tanh(U (log tpr, log fpr, 1))), with U and v learned"
    evidence = "code: the authors', for the inputs, local factor, norm and loss"
    tuning: ClassVar[dict[str, tuple[Any, ...]]] = {"steps": (10, 20, 40)}

    def learn_weights(self, training: tclf.TrainingSet) -> np.ndarray:
        sample = Sample.of(training)
        first = np.random.default_rng(0).normal(size=(3, self.hidden))
        network = Network(first, np.zeros(self.hidden), sample.floor)  # Every weight starts at 1.
        coefficients, bias = np.zeros(sample.places.shape), np.zeros(sample.places.shape[1])
        adam = Adam([network.first, network.second, coefficients, bias], self.rate)
        for _ in range(self.steps):
            adam.step(gradients(network, coefficients, bias, sample))
        return NetworkFormula(network=network, pooling=self.pooling).global_weights(training.stats)


class Network(NamedTuple):
    first: np.ndarray
    second: np.ndarray
    floor: float
    """The least rate that the sample could show."""

    def inputs(self, tpr: np.ndarray, fpr: np.ndarray) -> np.ndarray:
        """Each rate from about -1 to 1, and a constant."""
        rates = [1 - 2 * np.log(rate + self.floor) / np.log(self.floor) for rate in (tpr, fpr)]
        return np.stack([*rates, np.ones_like(tpr)], axis=-1)

    def layers(self, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        hidden = np.tanh(inputs @ self.first)
        return hidden, np.exp(hidden @ self.second)


class NetworkFormula(tclf.Weighting):
    """Once trained, the network is a formula like any other."""

    network: Any = None
    termwise = True

    def term_weights(self, stats: tclf.TermStats) -> np.ndarray:
        return self.network.layers(self.network.inputs(stats.tpr, stats.fpr))[1]


class Sample(NamedTuple):
    """What the network is trained on."""

    local: Any
    """Sparse, text by term, as is `squared`."""
    squared: Any
    labels: np.ndarray
    shares: np.ndarray
    """Each text's share of each class's loss. A class counts as much as all the rest."""
    held_back: np.ndarray
    rates: np.ndarray
    """The distinct pairs of tpr and fpr, which are far fewer than the terms."""
    places: np.ndarray
    """For each term and class, the place of its pair."""
    floor: float

    @classmethod
    def of(cls, training: tclf.TrainingSet) -> "Sample":
        rows, classes = _drawn_texts(training.counts), _largest_classes(training.stats)
        local = training.counts[rows].log1p()
        labels = training.sparse_labels[rows][:, classes].toarray()
        # A term seen once predicts its own text perfectly, so only other texts show its worth.
        held_back = np.arange(1, len(rows) + 1) % HELD_BACK == 0
        local = local[:, local[~held_back].getnnz(axis=0) > 0]
        present, known = local[~held_back].sign().T, labels[~held_back]
        inside, outside = np.maximum(known.sum(0), 1), np.maximum((1 - known).sum(0), 1)
        pairs = present @ known / inside + 1j * (present @ (1 - known) / outside)
        distinct, places = np.unique(pairs, return_inverse=True)
        return cls(
            local,
            local.power(2),
            labels,
            np.where(labels, 1 / inside, 1 / outside),
            held_back[:, None],
            np.stack([distinct.real, distinct.imag]),
            places.reshape(pairs.shape),
            1 / (len(known) + 1),
        )


def gradients(
    network: Network, coefficients: np.ndarray, bias: np.ndarray, sample: Sample
) -> list[np.ndarray]:
    """Of the logistic loss: for the network on the held-back texts, for the rest on the others."""
    inputs = network.inputs(*sample.rates)
    hidden, outputs = network.layers(inputs)
    weights = outputs[sample.places]
    norms = np.sqrt(sample.squared @ weights**2)
    norms[norms == 0] = 1
    scores = sample.local @ (weights * coefficients) / norms
    errors = ((1 + np.tanh((scores + bias) / 2)) / 2 - sample.labels) * sample.shares
    judging, fitting = errors * sample.held_back, errors * ~sample.held_back

    by_weight = coefficients * (sample.local.T @ (judging / norms))
    by_weight -= weights * (sample.squared.T @ (judging * scores / norms**2))
    by_output = outputs * np.bincount(sample.places.ravel(), by_weight.ravel(), len(outputs))
    by_hidden = np.outer(by_output, network.second) * (1 - hidden**2)
    by_coefficient = weights * (sample.local.T @ (fitting / norms))
    return [inputs.T @ by_hidden, hidden.T @ by_output, by_coefficient, fitting.sum(0)]


class Adam:
    """Kingma and Ba's optimiser, with its usual constants. It changes the parameters in place."""

    def __init__(self, parameters: Sequence[np.ndarray], rate: float) -> None:
        self.parameters, self.rate, self.steps = parameters, rate, 0
        self.means = [np.zeros_like(parameter) for parameter in parameters]
        self.squares = [np.zeros_like(parameter) for parameter in parameters]

    def step(self, gradients: Sequence[np.ndarray]) -> None:
        self.steps += 1
        for at, gradient in enumerate(gradients):
            self.means[at] += 0.1 * (gradient - self.means[at])
            self.squares[at] += 0.001 * (gradient**2 - self.squares[at])
            mean = self.means[at] / (1 - 0.9**self.steps)
            square = self.squares[at] / (1 - 0.999**self.steps)
            self.parameters[at][...] -= self.rate * mean / (np.sqrt(square) + 1e-8)


def _drawn_texts(counts: Any) -> np.ndarray:
    """Shuffled by what they say, so that the order of the rows makes no difference."""
    keys = counts @ np.random.default_rng(0).random(counts.shape[1]) % 1
    rows = np.argsort(keys, kind="stable")
    fitting = np.searchsorted(np.cumsum(counts.getnnz(axis=1)[rows]), MOST_COUNTS)
    return rows[: max(int(fitting), FEWEST_TEXTS)]


def _largest_classes(stats: tclf.TermStats) -> np.ndarray:
    order = np.lexsort((-stats.class_tokens.ravel(), -stats.class_sizes.ravel()))
    return order[:MOST_CLASSES]


@tclf.hookimpl
def tclf_weightings() -> dict[str, tclf.Weighting]:
    return {"ltw": LearnedWeights()}
