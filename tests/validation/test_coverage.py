import numpy as np
import pytest
from statsmodels.stats.proportion import proportion_confint

from tclf.base.labels import Labels
from tclf.validation.coverage import GivenLabels


def drawn(seed, texts=3000, copies=1, wrong_labels=0.0):
    """Calibrated answers: each is right with its probability, unless its label is wrong."""
    rng = np.random.default_rng(seed)
    chances = 1 - 0.5 * rng.random(texts) ** 4
    right = rng.random(texts) < chances * (1 - wrong_labels)
    units = np.repeat(np.arange(texts), copies)
    truth, given = Labels((0, 1), right[units].astype(int)), Labels((0, 1), np.ones_like(units))
    return GivenLabels(truth, given, chances[units], units), chances, right


def test_a_cutoff_by_counting():
    given, chances, right = drawn(0)
    sure, cutoff = chances >= 0.8, given.at(0.8)
    assert cutoff.coverage == sure.mean() and cutoff.precision == right[sure].mean()
    expected = proportion_confint(right[sure].sum(), sure.sum(), method="wilson")
    assert cutoff.interval == pytest.approx(expected)
    assert given.at(1.001) == (1.001, 0, None, None)


@pytest.mark.parametrize("seed", range(5))
def test_the_threshold_has_a_95_percent_bound_and_is_stricter_only_where_that_is_cheap(seed):
    given, chances, right = drawn(seed)
    hits = np.cumsum(right[np.argsort(-chances)])
    bounds = proportion_confint(hits, np.arange(1, 3001), alpha=0.1, method="wilson")[0]
    answered = round(3000 * given.promising(0.95).coverage)
    assert bounds[answered - 1] >= 0.95 - 1e-5
    bounded = np.flatnonzero(bounds >= 0.95 - 1e-5)[-1] + 1
    unbounded = np.flatnonzero(hits / np.arange(1, 3001) >= 0.95)[-1] + 1
    assert min(bounded - 1, unbounded - 0.04 * 3000) <= answered <= bounded


def test_the_true_precision_nearly_always_meets_the_goal():
    held = 0
    for seed in range(100):
        given, chances, _ = drawn(seed, texts=1000)
        held += chances[chances >= given.promising(0.95).min_probability].mean() >= 0.95
    assert held >= 95


def test_copies_add_no_evidence():
    once, often = (drawn(1, 500, copies)[0] for copies in (1, 6))
    assert often.best_promise() == pytest.approx(once.best_promise())


def test_equal_probabilities_are_never_parted():
    right = np.arange(400) < 300
    labels = Labels((0, 1), right.astype(int)), Labels((0, 1), np.ones(400, int))
    assert GivenLabels(*labels, np.full(400, 0.75), np.arange(400)).promising(0.9) is None


def test_wrong_labels_leave_a_floor_and_hard_texts_do_not():
    assert drawn(2)[0].error_floor() is None
    assert drawn(2, wrong_labels=0.08)[0].error_floor() == pytest.approx(0.08, abs=0.025)
