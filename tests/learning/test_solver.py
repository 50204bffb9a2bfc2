"""The linear solver against liblinear and scikit-learn's logistic regression."""

import warnings

import numpy as np
import pytest
from scipy import sparse
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC
from sklearn.utils.class_weight import compute_class_weight

import tclf
from synthetic import corpus
from tclf.base.labels import Labels
from tclf.features.selection import Cut
from tclf.features.training import TrainingSet
from tclf.learning import descent, newton, packing
from tclf.learning.batch import fit_one, fit_setups
from tclf.learning.setup import Setup

CLASSIFIERS = {"squared-hinge": "linear-svm", "hinge": "linear-svm:loss=hinge", "log": "logistic"}
CASES = {
    "usual": {},
    "unnormalised": {"scheme": "tfidf:norm=none"},
    "unbalanced": {"rare": True},
    "balanced weights": {"rare": True, "class_weight": "balanced"},
    "empty rows": {"features": 12},
    "tiny C": {"C": 1e-4},
    "huge C": {"C": 1e4},
    "norm before selection": {"features": 100, "first": True, "scheme": "tf-rf:norm=l1", "C": 30},
}


def split(classes, rare=False, seed=0):
    shares = np.array([12, *[1] * (classes - 1)]) / (11 + classes) if rare else None
    texts, labels = corpus(1600, classes, seed, terms=900, shares=shares)
    counts, _ = tclf.count_terms(texts)
    training = TrainingSet(counts, Labels.of(labels), np.arange(400))
    return training, training.restrict(counts, np.arange(400, 1600))


def reference(loss, C, class_weight):
    if loss == "log":
        return LogisticRegression(
            C=C, class_weight=class_weight, solver="newton-cg", tol=1e-10, max_iter=1000
        )
    return LinearSVC(
        C=C,
        class_weight=class_weight,
        loss=loss.replace("-", "_"),
        dual=loss == "hinge",
        tol=1e-6 if loss == "hinge" else 1e-10,
        max_iter=200_000,
        random_state=0,
    )


def objective(X, y, coef, intercept, loss, C, class_weight):
    weights = compute_class_weight(class_weight, classes=np.unique(y), y=y)
    scores, penalty = X @ coef.T + intercept, (coef**2).sum() / 2
    if loss == "log":
        scores = np.hstack([0 * scores, scores]) if len(coef) == 1 else scores
        return penalty - C * weights[y] @ log_softmax(scores, axis=1)[np.arange(len(y)), y]
    inside = (y == 1)[:, None] if len(coef) == 1 else y[:, None] == np.arange(len(coef))
    costs = weights[y][:, None] if len(coef) == 1 else np.where(inside, weights, 1)
    errors = np.maximum(1 - np.where(inside, scores, -scores), 0) ** (1 if loss == "hinge" else 2)
    return penalty + (intercept**2).sum() / 2 + C * (costs * errors).sum()


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("loss", CLASSIFIERS)
def test_it_reaches_the_same_objective_and_predictions(loss, case, classes):
    settings = CASES[case].get
    C, class_weight = settings("C", 1.0), settings("class_weight")
    training, held_out = split(classes, settings("rare"))
    scheme = tclf.create("weightings", settings("scheme", "tfidf"))
    selector = tclf.create("selectors", "chi2")
    cut = Cut(selector, settings("features"), None, settings("first", False))
    classifier = tclf.create("classifiers", CLASSIFIERS[loss])
    outcome = fit_one(
        training,
        Setup(classifier.set_params(C=C, class_weight=class_weight), scheme, cut),
        held_out,
    )

    features, y = outcome.representation, training.truth.values
    X = features.transform(training.counts)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        theirs = reference(loss, C, class_weight).fit(X, y)
    coef, intercept = outcome.coef.astype(float), outcome.intercept
    if classes == 2:
        coef, intercept = np.diff(coef, axis=0), np.diff(intercept)
    problem = loss, C, class_weight
    assert outcome.note is None
    assert objective(X, y, coef, intercept, *problem) <= 1.001 * objective(
        X, y, theirs.coef_, theirs.intercept_, *problem
    )
    # Where the true scores tie, as hinge's do on empty rows, either class is right.
    true_scores = theirs.decision_function(features.transform(held_out))
    true_scores = np.c_[-true_scores, true_scores] / 2 if classes == 2 else true_scores
    chosen = true_scores[np.arange(len(true_scores)), outcome.scores.argmax(1)]
    assert np.mean(chosen >= true_scores.max(1) - 1e-6 * np.abs(true_scores).max()) >= 0.995
    if case == "empty rows":
        assert (np.diff(X.indptr) == 0).mean() > 0.1


@pytest.mark.parametrize("loss", CLASSIFIERS)
def test_a_lane_is_the_same_to_the_bit_whatever_is_beside_it(loss):
    training, held_out = split(2)
    classifier, selector = CLASSIFIERS[loss], tclf.create("selectors", "chi2")
    setups = [
        Setup(
            tclf.create("classifiers", f"{classifier}:C={C}"),
            tclf.create("weightings", scheme),
            Cut(selector, features),
        )
        for scheme in ("tf", "tf-rf:pooling=per-class", "tf-igm")
        for features in (20, 200, None)
        for C in (0.1, 5)
    ]
    together = dict(fit_setups(training, setups, held_out))
    for setup in setups:
        assert np.array_equal(fit_one(training, setup, held_out).scores, together[setup].scores)


def test_per_class_weights_give_each_class_its_own_classifier():
    training, held_out = split(4)
    scheme = tclf.create("weightings", "tf-rf:pooling=per-class")
    outcome = fit_one(training, Setup(tclf.create("classifiers", "linear-svm"), scheme), held_out)
    for number, name in enumerate(training.truth.names):
        one_sided = tclf.create("weightings", f"tf-rf:positive={name}")
        X = one_sided.fit_transform(training.counts, training.truth.decode())
        theirs = LinearSVC(tol=1e-8).fit(X, training.truth.values == number)
        expected = theirs.decision_function(one_sided.transform(held_out))
        assert outcome.scores[:, number] == pytest.approx(expected, abs=0.02)


def test_weights_too_far_apart_for_float32_are_still_solved_rightly():
    class Steep(tclf.Weighting):
        def term_weights(self, stats):
            return 10.0 ** -np.minimum(3 * stats.df, 90)

    training, held_out = split(3)
    outcome = fit_one(training, Setup(tclf.create("classifiers", "linear-svm"), Steep()), held_out)
    features = outcome.representation
    theirs = LinearSVC(tol=1e-8).fit(features.transform(training.counts), training.truth.values)
    assert outcome.scores == pytest.approx(
        theirs.decision_function(features.transform(held_out)), abs=0.02
    )


@pytest.mark.parametrize("classifier", CLASSIFIERS.values())
def test_non_convergence_is_reported(classifier, monkeypatch):
    monkeypatch.setattr(newton, "MAX_STEPS", 1)
    for loss, rules in descent.LOSSES.items():
        monkeypatch.setitem(descent.LOSSES, loss, rules._replace(most_passes=2))
    [row] = tclf.compare(*corpus(), schemes="tf:norm=none", classifiers=f"{classifier}:C=100").rows
    assert row.status == "ok" and "did not converge" in row.reason


def test_a_c_beyond_the_solver_is_refused():
    with pytest.raises(tclf.InputError, match=r"C must be from 1e-12 to 1e\+10"):
        tclf.compare(*corpus(), schemes="tf", classifiers="linear-svm:C=1e30")


@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("loss", CLASSIFIERS)
def test_a_row_of_weight_three_counts_as_three_rows(loss, classes, class_weight):
    texts, labels = corpus(150, classes)
    X, y = tclf.Vectorizer().fit_transform(texts), np.unique(labels, return_inverse=True)[1]
    weights = np.where(y == 0, 3, 1) + np.arange(150) % 2
    classifier = tclf.create("classifiers", CLASSIFIERS[loss]).set_params(class_weight=class_weight)
    ours = tclf.fit_learner(classifier, X, y, None, weights.astype(float))
    rows = np.repeat(np.arange(150), weights)
    expected = reference(loss, 1.0, class_weight).fit(X[rows], y[rows]).decision_function(X)
    scores = ours.class_scores(X)
    if classes == 2:
        scores = scores[:, 1] - scores[:, 0]
    elif loss == "log":
        scores = scores - scores.mean(1, keepdims=True)
    assert scores == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("loss", CLASSIFIERS)
def test_odd_little_matrices_reach_the_same_objective(loss, seed):
    """From every term lone, or no term at all, to every term in every row; 18 classes at most."""
    random = np.random.default_rng(seed)
    classes, density = [2, 3, 18][seed % 3], [0, 0.02, 0.3, 1][seed % 4]
    y = np.append(np.arange(classes), random.integers(0, classes, 12))
    X = sparse.csr_matrix(random.normal(size=(len(y), 9)) * (random.random((len(y), 9)) < density))
    ours = tclf.fit_learner(tclf.create("classifiers", CLASSIFIERS[loss]), X, y, None)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        theirs = reference(loss, 1.0, None).fit(X, y)
    coef, intercept = (np.diff(a, axis=0) if classes == 2 else a for a in ours.linear_form())
    best = objective(X, y, theirs.coef_, theirs.intercept_, loss, 1.0, None)
    assert ours.note_ is None
    assert objective(X, y, coef, intercept, loss, 1.0, None) <= 1.001 * best


def test_narrow_tables_and_interrupted_passes_change_no_bit(monkeypatch):
    training, held_out = split(3)
    setup = Setup(tclf.create("classifiers", "linear-svm"), tclf.create("weightings", "tf"))
    usual = fit_one(training, setup, held_out).scores
    monkeypatch.setattr(packing, "NARROW_FROM", 0)
    monkeypatch.setattr(descent, "ENTRIES_PER_CALL", 0)
    assert np.array_equal(fit_one(training, setup, held_out).scores, usual)


def test_warm_starts_end_near_cold_ones():
    training, held_out = split(3)
    scheme = tclf.create("weightings", "tfidf")
    for name in CLASSIFIERS.values():
        setups = [Setup(tclf.create("classifiers", f"{name}:C={C}"), scheme) for C in (0.1, 1, 10)]
        for setup, warm in fit_setups(training, setups, held_out, rough=True):
            cold = fit_one(training, setup, held_out).scores
            assert np.mean(warm.scores.argmax(1) == cold.argmax(1)) > 0.95
