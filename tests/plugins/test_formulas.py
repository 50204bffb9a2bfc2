"""Every scheme and selector against its formula, worked one cell at a time from the documents."""

from dataclasses import dataclass
from math import exp, log, log2, log10, sqrt
from statistics import NormalDist, mean

import numpy as np
import pytest
from scipy import sparse
from scipy.stats import t as student

import tclf
from tclf.base.labels import Labels
from tclf.base.registry import DISTRIBUTION, installed
from tclf.features import pooling


@dataclass
class Cell:
    """One term and one class."""

    a: int
    b: int
    c: int
    d: int
    inside: int
    """Occurrences of the term in the class."""
    outside: int
    tokens: tuple
    """Of all terms, inside and outside the class; likewise `postings`."""
    postings: tuple

    def __post_init__(self):
        self.n, self.df = self.a + self.b + self.c + self.d, self.a + self.c
        self.size, self.rest = self.a + self.b, self.c + self.d
        self.tpr, self.fpr = self.a / self.size, self.c / self.rest
        self.hi, self.lo = max(self.a, self.c), min(self.a, self.c)


class Term:
    def __init__(self, counts, member, column):
        self.tf, self.v = counts[:, column], counts.shape[1]
        self.cells = []
        for inside in member.T:
            sides, has = (inside, ~inside), self.tf > 0
            table = [int((side & which).sum()) for side in sides for which in (has, ~has)]
            occurrences = [int(self.tf[side].sum()) for side in sides]
            totals = [tuple(int(m[side].sum()) for side in sides) for m in (counts, counts > 0)]
            self.cells.append(Cell(*table, *occurrences, *totals))
        self.n, self.df, self.f = len(counts), self.cells[0].df, int(self.tf.sum())
        self.m, self.kf = len(self.cells), sum(x.a > 0 for x in self.cells)
        self.top = min(self.cells, key=lambda x: (-x.a, x.size))


def entropy(*amounts):
    return -sum(x / sum(amounts) * log(x / sum(amounts)) for x in amounts if x)


def moment(t):
    return sum(r * a for r, a in enumerate(sorted((x.a for x in t.cells), reverse=True), 1))


def gain(x):
    margins = [(x.a, x.size, x.df), (x.b, x.size, x.n - x.df)]
    margins += [(x.c, x.rest, x.df), (x.d, x.rest, x.n - x.df)]
    return sum(v / x.n * log2(v * x.n / (row * column)) for v, row, column in margins if v)


def chi2(x):
    margins = x.size * x.rest * x.df * (x.b + x.d)
    return x.n * (x.a * x.d - x.b * x.c) ** 2 / margins if margins else 0


def bound(hits, n, side):
    z = 1.96 if n >= 30 else student.ppf(0.975, max(n - 1, 1))
    p = (hits + z * z / 2) / (n + z * z)
    return p + side * z * sqrt(p * (1 - p) / (n + z * z))


def strength(x):
    low, high = bound(x.a, x.size, -1), bound(x.c, x.rest, 1)
    return log2(2 * low / (low + high)) if low > high else 0


def novel(t):
    *others, top = sorted(x.inside / x.size for x in t.cells)
    return (top - mean(others)) / (top + sum(others))


def quantile(rate):
    return NormalDist().inv_cdf(min(max(rate, 0.0005), 0.9995))


def share_ratio(inside, outside, totals, v):
    return ((inside + 1) / (totals[0] + v)) / ((outside + 1) / (totals[1] + v))


def mdfs(x):
    if not x.d:
        return 0
    odds = log(1 + x.a / max(1, x.c) * x.d / max(1, x.b))
    return odds * (x.a / x.df) * (x.d / (x.b + x.d)) / (1 - x.tpr + x.fpr + 1)


def class_idf(t):
    return log(1 + int(mean(x.tokens[0] for x in t.cells)) / t.f)


def ndm(x):
    return abs(x.tpr - x.fpr) / (min(x.tpr, x.fpr) or 0.001)


BY_TERM = {
    "tf binary log-tf": lambda t: 1,
    "tfidf tfidf1": lambda t: log(t.n / t.df),
    "tfidf:idf=plus-one": lambda t: 1 + log(t.n / t.df),
    "tfidf2": lambda t: log(t.n / t.f),
    "smart": lambda t: log2((t.n + 1) / t.df),
    "bm25": lambda t: log(1 + (t.n - t.df + 0.5) / (t.df + 0.5)),
    "log-entropy": lambda t: 1 - entropy(*t.tf) / log(t.n),
    "tf-ief": lambda t: exp(-t.df / t.n),
    "tf-idf-icf": lambda t: log(t.n / t.df) * (1 + log(t.m / t.kf)),
    "tf-idf-icf:idf=plus-one": lambda t: (1 + log(t.n / t.df)) * (1 + log(t.m / t.kf)),
    "tf-idf-icsdf": lambda t: (1 + log(t.n / t.df)) * (1 + log(t.m / sum(x.tpr for x in t.cells))),
    "tf-igm sqrt-tf-igm": lambda t: 1 + 7 * t.top.a / moment(t),
    "tf-igm:lam=5": lambda t: 1 + 5 * t.top.a / moment(t),
    "tf-igm-imp sqrt-tf-igm-imp": lambda t: (
        1 + 7 * t.top.a / (moment(t) + log10(t.top.size / t.top.a))
    ),
    "ntw": novel,
    "tf-icf": lambda t: log2(1 + t.m / t.kf),
    "tm2": lambda t: sum((x.a / x.df - x.size / x.n) ** 2 for x in t.cells),
    "tf-dc": lambda t: 1 - entropy(*(x.inside for x in t.cells)) / log(t.m),
    "tf-bdc": lambda t: 1 - entropy(*(x.inside / x.tokens[0] for x in t.cells)) / log(t.m),
    "tf-mono srtf-mono": lambda t: 1 + 7 * t.top.tpr * (1 - t.top.fpr),
    "tf-dfs dfs": lambda t: sum(x.a / x.df / (1 - x.tpr + x.fpr + 1) for x in t.cells),
    "tf-mdfs": lambda t: sum(map(mdfs, t.cells)),
    "df": lambda t: t.df,
    "gini": lambda t: sum(x.tpr**2 * (x.a / x.df) ** 2 for x in t.cells),
}
BY_CLASS = {
    "delta-tfidf": lambda x, t: log2((x.size * x.c + 0.5) / (x.a * x.rest + 0.5)),
    "delta-tfidf:form=tables": lambda x, t: log2(2 + (x.size + x.c + 0.5) / (x.a * x.rest + 0.5)),
    "tf-rf": lambda x, t: log2(2 + x.a / max(1, x.c)),
    "tf-idfc-rf": lambda x, t: log2((2 + x.hi) / max(2, x.lo)) * sqrt(x.b + x.d),
    "tf-idfc-rf:form=tables": lambda x, t: log2(2 + x.hi / max(2, x.lo)) * sqrt(x.b + x.d),
    "confweight": lambda x, t: strength(x) ** 2,
    "tf-chi2 chi2": lambda x, t: chi2(x),
    "tf-ig ig": lambda x, t: gain(x),
    "tf-gr gr": lambda x, t: gain(x) / (entropy(x.size, x.rest) / log(2)),
    "tf-or or": lambda x, t: log((x.a + 0.5) * (x.d + 0.5) / ((x.b + 0.5) * (x.c + 0.5))),
    "tf-pmi pmi": lambda x, t: log((x.a + 0.5) * (x.n + 2) / ((x.size + 1) * (x.df + 1))),
    "tf-gss gss": lambda x, t: (x.a * x.d - x.b * x.c) / x.n**2,
    "bns": lambda x, t: abs(quantile(x.tpr) - quantile(x.fpr)),
    "tf-prob": lambda x, t: log(1 + x.a / max(1, x.b) * x.a / max(1, x.c)),
    "iqf-qf-icf": lambda x, t: log2(x.n / x.df) * log2(x.a + 1) * log2(1 + t.m / t.kf),
    "tf-vrf": lambda x, t: log(x.a + 1) / log(max(1, x.c) + 1),
    "icf-rf": lambda x, t: log2(2 + x.a / max(1, x.c) * t.m / t.kf),
    "nb-ratio": lambda x, t: log(share_ratio(x.a, x.c, x.postings, t.v)),
    "trr": lambda x, t: log2(2 + share_ratio(x.inside, x.outside, x.tokens, t.v)),
    "reg-entropy": lambda x, t: 1 - 0.5 * entropy((x.a + 1) / x.size, (x.c + 1) / x.rest) / log(2),
    "tf-idfec": lambda x, t: log(x.rest / max(1, x.c)),
    "c-tfidf": lambda x, t: x.inside / x.tokens[0] * class_idf(t),
    "c-tfidf:root=true": lambda x, t: sqrt(x.inside / x.tokens[0]) * class_idf(t),
    "acc2": lambda x, t: abs(x.tpr - x.fpr),
    "ndm": lambda x, t: ndm(x),
    "mmr": lambda x, t: max(x.tpr, x.fpr) * ndm(x),
}
BY_TERM, BY_CLASS = (
    {spec: formula for specs, formula in table.items() for spec in specs.split()}
    for table in (BY_TERM, BY_CLASS)
)
SIGN_NAMES_THE_SIDE = {"delta-tfidf", "tf-or", "or", "tf-gss", "gss", "nb-ratio"}
LOCAL = {
    "binary bns nb-ratio": lambda tf, length: 1 + 0 * tf,
    "sqrt-tf-igm sqrt-tf-igm-imp tf-idfc-rf srtf-mono": lambda tf, length: tf**0.5,
    "log-tf trr": lambda tf, length: 1 + np.log(tf),
    "log-entropy confweight ltw": lambda tf, length: np.log(1 + tf),
    "tfidf1 tfidf2 ntw": lambda tf, length: tf / length,
    "smart": lambda tf, length: 1 + np.log2(tf),
    "bm25": lambda tf, length: tf * 2.2 / (tf + 1.2 * (0.25 + 0.75 * length / 5)),
}


def bundled(kind):
    entries = installed().entries[kind].values()
    return [entry.name for entry in entries if entry.provider.name == DISTRIBUTION]


FORMULAS = [name for name in bundled("weightings") if name != "ltw"]


def stats_of(counts, member):
    labels = Labels(tuple(range(member.shape[1])), sparse.csr_matrix(member))
    return tclf.TermStats.of(sparse.csr_matrix(counts, dtype=np.float32), labels)


@pytest.fixture(scope="module", params=[(2, 0), (5, 0), (4, 0.2)], ids=["two", "five", "overlap"])
def corpus(request):
    classes, overlap = request.param
    rng = np.random.default_rng(classes)
    shares = np.arange(1, classes + 1)
    y = rng.choice(classes, 100, p=shares / shares.sum())
    counts = rng.poisson(rng.gamma(0.4, 1, (classes, 24))[y] * rng.random(24))
    counts[:, 0] += 1  # In every document.
    counts[:, 1] = y == 0  # Throughout one class, and nowhere else.
    counts[:, 2] = 0
    counts[[np.argmax(y == 0), np.argmax(y == 1)], 2] = 1  # Tied between two classes.
    counts = counts[:, counts.any(0)]
    member = (y[:, None] == np.arange(classes)) | (rng.random((100, classes)) < overlap)
    return stats_of(counts, member), [Term(counts, member, at) for at in range(counts.shape[1])]


def test_every_bundled_formula_is_worked_out_here():
    assert len(bundled("weightings")) >= 46 and len(bundled("selectors")) >= 15
    names = {*bundled("weightings"), *bundled("selectors")}
    assert names - BY_TERM.keys() - BY_CLASS.keys() == {"sklearn-chi2", "weight-threshold", "ltw"}


@pytest.mark.parametrize("spec", [*BY_TERM, *BY_CLASS])
def test_global_values(spec, corpus):
    (stats, terms), name = corpus, spec.split(":")[0]
    if spec in BY_TERM:
        table = expected = np.array([BY_TERM[spec](term) for term in terms])
    else:
        table = np.array([[BY_CLASS[spec](x, term) for x in term.cells] for term in terms]).T
        expected = (abs(table) if name in SIGN_NAMES_THE_SIDE else table).max(0)
    if name in bundled("weightings"):
        scheme = tclf.create("weightings", spec)
        assert scheme.term_weights(stats) == pytest.approx(table, rel=1e-7)
        assert scheme.global_weights(stats) == pytest.approx(expected, rel=1e-7)
    if name in bundled("selectors"):
        scores = tclf.create("selectors", spec).pooled_scores(stats)
        assert scores == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize("name", bundled("weightings"))
def test_local_factor(name):
    factor = next((LOCAL[key] for key in LOCAL if name in key.split()), lambda tf, length: tf)
    counts = sparse.csr_matrix([[1.0, 0, 3], [0, 0, 0], [7, 2, 0]])
    local = tclf.create("weightings", name).localise(counts, mean_length=5)
    assert local.data == pytest.approx(factor(np.array([1.0, 3, 7, 2]), np.array([4, 4, 9, 9])))


def test_any_local_factor_goes_with_any_scheme():
    counts = sparse.csr_matrix([[1.0, 0, 4]])
    for name in bundled("weightings"):
        scheme = tclf.create("weightings", f"{name}:local=augmented")
        assert scheme.localise(counts, 5).data == pytest.approx([0.625, 1])


def test_blocks_of_terms_give_what_the_whole_table_gives(corpus, monkeypatch):
    stats, schemes = corpus[0], [tclf.create("weightings", name) for name in FORMULAS]
    whole = [scheme.global_weights(stats) for scheme in schemes]
    monkeypatch.setattr(pooling, "WHOLE_CELLS", 10)
    monkeypatch.setattr(pooling, "BLOCK_CELLS", 40)
    for scheme, expected in zip(schemes, whole, strict=True):
        assert scheme.global_weights(stats) == pytest.approx(expected), scheme


@pytest.mark.parametrize("seed", range(20))
def test_degenerate_tables_give_finite_weights_in_any_class_order(seed):
    """Here are ties, classes that hold every document or no term, and unlabelled documents."""
    rng = np.random.default_rng(seed)
    documents, classes = rng.integers(2, 7), rng.integers(1, 5)
    counts = rng.poisson(0.5, (documents, 30)) * (rng.random((documents, 1)) < 0.8)
    counts[0, 0] += 1
    counts, member = counts[:, counts.any(0)], rng.random((documents, classes)) < 0.5
    member[rng.integers(documents, size=classes), range(classes)] = True
    stats, backwards = stats_of(counts, member), stats_of(counts, member[:, ::-1])
    for name in FORMULAS:
        scheme = tclf.create("weightings", name)
        weights = scheme.global_weights(stats)
        assert weights == pytest.approx(scheme.global_weights(backwards)), name
        # A weight that rounds to just below 0 would shut a scheme out of naive Bayes.
        assert weights.min() >= 0 or name in ("tfidf2", "tf-pmi") or classes == 1, name
    for name in BY_TERM.keys() | BY_CLASS.keys():
        if name in bundled("selectors"):
            scores = tclf.create("selectors", name).pooled_scores
            assert scores(stats) == pytest.approx(scores(backwards)), name
