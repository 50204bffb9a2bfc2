"""Naive Bayes against scikit-learn's, and other people's classifiers on the general path."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import RidgeClassifier
from sklearn.naive_bayes import ComplementNB, GaussianNB, MultinomialNB
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator
from sklearn.utils.validation import validate_data

import tclf
from synthetic import corpus


@pytest.mark.parametrize("classes", [2, 9])
@pytest.mark.parametrize(
    ("name", "theirs"), [("multinomial-nb", MultinomialNB), ("complement-nb", ComplementNB)]
)
def test_naive_bayes_gives_scikit_learns_log_odds(name, theirs, classes):
    texts, labels = corpus(200, classes)
    X = tclf.Vectorizer().fit_transform(texts)
    ours = tclf.create("classifiers", f"{name}:alpha=0.3").fit(X, labels)
    expected = theirs(alpha=0.3).fit(X, labels).predict_joint_log_proba(X)
    coef, intercept = ours.linear_form()
    for scores in ours.class_scores(X), X @ coef.T + intercept:
        assert scores - scores[:, :1] == pytest.approx(expected - expected[:, :1])


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["linear-svm", "logistic", "multinomial-nb", "complement-nb"])
def test_it_passes_scikit_learns_estimator_checks(name):
    results = check_estimator(tclf.create("classifiers", name), on_fail=None)
    failed = {result["check_name"] for result in results if result["status"] == "failed"}
    # That check passes a dict of class weights; these classifiers take only "balanced".
    assert len(results) > 40 and failed <= {"check_class_weight_classifiers"}


def with_wide_indices(X):
    wide = sparse.csr_array(X)
    wide.indices, wide.indptr = X.indices.astype(np.int64), X.indptr.astype(np.int64)
    return wide


@pytest.mark.parametrize("name", ["linear-svm", "logistic", "multinomial-nb", "knn"])
@pytest.mark.parametrize(
    "form", [with_wide_indices, sparse.csc_matrix, sparse.coo_array, sparse.csr_matrix.toarray]
)
def test_any_form_of_a_matrix_gives_the_same_fit(name, form):
    texts, labels = corpus(90, 3)
    X, y = tclf.Vectorizer().fit_transform(texts), np.unique(labels, return_inverse=True)[1]
    classifier = tclf.create("classifiers", name)
    expected = tclf.class_scores(classifier.fit(X, y), X)
    scores = tclf.class_scores(tclf.fit_learner(classifier, form(X), y, None), form(X))
    assert scores == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("y", [[0, 1], [0, 1, -1], [1, 2, 3], [0, 0.5, 1]])
def test_labels_that_are_not_a_class_number_for_each_row_are_refused(y):
    with pytest.raises(ValueError, match="class number"):
        tclf.fit_learner(tclf.create("classifiers", "logistic"), sparse.eye(3), np.array(y), None)


def test_a_classifier_that_needs_dense_input_gets_it():
    [row] = tclf.compare(*corpus(), schemes="tf", classifiers=GaussianNB(), features=50).rows
    assert row.status == "ok" and row.score("accuracy") > 0.5


class Plain(ClassifierMixin, BaseEstimator):
    """Scores its first class by whether it was given sparse input throughout."""

    def fit(self, X, y):
        self.classes_, self.sparse_ = np.unique(y), sparse.issparse(X)
        return self

    def predict(self, X):
        return np.full(X.shape[0], 0 if self.sparse_ and sparse.issparse(X) else 1)


class Tagged(Plain):
    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = False
        return tags


class Validating(Plain):
    def fit(self, X, y):
        return super().fit(*validate_data(self, X, y))


@pytest.mark.parametrize(("kind", "got_sparse"), [(Plain, 1), (Tagged, 0), (Validating, 0)])
def test_a_classifier_gets_sparse_input_unless_it_says_otherwise(kind, got_sparse):
    X = sparse.eye(2, format="csr")
    learner = tclf.fit_learner(kind(), X, np.array([0, 1]), None)
    assert learner.sparse_ == got_sparse
    assert tclf.class_scores(learner, X).argmax(1).tolist() == [1 - got_sparse] * 2


@pytest.mark.parametrize("classes", [2, 6])
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("multinomial-nb", MultinomialNB()),
        ("complement-nb", ComplementNB()),
        ("svm:gamma=1", SVC(gamma=1, break_ties=True)),
        (RidgeClassifier(), RidgeClassifier()),
    ],
)
def test_sample_weights_reach_the_classifier(ours, theirs, classes):
    texts, labels = corpus(120, classes)
    weights = np.where(np.array(labels) == labels[0], 8.0, 0.2)
    model = tclf.TextClassifier(scheme="tf", classifier=ours)
    unweighted = model.fit(texts, labels).predict(texts)
    predicted = model.fit(texts, labels, sample_weight=weights).predict(texts)
    X = tclf.Vectorizer(scheme="tf").fit_transform(texts)
    assert list(predicted) == list(theirs.fit(X, labels, sample_weight=weights).predict(X))
    assert list(predicted) != list(unweighted)


@pytest.mark.parametrize(("classifier", "name"), [("knn", "NearestNeighbours"), (Plain(), "Plain")])
def test_a_classifier_that_cannot_use_sample_weights_is_named(classifier, name):
    texts, labels = corpus(40)
    with pytest.raises(ValueError, match=f"{name} takes no sample_weight"):
        tclf.TextClassifier(classifier=classifier).fit(
            texts, labels, sample_weight=np.arange(1, 41)
        )


@pytest.mark.parametrize("classifier", ["multinomial-nb", MultinomialNB()])
def test_signed_weights_with_naive_bayes_are_skipped_with_the_reason(classifier):
    rows = tclf.compare(
        *corpus(classes=2), schemes="delta-tfidf,tf", classifiers=classifier, positive="c1"
    ).rows
    assert [row.status for row in rows] == ["skipped", "ok"]
    assert "negative weights" in rows[0].reason


def test_balanced_class_weights_find_more_of_a_rare_class():
    texts, labels = corpus(600, 2, shares=[0.93, 0.07])
    found = []
    for class_weight in None, "balanced":
        [row] = tclf.compare(
            texts, labels, schemes="tfidf", classifiers="logistic", class_weight=class_weight
        ).rows
        found.append(np.sum(np.array(row.predictions.decode()) == "c1"))
    assert found[1] > 2 * found[0]
