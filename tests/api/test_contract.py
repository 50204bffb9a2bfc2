"""`TextClassifier` where scikit-learn's own estimators would stand."""

import inspect

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import accuracy_score
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import tclf
from synthetic import corpus, write_csv
from tclf import TextClassifier
from tclf.cli.train import train

TEXTS, LABELS = corpus(120)
WEIGHTS = np.random.default_rng(0).uniform(0.1, 5, 120)
FRAME = pd.DataFrame({"subject": corpus(120, seed=1)[0], "body": TEXTS, "id": range(120)})


def test_the_parameters_are_trains_options():
    parameters = TextClassifier().get_params().keys()
    assert parameters <= inspect.signature(train).parameters.keys()
    assert {"scheme", "folds", "time_column", "precision", "max_size"} <= parameters


def test_sample_weights_act_as_in_a_scikit_learn_pipeline():
    ours = TextClassifier(scheme="tfidf:idf=smooth", tokenizer="sklearn")
    ours.fit(TEXTS, LABELS, sample_weight=WEIGHTS)
    theirs = make_pipeline(TfidfVectorizer(), LinearSVC(tol=1e-8))
    theirs.fit(TEXTS, LABELS, linearsvc__sample_weight=WEIGHTS)
    new, truth = corpus(120, seed=2)
    expected = theirs.decision_function(new)
    np.testing.assert_allclose(ours.decision_function(new), expected, atol=0.03)
    accuracy = accuracy_score(truth, ours.predict(new), sample_weight=WEIGHTS)
    assert ours.score(new, truth, WEIGHTS) == pytest.approx(accuracy)


def test_a_weight_of_zero_is_as_if_the_text_were_absent():
    weighted = TextClassifier().fit(TEXTS, LABELS, sample_weight=np.arange(120) < 80)
    without = TextClassifier().fit(TEXTS[:80], LABELS[:80])
    np.testing.assert_allclose(weighted.predict_proba(TEXTS), without.predict_proba(TEXTS))


@pytest.mark.parametrize("weights", [WEIGHTS[:5], -WEIGHTS, 0 * WEIGHTS])
def test_bad_weights_are_refused(weights):
    with pytest.raises(ValueError, match="weight"):
        TextClassifier().fit(TEXTS, LABELS, sample_weight=weights)


def test_metadata_is_routed_through_searches_and_pipelines():
    class Spy(TextClassifier):
        def fit(self, X, y, groups=None, *, sample_weight=None):
            seen.append((len(groups), len(sample_weight)))
            return super().fit(X, y, groups, sample_weight=sample_weight)

    seen, metadata = [], {"groups": np.arange(120) // 10, "sample_weight": WEIGHTS}
    with sklearn.config_context(enable_metadata_routing=True):
        model = Spy().set_fit_request(groups=True, sample_weight=True)
        pipeline = make_pipeline(model.set_score_request(sample_weight=True))
        search = GridSearchCV(pipeline, {"spy__min_df": [1]}, cv=GroupKFold(2))
        search.fit(TEXTS, LABELS, **metadata)
        with pytest.raises(ValueError, match="not explicitly set"):
            cross_validate(TextClassifier(), TEXTS, LABELS, params={"sample_weight": WEIGHTS})
    assert seen == [(60, 60), (60, 60), (120, 120)]


def test_data_frames_flow_through_a_pipeline_with_pandas_output():
    columns = make_column_transformer(("passthrough", ["subject", "body"]))
    pipeline = make_pipeline(columns, TextClassifier()).set_output(transform="pandas")
    joined = list(FRAME["subject"] + "\n" + FRAME["body"])
    expected = TextClassifier().fit(joined, LABELS).predict_proba(joined)
    assert (pipeline.fit(FRAME, LABELS).predict_proba(FRAME) == expected).all()


def test_set_output_leaves_sparse_features_sparse():
    pipeline = make_pipeline(tclf.Vectorizer(), LinearSVC()).set_output(transform="pandas")
    assert pipeline.fit(TEXTS, LABELS).score(TEXTS, LABELS) > 0.9
    counted = make_pipeline(tclf.create("weightings", "tf-rf")).set_output(transform="default")
    assert counted.fit_transform(np.eye(2), [0, 1]).nnz == 2


def test_a_model_finds_its_columns_in_a_wider_data_frame(cli, tmp_path):
    data = write_csv(tmp_path / "d.csv", **FRAME.to_dict("list"), label=LABELS)
    cli("train", data, "--text", "subject,body", "-o", tmp_path / "m")
    model, joined = tclf.load(tmp_path / "m"), list(FRAME["subject"] + "\n" + FRAME["body"])
    shuffled = FRAME[["id", "body", "subject"]]
    assert (model.predict_proba(shuffled) == model.predict_proba(joined)).all()
    assert model.score(shuffled, LABELS) == model.score(joined, LABELS)
    with pytest.raises(tclf.InputError, match="text columns, 'subject', 'body'"):
        model.predict(FRAME[["body"]])


def test_a_column_of_numbers_is_not_taken_for_text():
    with pytest.raises(tclf.InputError, match="'id'"):
        TextClassifier().fit(FRAME, LABELS)
