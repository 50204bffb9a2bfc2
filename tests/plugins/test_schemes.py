"""What tclf does with a scheme's methods and claims."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import tclf
from tclf.base.labels import Labels
from tclf.base.registry import DISTRIBUTION, installed
from tclf.features.pooling import is_termwise
from tclf.testing import check, outcomes
from tclf_plugins.chen2016 import Igm

TEXTS = ["good good fun", "good plot", "a fun cast", "bad plot", "bad bad dull", "a dull cast"] * 2
TEXTS = [f"{text} n{number}" for number, text in enumerate(TEXTS)]
LABELS = (["pos"] * 3 + ["neg"] * 3) * 2


def top_1000(values):
    return np.argsort(np.argsort(-values, kind="stable")) < 1000


class Top(tclf.Weighting):
    def term_weights(self, stats):
        return top_1000(stats.tpr.max(0))


class TopIgm(Igm):
    def term_weights(self, stats):
        return top_1000(super().term_weights(stats))


class TopMoment(Igm):
    """The formula is inherited, but it calls this."""

    def moment(self, stats):
        return np.where(top_1000(stats.df), 1, np.inf)


class TopSelector(tclf.Selector):
    def term_scores(self, stats):
        return top_1000(stats.tpr.max(0))


class LongWords(tclf.Weighting):
    def learn_weights(self, training):
        return np.array([len(term) for term in training.terms], float)


class LearnedCounts(tclf.Weighting):
    def learn_weights(self, training):
        return training.labels.T @ (training.counts > 0)


class Counts(tclf.Weighting):
    def term_weights(self, stats):
        return stats.tp


@pytest.fixture(scope="module")
def wide():
    table = np.random.default_rng(0).poisson(1, (40, 40_000)) + np.eye(40, 1)
    return tclf.TermStats.from_table(table, np.full(40, 20))


def test_a_formula_sees_the_whole_vocabulary_unless_it_says_otherwise(wide):
    assert Top().global_weights(wide).sum() == 1000
    assert TopSelector().pooled_scores(wide).sum() == 1000
    assert tclf.SchemeSelector(scheme=Top()).pooled_scores(wide).sum() == 1000


def test_a_subclass_with_code_of_its_own_does_not_inherit_the_claim(wide):
    assert TopIgm().global_weights(wide).sum() == 1000
    assert (TopMoment().global_weights(wide) > 1).sum() == 1000


def test_every_bundled_formula_runs_in_blocks():
    for entry in installed().entries["weightings"].values():
        scheme = entry.prototype
        has_formula = type(scheme).term_weights is not tclf.Weighting.term_weights
        if entry.provider.name == DISTRIBUTION and has_formula:
            assert is_termwise(scheme), entry.name


@pytest.mark.parametrize("method", ["fit", "transform", "fit_transform", "term_weight"])
def test_code_that_would_never_run_is_refused(method):
    scheme = type("Mine", (tclf.Weighting,), {method: lambda self, X, y=None: X})()
    mine, plain = tclf.compare(TEXTS, LABELS, schemes={"mine": scheme, "tf": "tf"}, folds=2).rows
    if mine.axes["scheme"] != "mine":
        mine, plain = plain, mine
    assert (mine.status, plain.status) == ("failed", "ok") and "never calls" in mine.reason
    for estimator in tclf.Vectorizer(scheme=scheme), tclf.TextClassifier(scheme=scheme):
        with pytest.raises(tclf.InputError, match="never calls"):
            estimator.fit(TEXTS, LABELS)


def test_a_slip_beside_a_formula_that_runs_is_refused_but_a_helper_is_not():
    def having(method):
        return type("Mine", (Counts,), {method: lambda self, *_: 1})()

    tclf.Vectorizer(scheme=having("class_weights")).fit(TEXTS, LABELS)
    with pytest.raises(tclf.InputError, match="did you mean local_weights"):
        tclf.Vectorizer(scheme=having("local_weight")).fit(TEXTS, LABELS)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ("--features 50 --selectors or:positive=nonsense", "positive class"),
        ("--features 50 --selectors dfs:positive=nonsense", "positive class"),
        ("--features 50 --selectors or:local=log", "parameter 'local'"),
        ("--features 50 --selectors or:norm=l1", "parameter 'norm'"),
        ("--schemes tfidf:positive=nonsense", "positive class"),
    ],
)
def test_a_setting_that_can_have_no_effect_is_refused(cli, options, complaint):
    result = cli("compare", *options.split())
    assert result.code == 2 and complaint in result.err


@pytest.mark.parametrize(
    "settings", [{"scheme": "tfidf:positive=x"}, {"selector": "or:positive=x", "features": 2}]
)
def test_estimators_refuse_an_unknown_positive_class(settings):
    for estimator in tclf.Vectorizer, tclf.TextClassifier:
        with pytest.raises(tclf.InputError, match="positive class"):
            estimator(**settings).fit(TEXTS, LABELS)


@pytest.mark.parametrize(("positive", "kept"), [("pos", ["fun", "good"]), ("neg", ["bad", "dull"])])
def test_a_selector_takes_the_side_of_its_positive_class(positive, kept):
    vectorizer = tclf.Vectorizer(selector=f"or:positive={positive}", features=2)
    assert list(vectorizer.fit(TEXTS, LABELS).get_feature_names_out()) == kept


def test_learned_weights_come_from_the_terms():
    vectorizer = tclf.Vectorizer(scheme=LongWords(norm="none")).fit(TEXTS, LABELS)
    assert sorted(vectorizer.transform(["good good fun"]).data) == [3, 8]
    frame = pd.DataFrame({"to": [1, 0], "three": [1, 2]})
    assert LongWords(norm="none").fit_transform(frame, [0, 1]).toarray().tolist() == [
        [2, 5],
        [0, 10],
    ]
    check(LongWords())


@pytest.mark.parametrize(
    "settings", [{}, {"pooling": "mean"}, {"pooling": "per-class"}, {"positive": "neg"}]
)
def test_learned_weights_are_pooled_as_a_formulas_are(settings):
    learned, formula = (
        tclf.Vectorizer(scheme=scheme(**settings)).fit_transform(TEXTS, LABELS).toarray()
        for scheme in (LearnedCounts, Counts)
    )
    assert learned == pytest.approx(formula)


def test_a_learned_scheme_can_select():
    selector = tclf.SchemeSelector(scheme=LongWords())
    vectorizer = tclf.Vectorizer(selector=selector, features=4).fit(TEXTS, LABELS)
    assert list(vectorizer.get_feature_names_out()) == ["cast", "dull", "good", "plot"]


def test_a_learner_sees_only_training_rows_and_cannot_harm_the_others():
    seen = []

    class Vandal(tclf.Weighting):
        def learn_weights(self, training):
            seen.append([term for term in training.terms if term.startswith("n")])
            training.counts.data[:] = training.counts.indices[:] = training.labels[:] = 0
            return np.ones(len(training.terms))

    schemes = {"vandal": Vandal(), "tf": "tf"}
    first, second = tclf.compare(TEXTS, LABELS, schemes=schemes, folds=2, jobs=1).rows
    assert first.metrics == second.metrics
    assert len(seen) == 2 and len(seen[0] + seen[1]) == len({*seen[0], *seen[1]}) == len(TEXTS)


def test_a_model_with_learned_weights_loads_without_the_scheme(tmp_path):
    model = tclf.TextClassifier(scheme=LongWords()).fit(TEXTS, LABELS)
    model.save(tmp_path / "model.tclf")
    loaded = tclf.load(tmp_path / "model.tclf")
    assert loaded.decision_function(TEXTS) == pytest.approx(model.decision_function(TEXTS))


def test_a_seeded_learner_may_depend_on_the_order_of_documents():
    class Sampled(tclf.Weighting):
        seed: int = 0

        def learn_weights(self, training):
            row = np.random.default_rng(self.seed).integers(training.counts.shape[0])
            return 1 + training.counts[row].toarray()

    statuses = [outcome.status for outcome in outcomes(Sampled())]
    assert statuses.count("skipped") == 1 and "failed" not in statuses


def test_sums_of_squared_counts():
    rng = np.random.default_rng(0)
    counts, member = rng.poisson(2, (30, 9)), rng.random((30, 3)) < 0.5

    def stats(rows):
        labels = Labels((0, 1, 2), sparse.csr_matrix(member[rows]))
        return tclf.TermStats.of(sparse.csr_matrix(counts[rows], dtype=np.float32), labels)

    expected = member.T @ counts**2
    assert (stats(slice(None)).class_tf_squared == expected).all()
    assert (
        (stats(slice(15)) + stats(slice(15, 30)))[2:5].class_tf_squared == expected[:, 2:5]
    ).all()
