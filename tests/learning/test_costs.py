"""What a fit is charged for. The clock is a counter, so nothing here is timed."""

from itertools import count

import pytest

import tclf
from synthetic import corpus
from tclf.base import clock
from tclf.base.labels import Labels
from tclf.features.training import TrainingSet
from tclf.learning.batch import fit_all
from tclf.learning.setup import Setup


@pytest.fixture
def ticking(monkeypatch):
    monkeypatch.setattr(clock, "perf_counter", count().__next__)
    monkeypatch.setattr(clock, "_thread", type(clock._thread)())


def test_nested_pauses_are_left_out(ticking):
    watch = clock.Stopwatch()
    clock.pause()
    clock.pause()
    clock.resume()
    for _ in range(100):
        clock.perf_counter()
    clock.resume()
    assert watch.lap() == 2


def test_a_fit_that_needs_more_passes_costs_more(ticking):
    texts, labels = corpus(300, 2)
    counts = tclf.count_terms(texts)[0]
    scheme = tclf.create("weightings", "tf")
    setups = [Setup(tclf.create("classifiers", f"linear-svm:C={C}"), scheme) for C in (0.01, 30)]
    training = TrainingSet(counts, Labels.of(labels))
    fit_all(training, setups, counts)  # Loads the kernels, which reads the clock too.
    easy, hard = fit_all(training, setups, counts)
    assert hard.seconds > easy.seconds + 0.5
    assert easy.predict_seconds == hard.predict_seconds > 0
