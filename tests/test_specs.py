import pytest
from sklearn.svm import LinearSVC

import tclf
from tclf.base.registry import Entry, Provider, Registry, installed
from tclf.features.specs import choose, choose_many


class Plain(tclf.Weighting):
    def __init__(self, power=2.0):
        self.power = power


@pytest.fixture(scope="module")
def registry():
    found, provider = Registry(), Provider("test", "", "test")
    found.entries["weightings"]["plain"] = Entry("plain", Plain(), provider, None)
    found.entries["classifiers"]["svc"] = Entry("svc", LinearSVC(), provider, None)
    return found


def labels(specs):
    return [choice.label for choice in choose_many("weightings", specs, installed())]


def test_inline_parameters_leave_the_prototype_alone():
    scheme = tclf.create("weightings", "tf-igm:lam=5:local=log:norm=none:positive=007")
    assert (scheme.lam, scheme.local, scheme.norm, scheme.positive) == (5, "log", "none", "007")
    assert tclf.create("weightings", "tf-igm").lam == 7


def test_groups_divide_all_the_schemes():
    supervised, unsupervised = labels("supervised"), labels("unsupervised")
    assert "tf-rf" in supervised and "bm25" in unsupervised
    assert sorted(supervised + unsupervised) == sorted(labels("all"))


def test_globs_carry_parameters_and_repeats_are_dropped():
    assert labels("sqrt-*:lam=5, tf,tf,") == ["sqrt-tf-igm:lam=5", "sqrt-tf-igm-imp:lam=5", "tf"]


def test_objects_and_dicts_get_labels():
    assert labels([Plain(3), Plain(3), "tf"]) == ["Plain(power=3)", "Plain(power=3) #2", "tf"]
    assert labels({"mine": Plain(), "theirs": "tf-rf"}) == ["mine", "theirs"]


def test_inline_parameters_beat_defaults(registry):
    scheme = choose("weightings", "tf-rf:norm=l1", registry, {"norm": "none", "pooling": "mean"})
    assert (scheme.component.norm, scheme.component.pooling) == ("l1", "mean")


def test_parameters_reach_an_inner_component():
    selector = tclf.create("selectors", "or:smoothing=2:pooling=mean")
    assert (selector.scheme.smoothing, selector.pooling) == (2, "mean")
    assert tclf.create("selectors", "or").scheme.smoothing == 0.5
    assert tclf.create("selectors", "or:scheme=tf-igm:lam=3").scheme.lam == 3


def test_ordinary_constructors_take_parameters(registry):
    assert choose("weightings", "plain:power=3:local=log", registry).component.power == 3
    classifier = choose("classifiers", "svc:c=0.5:fit-intercept=false", registry).component
    assert (classifier.C, classifier.fit_intercept) == (0.5, False)


@pytest.mark.parametrize(
    ("kind", "spec", "message"),
    [
        ("weightings", "tf-idf", "Did you mean tfidf"),
        ("weightings", "zzz*", "tclf plugins list"),
        ("weightings", ",", "at least one scheme"),
        ("weightings", "tf-igm:lamb=5", "Did you mean lam"),
        ("weightings", "tf-igm:5", "key=value"),
        ("weightings", "tf-igm:lam=much", "lam must be a number"),
        ("weightings", "tf-igm:lam=nan", "lam must be a number"),
        ("weightings", "tf-igm:lam=-1", "0 or more"),
        ("weightings", "bm25:b=2", "from 0 to 1"),
        ("weightings", "tfidf:idf=other", "plain or plus-one or smooth"),
        ("weightings", "smart:triple=xyz", "three letters"),
        ("weightings", "plain:power=much", "power must be a number"),
        ("weightings", Plain, "give an instance"),
        ("selectors", "or:smoothing=0", "above 0"),
        ("classifiers", "svc:C=-1", "'C' parameter"),
    ],
)
def test_a_bad_request_gets_a_clear_message(registry, kind, spec, message):
    with pytest.raises(tclf.InputError, match=message):
        choose_many(kind, spec, registry)
