import pickle

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import tclf
from synthetic import corpus
from tclf.base.labels import Labels


@pytest.mark.parametrize("norm", ["l2", "l1", None])
def test_it_can_give_what_tfidf_vectorizer_gives(norm):
    texts, new = corpus()[0], corpus(seed=1, terms=900)[0]
    shared = {"min_df": 2, "stop_words": ["w0"]}
    theirs = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, norm=norm, **shared).fit(texts)
    scheme = f"tfidf:idf=smooth:local=log:norm={norm or 'none'}"
    ours = tclf.Vectorizer(scheme=scheme, tokenizer="sklearn", ngrams=(1, 2), **shared).fit(texts)
    assert list(ours.get_feature_names_out()) == list(theirs.get_feature_names_out())
    reloaded = pickle.loads(pickle.dumps(ours))
    assert abs(reloaded.transform(new) - theirs.transform(new)).max() < 1e-12


def test_it_and_a_bare_scheme_work_in_grid_search():
    texts, labels = corpus()
    searches = [
        (
            make_pipeline(tclf.Vectorizer(), LinearSVC()),
            {"vectorizer__scheme": ["tf", "tf-igm:lam=5"]},
        ),
        (
            make_pipeline(CountVectorizer(), tclf.create("weightings", "tf-igm"), LinearSVC()),
            {"igm__lam": [0, 5]},
        ),
    ]
    by_name, by_object = (
        GridSearchCV(*search, cv=3).fit(texts, labels).cv_results_["mean_test_score"]
        for search in searches
    )
    assert by_name == pytest.approx(by_object, abs=0.004) and by_name[0] != by_name[1]


def test_document_length_is_taken_before_selection_and_ties_break_by_term():
    vectorizer = tclf.Vectorizer(scheme="tf:local=relative:norm=none", features=1)
    X = vectorizer.fit_transform(["z b b c", "c a y y"], [0, 1])
    assert list(vectorizer.get_feature_names_out()) == ["a"]
    assert X.toarray().tolist() == [[0], [0.25]]


def test_a_supervised_scheme_asks_for_labels():
    with pytest.raises(ValueError, match="requires y"):
        tclf.Vectorizer(scheme="tf-rf").fit(["a", "b"])


def test_statistics_add_up_across_parts_of_a_corpus():
    texts, names = corpus()
    counts, labels = tclf.count_terms(texts)[0], Labels.of(names)
    whole = tclf.TermStats.of(counts, labels)
    first, second = (
        tclf.TermStats.of(counts[r], labels.take(r)) for r in np.split(np.arange(300), 2)
    )
    for field in "tp", "tn", "class_tf", "df", "tf_log_tf", "class_tokens", "n_documents":
        assert getattr(first + second, field) == pytest.approx(getattr(whole, field))
    assert np.array_equal(whole.tp, labels.members.astype(float) @ (counts.toarray() > 0))
