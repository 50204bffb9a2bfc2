"""Schemes and selectors against the papers' own figures, and against other libraries."""

from itertools import product
from math import log, log10

import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.metrics import mutual_info_score

import tclf
from tclf.base.labels import Labels
from tclf.features.selection import Cut
from tclf.features.training import TrainingSet
from tclf_plugins import pedregosa2011, soucy2005

CARVALHO = tclf.TermStats.from_table([[27, 10], [5, 25]], class_sizes=[30, 70])


def weights(spec, stats):
    return tclf.create("weightings", spec).set_params(positive=0).global_weights(stats)


def random_counts(classes=3, documents=40, terms=25):
    rng = np.random.default_rng(classes)
    counts = rng.poisson(rng.random(terms) ** 3 + 0.02, (documents, terms))
    counts[:, 0] += counts.sum(1) == 0
    labels = np.r_[np.arange(classes), rng.integers(classes, size=documents - classes)]
    return sparse.csr_matrix(counts[:, counts.any(0)], dtype=np.float32), labels


def weighted_by(spec, counts, labels, matrix=None):
    scheme, labels = tclf.create("weightings", spec), Labels.of(labels)
    stats = tclf.TermStats.of(counts, labels)
    values = scheme.global_weights(stats)
    return tclf.Weighted(stats, scheme, values, labels.indicator, lambda: matrix)


@pytest.mark.parametrize(
    ("spec", "printed"),
    [
        ("delta-tfidf", [-3.6510, 0.0995]),
        ("tf-rf", [2.8875, 1.2630]),
        ("tf-igm:lam=1", [1 + 0.7297, 1 + 0.5556]),
        ("tf-igm-imp:lam=1", [1 + 0.7288, 1 + 0.5501]),
        # The table has the first IDF in base 10, and leaves the logarithm out of the last value.
        ("tfidf", [0.4949 * log(10), 1.0498]),
        ("tf-idf-icf", [0.4949 * log(10), 1.0498]),
        ("tf-idfc-rf", [20.9128, np.log2(21.7681 / 65**0.5) * 65**0.5]),
    ],
)
def test_carvalho_table_4(spec, printed):
    assert weights(spec, CARVALHO) == pytest.approx(printed, abs=2e-4)


@pytest.mark.parametrize(
    ("spec", "base", "printed"),
    [
        ("tfidf", log(2), [5.442, 5.644, 5.718, 2.411]),
        ("tf-rf", 1, [4.644, 1.807, 1.893, 3.446]),
        ("iqf-qf-icf", 1, [57.938, 33.102, 25.864, 17.865]),
        ("tf-dc", 1, [1.0, 0.515, 0.344, 0.691]),
    ],
)
def test_wang_2015_table_1(spec, base, printed):
    table = np.transpose([[23, 0, 0, 0], [12, 8, 0, 0], [12, 4, 3, 0], [169, 10, 3, 6]])
    stats = tclf.TermStats.from_table(table, [250] * 4)
    assert weights(spec, stats) / base == pytest.approx(printed, abs=1e-3)


def test_confweight_by_hand():
    centre, half = soucy2005.interval(np.array([27.0, 5]), np.array([30.0, 70]))
    assert [centre[0] - half[0], centre[1] + half[1]] == pytest.approx([0.7358, 0.1602], abs=1e-4)
    assert weights("confweight", CARVALHO) == pytest.approx([0.7158**2, 0], abs=1e-4)


@pytest.mark.parametrize(("positive", "size"), [(None, 10), (0, 40), (1, 10), (2, 10)])
def test_a_tie_for_the_top_class_goes_to_the_positive_class_or_the_smallest(positive, size):
    stats = tclf.TermStats.from_table([[4], [4], [1]], [40, 10, 5]).with_positive(positive)
    improved = tclf.create("weightings", "tf-igm-imp").global_weights(stats)
    assert improved == pytest.approx([1 + 7 * 4 / (4 + 8 + 3 + log10(size / 4))])
    mono = tclf.create("weightings", "tf-mono").global_weights(stats)
    assert mono == pytest.approx([1 + 7 * 4 / size * (1 - 5 / (55 - size))])


@pytest.mark.parametrize(
    ("spec", "settings"),
    [
        ("tfidf:idf=smooth", {}),
        ("tfidf:idf=plus-one:norm=l1", {"smooth_idf": False, "norm": "l1"}),
        ("tfidf:idf=smooth:local=log", {"sublinear_tf": True}),
        ("tf", {"use_idf": False}),
    ],
)
def test_tfidf_agrees_with_scikit_learn(spec, settings):
    counts, _ = random_counts()
    expected = TfidfTransformer(**settings).fit_transform(counts.astype(float))
    ours = tclf.create("weightings", spec).fit_transform(counts)
    np.testing.assert_allclose(ours.toarray(), expected.toarray(), rtol=1e-6)


def test_every_smart_triple_agrees_with_gensim():
    from gensim.matutils import Sparse2Corpus, corpus2dense
    from gensim.models import TfidfModel

    counts, _ = random_counts()
    bags = list(Sparse2Corpus(counts, documents_columns=False))
    for triple in map("".join, product("nbldaL", "nftp", "nc")):
        expected = corpus2dense(TfidfModel(bags, smartirs=triple)[bags], counts.shape[1]).T
        ours = tclf.create("weightings", f"smart:triple={triple}").fit_transform(counts)
        np.testing.assert_allclose(ours.toarray(), expected, rtol=1e-5, err_msg=triple)


def test_log_entropy_agrees_with_gensim_but_for_its_extra_document():
    from gensim.matutils import Sparse2Corpus, corpus2dense
    from gensim.models import LogEntropyModel

    counts, _ = random_counts()
    bags = list(Sparse2Corpus(counts, documents_columns=False))
    expected = corpus2dense(LogEntropyModel(bags)[bags], counts.shape[1]).T
    one_more = sparse.vstack([counts, sparse.csr_matrix((1, counts.shape[1]))])
    ours = tclf.create("weightings", "log-entropy").fit(one_more).transform(counts)
    np.testing.assert_allclose(ours.toarray(), expected, rtol=1e-5)


def test_information_gain_agrees_with_scikit_learn():
    counts, labels = random_counts(classes=2)
    expected = [mutual_info_score(labels, held) / log(2) for held in counts.toarray().T > 0]
    stats = tclf.TermStats.of(counts, Labels.of(labels))
    assert tclf.create("selectors", "ig").pooled_scores(stats) == pytest.approx(expected)


@pytest.mark.parametrize("classes", [2, 3, 20])
@pytest.mark.parametrize("block", [1 << 20, 1000])
def test_sklearn_chi2_is_the_same_to_the_last_bit(classes, block, monkeypatch):
    monkeypatch.setattr(pedregosa2011, "BLOCK_CELLS", block)
    counts, labels = random_counts(classes, documents=300, terms=200)
    matrix = tclf.create("weightings", "tfidf").fit_transform(counts)
    selector = tclf.create("selectors", "sklearn-chi2")
    scores = selector.weighted_scores(weighted_by("tfidf", counts, labels, matrix))
    np.testing.assert_array_equal(scores, chi2(matrix, labels)[0])


@pytest.mark.filterwarnings("ignore:invalid value")
def test_sklearn_chi2_keeps_the_terms_that_selectkbest_keeps():
    counts, labels = random_counts(classes=2)
    # Copies make ties, and a term in every document has an IDF of 0, which makes a NaN.
    counts = sparse.hstack([counts, np.ones((40, 1)), counts], format="csr", dtype=np.float32)
    scheme, selector = tclf.create("weightings", "tfidf"), tclf.create("selectors", "sklearn-chi2")
    training, matrix = TrainingSet(counts, Labels.of(labels)), scheme.fit_transform(counts)
    for k in (1, 7, 20, counts.shape[1] - 1):
        expected = SelectKBest(chi2, k=k).fit(matrix, labels).get_support(indices=True)
        assert training.select(scheme, Cut(selector, k)).tolist() == expected.tolist()


def test_sklearn_chi2_declines_signed_weights():
    counts, labels = random_counts()
    weighted = weighted_by("tf", counts, labels, -counts)
    with pytest.raises(tclf.Unsuitable, match="negative"):
        tclf.create("selectors", "sklearn-chi2").weighted_scores(weighted)


@pytest.mark.parametrize(
    ("selector", "scheme", "values", "expected"),
    [
        ("weight-threshold", "tfidf2", [-4, 1, 2], [-1, 0.25, 0.5]),
        ("weight-threshold", "delta-tfidf", [-4, 1, 2], [1, 0.25, 0.5]),
        ("weight-threshold:scale=none", "delta-tfidf", [-4, 1, 2], [4, 1, 2]),
        ("weight-threshold", "confweight", [0, 0], [0, 0]),
    ],
)
def test_weight_threshold(selector, scheme, values, expected):
    scheme = tclf.create("weightings", scheme)
    weighted = tclf.Weighted(CARVALHO, scheme, np.array(values, float), None, None)
    assert tclf.create("selectors", selector).weighted_scores(weighted).tolist() == expected
