"""Naive Bayes against scikit-learn's, and other people's classifiers on the general path."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.naive_bayes import ComplementNB, GaussianNB, MultinomialNB
from sklearn.utils.estimator_checks import check_estimator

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
