"""Every bundled component passes the authors' checks, and each check catches its own fault."""

import itertools
import re

import numpy as np
import pytest
from scipy import sparse
from sklearn.naive_bayes import GaussianNB
from sklearn.utils.estimator_checks import check_estimator

import tclf
from tclf.base.registry import DISTRIBUTION, KINDS, installed, kind_of
from tclf.testing import check, outcomes

BUNDLED = {
    f"{kind}/{name}": entry.prototype
    for kind in KINDS
    for name, entry in installed().entries[kind].items()
    if entry.provider.name == DISTRIBUTION
}
ticks = itertools.count(1)


def made(base, **members):
    return type("Faulty", (base,), members)()


def scheme(formula, **members):
    return made(tclf.Weighting, term_weights=lambda self, stats: formula(stats), **members)


def transforming(change):
    def transform(self, X):
        return change(X, tclf.Weighting.transform(self, X))

    return made(tclf.Weighting, transform=transform)


def classifier(scores):
    def learn(self, X, y, stats=None):
        self.count_ = y.max() + 1

    def class_scores(self, X):
        return scores(X, np.zeros((X.shape[0], self.count_)))

    return made(tclf.Classifier, learn=learn, class_scores=class_scores)


def emptied(matrix, result):
    matrix.data[:] = 0
    return result


def best(values, count):
    return np.argsort(np.argsort(-values, kind="stable")) < count


def by_name(stats):
    return stats.tp[stats.class_names.index(min(stats.class_names))]


# The component, the first check that it fails, and what the report says.
FAULTS = [
    (made(tclf.Weighting, term_weight=print), "spells its methods", "did you mean term_weights"),
    (scheme(lambda s: np.add(s.tp, 1, out=s.tp)), "inputs unchanged", r"test_checks.py, line \d+"),
    (transforming(emptied), "inputs unchanged", "changed the matrix"),
    (scheme(lambda s: s.tp / s.fp), "in one class only", "NaN or infinity"),
    (scheme(lambda s: np.log(s.n_documents - s.df)), "in every document", "5 of 5 documents"),
    (scheme(lambda s: s.tp / (s.class_sizes - 1)), "a class of one", "account: 'login card'"),
    (scheme(lambda s: s.tp * np.arange(1, 4)[: s.n_classes, None]), "40 classes", "82 more"),
    (scheme(lambda s: s.df / (s.tp.sum(0) == s.df)), "several labels", "wheat"),
    (scheme(lambda s: s.df + next(ticks)), "same result twice", "second fit"),
    (scheme(by_name), "names of classes", "renamed, the weight of 'fun' in 'good fun'"),
    (scheme(lambda s: s.tp[0]), "order of documents", "in reverse"),
    (scheme(lambda s: s.tp, supervised=False), "unsupervised", "with other labels"),
    (transforming(lambda X, out: out.toarray()), "sparse", "dense ndarray"),
    (transforming(lambda X, out: sparse.csr_matrix(out.toarray() + 1)), "sparse", "fills"),
    (transforming(lambda X, out: out / X.shape[0]), "of a batch", "by itself"),
    (made(tclf.Weighting, local_weights=lambda _, tf, d: tf + tf.size), "of a batch", "by itself"),
    (transforming(lambda X, out: out * 2), "fit and transform", "overrides transform, which"),
    (scheme(lambda s: s.df / s.df.max(), termwise=True), "separately", "given in blocks"),
    (scheme(lambda s: best(s.df, 1000), termwise=True), "separately", "the value of 'w"),
    (scheme(lambda s: s.tp.T), "in one class only", "shape"),
    (made(tclf.Selector, term_scores=lambda _, s: s.tp / s.fp), "in one class only", "infinity"),
    (made(tclf.Selector, term_scores=lambda _, s: by_name(s)), "names of classes", "the score of"),
    (str.lower, "returns strings", "not a list of tokens"),
    (lambda text: [len(text)], "returns strings", "not a string"),
    (lambda text: [text.split()[0]], "no words", "IndexError.*\n.*\n.*on the text ''"),
    (lambda text: text.encode("ascii").decode().split(), "any script", "UnicodeEncodeError"),
    (lambda text: [str(next(ticks))], "same result twice", "after another text"),
    (classifier(lambda X, zeros: zeros[:, 0]), "two classes", "document-by-class"),
    (classifier(lambda X, zeros: zeros + (1 if X.sum(1).all() else np.nan)), "empty", "NaN"),
    (classifier(lambda X, zeros: zeros[:, :3]), "40 classes", "shape"),
    (classifier(emptied), "inputs unchanged", "changed the matrix"),
    (classifier(lambda X, zeros: zeros + next(ticks)), "same result twice", "second fit"),
    (classifier(lambda X, zeros: zeros + X.nnz), "of a batch", "by itself"),
]


def failures(component):
    return [outcome for outcome in outcomes(component) if outcome.status == "failed"]


@pytest.mark.parametrize("name", BUNDLED)
def test_bundled_components_pass_every_check(name):
    assert [str(outcome) for outcome in outcomes(BUNDLED[name]) if outcome.status != "ok"] == []


@pytest.mark.filterwarnings("ignore:Estimator .* does not inherit")
@pytest.mark.parametrize("name", [name for name in BUNDLED if name.startswith("weightings/")])
def test_bundled_schemes_pass_the_estimator_checks_of_scikit_learn(name):
    check_estimator(BUNDLED[name], on_skip=None)


@pytest.mark.parametrize(("component", "name", "report"), FAULTS, ids=[row[1] for row in FAULTS])
def test_a_fault_fails_its_check_and_shows_the_input(component, name, report):
    first = failures(component)[0]
    assert name in first.check and first.input
    assert re.search(report, str(first)), first


def test_every_check_is_seen_to_fail_above():
    for component in (tclf.Weighting(), str.split, GaussianNB()):
        names = [name for faulty, name, _ in FAULTS if kind_of(faulty) == kind_of(component)]
        for outcome in outcomes(component):
            assert outcome.status == "ok"
            assert any(name in outcome.check for name in names), outcome


def test_a_fault_that_stops_every_fit_is_told_once():
    assert len(failures(scheme(lambda s: np.add(s.tp, 1, out=s.tp)))) == 1


def test_check_raises_with_the_input():
    with pytest.raises(AssertionError, match=r"(?s)FAILED.*pos: 'good fun'"):
        check(scheme(lambda s: s.tp / s.fp))
    with pytest.raises(tclf.InputError, match="instance"):
        check(tclf.Weighting)


def test_declining_an_input_is_no_failure():
    def two_classes_only(stats):
        if stats.n_classes > 2:
            raise tclf.Unsuitable("it needs two classes")
        return stats.tpr

    statuses = {outcome.check: outcome.status for outcome in outcomes(scheme(two_classes_only))}
    assert statuses["copes with 40 classes"] == "skipped" and "failed" not in statuses.values()


@pytest.mark.parametrize("spec", ["tf-rf:pooling=per-class", "tf-rf:positive=spam"])
def test_settings_that_name_classes_pass(spec):
    assert failures(tclf.create("weightings", spec)) == []
