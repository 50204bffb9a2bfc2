"""The bundled learned scheme. No source gives values for it, so its working is checked."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.preprocessing import normalize

import tclf
from tclf.base.labels import Labels
from tclf_plugins import moreo2020
from tclf_plugins.moreo2020 import Network, Sample, gradients


def corpus(classes, texts=600):
    """The first terms each mark a class. The 20 after them are frequent, and mean nothing."""
    rng = np.random.default_rng(0)
    y = np.arange(texts) % classes
    marks = rng.random((texts, classes)) < np.where(y[:, None] == np.arange(classes), 0.6, 0.02)
    counts = np.hstack([marks, rng.poisson(2, (texts, 20))])
    return sparse.csr_matrix(counts, dtype=np.float32), y


def test_the_gradients_are_those_of_logistic_loss_on_normalised_rows():
    counts, y = corpus(3, texts=60)
    sample, rng = Sample.of(tclf.TrainingSet(counts, Labels.of(y))), np.random.default_rng(1)
    network = Network(rng.normal(size=(3, 2)), rng.normal(size=2), sample.floor)
    coefficients, bias = rng.normal(size=sample.places.shape), rng.normal(size=3)

    def loss(rows):
        weights = network.layers(network.inputs(*sample.rates))[1][sample.places]
        total = 0
        for at in range(3):
            features = normalize(sample.local.toarray() * weights[:, at])
            margins = (features @ coefficients[:, at] + bias[at]) * (2 * sample.labels[:, at] - 1)
            total += (np.log1p(np.exp(-margins)) * sample.shares[:, at])[rows].sum()
        return total

    held = sample.held_back.ravel()
    parameters = [
        (network.first, held),
        (network.second, held),
        (coefficients, ~held),
        (bias, ~held),
    ]
    for (values, rows), found in zip(
        parameters, gradients(network, coefficients, bias, sample), strict=True
    ):
        for place in list(np.ndindex(values.shape))[:6]:
            before = loss(rows)
            values[place] += 1e-6
            assert (loss(rows) - before) / 1e-6 == pytest.approx(found[place], rel=1e-3, abs=1e-5)
            values[place] -= 1e-6


@pytest.mark.parametrize(("classes", "most_counts"), [(2, 60_000), (9, 3000)])
def test_it_learns_to_favour_telling_terms(classes, most_counts, monkeypatch):
    monkeypatch.setattr(moreo2020, "MOST_COUNTS", most_counts)
    scheme = tclf.create("weightings", "ltw:norm=none").fit(*corpus(classes))
    weights = scheme.transform(np.ones((1, classes + 20))).toarray()[0]
    assert weights[:classes].min() > 2 * weights[classes:].max()
