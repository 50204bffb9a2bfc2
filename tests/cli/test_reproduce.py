import csv
import json
from pathlib import Path

import numpy as np
import pytest

import tclf
import tclf_plugins

PLUGINS = Path(tclf_plugins.__file__).parent
PLUGIN = """
import tclf

class Purity(tclf.Weighting):
    def term_weights(self, stats):
        return stats.tp / (stats.df + 1)

@tclf.hookimpl
def tclf_weightings():
    return {"purity": Purity()}
"""
PAPER = """
corpora = ["toy.csv"]
schemes = "purity"
classifiers = { bayes = "multinomial-nb:alpha=0.5" }
features = [5, 9, "all"]
[paper]
title = "Toy <b>paper</b>"
published = "figures.csv"
documents = { toy = 120 }
errata = [{ features = 9, note = "Misprinted." }]
"""
FIGURES = "corpus,classifier,features,purity\ntoy,bayes,5,61.5\ntoy,bayes,9,1\ntoy,bayes,all,\n"


def write_corpus(path, rows=120, seed=0):
    random = np.random.default_rng(seed)
    lines = [
        " ".join(f"w{word}" for word in random.integers(0, 30, 8) + 8 * (row % 2))
        + f",{'ab'[row % 2]}"
        for row in range(rows)
    ]
    path.write_text("\n".join(["text,label", *lines]))
    return path


@pytest.fixture
def toy(tmp_path):
    return write_corpus(tmp_path / "toy.csv")


@pytest.fixture
def plugin(toy):
    for name, text in {"mine.py": PLUGIN, "mine-1.toml": PAPER, "figures.csv": FIGURES}.items():
        toy.with_name(name).write_text(text)
    return toy.with_name("mine.py")


@pytest.fixture
def results(cli):
    def run(*arguments):
        done = cli(*arguments, "--format", "json")
        assert done.code == 0, done.err
        return json.loads(done.out)["results"]

    return run


def test_the_shipped_figures_are_the_papers(shared):
    keys = "corpus", "classifier", "features"
    shipped = csv.DictReader((PLUGINS / "carvalho2020.csv").read_text().splitlines())
    shipped = {tuple(map(line.get, keys)): line for line in shipped}
    printed = (shared / "papers" / "carvalho2020-tables.csv").read_text().splitlines()
    assert len(printed) == 721
    for line in csv.DictReader(printed):
        assert shipped[tuple(map(line.get, keys))][line["scheme"]] == line["published"]


def test_naive_bayes_on_mr_gives_table_11(named, results):
    rows = results("reproduce", "carvalho2020", "--corpus", "mr", "--classifiers", "multinomial-nb")
    assert len(rows) == 90
    assert max(abs(row["metrics"]["accuracy"] - row["published"]) for row in rows) < 0.00015


def test_the_protocol_runs_under_compare_and_gives_the_top_of_table_10(named, results):
    config = ["--config", PLUGINS / "carvalho2020.toml", "--features", "500"]
    chosen = ["--schemes", "tf,sqrt-tf-igm-imp,tf-idfc-rf:form=tables"]
    rows = results("compare", "subjectivity", *config, *chosen)
    found = [100 * row["metrics"]["accuracy"] for row in rows if row["classifier"] == "linear-svm"]
    assert found == pytest.approx([87.49, 88.00, 88.03], abs=0.15)


def test_class_sums_agree_with_a_separate_trial(shared, results):
    """The figures are from a script that used scikit-learn's 15 nearest neighbours."""
    r8 = shared / "data" / "r8"
    data = [r8 / "train.jsonl.gz", "--test", r8 / "test.jsonl.gz", "--norm", "none"]
    schemes = "tfidf1,confweight:local=relative,ntw"
    rows = results("compare", *data, "--schemes", schemes, "--classifiers", "class-sums:k=15")
    assert [row["terms"] for row in rows] == [21462, 3977, 21462]
    scores = [row["metrics"]["macro-f1"] for row in rows]
    assert scores == pytest.approx([0.813, 0.875, 0.842], abs=0.001)


def test_papers_are_listed(cli, plugin):
    names = "carvalho2020", "carvalho2020-as-printed", "sergienko2015", "mine-1"
    listed = cli("reproduce", "--plugin", plugin)
    refused = cli("reproduce", "nobody", "--plugin", plugin)
    assert (listed.code, listed.err, refused.code) == (0, "", 2)
    assert all(name in listed.out and name in refused.err for name in names)


def test_an_outside_paper_shows_its_figures_and_errata(cli, results, plugin):
    rows = results("reproduce", "mine-1", "--plugin", plugin)
    assert [row["published"] for row in rows] == [0.615, 0.01, None]
    shown = cli("reproduce", "mine-1", "--plugin", plugin).out
    gap = f"{abs(100 * rows[0]['metrics']['macro-f1'] - 61.5):.3f}"
    lines = [line.split() for line in shown.splitlines()]
    assert ["(published)", "61.50", "1.00"] in lines
    assert ["toy", "bayes", "1", gap, gap] in lines
    assert "Misprinted." in shown


def test_a_corpus_that_only_shares_a_name_gets_neither_figures_nor_positive(results, tmp_path):
    mine = write_corpus(tmp_path / "sarcasm.csv")
    rows = results("reproduce", "carvalho2020", mine, "--classifiers", "multinomial-nb")
    assert {(row["status"], row["published"]) for row in rows} == {("ok", None)}


def test_schemes_are_added_and_labels_keep_their_meaning(results, plugin, toy):
    options = ["--schemes", "tfidf,purity", "--classifiers", "bayes,bayes:alpha=9,knn"]
    rows = results("reproduce", "mine-1", "--plugin", plugin, *options)
    specs = "multinomial-nb:alpha=0.5,multinomial-nb:alpha=9,knn"
    options = ["--schemes", "purity,tfidf", "--classifiers", specs, "--features", "5,9,all"]
    expected = results("compare", toy, "--plugin", plugin, *options)
    assert [row["metrics"] for row in rows] == [row["metrics"] for row in expected]
    assert [row["classifier"] for row in rows[:3]] == ["bayes", "bayes:alpha=9", "knn"]


def test_the_test_pick_is_the_best_on_the_test_part_and_tuning_never_sees_it(results, toy):
    command = "reproduce", "sergienko2015", toy, "--classifiers", "knn", "--test"
    tests = [write_corpus(toy.with_name(f"test{seed}.csv"), 60, seed) for seed in (1, 2)]
    rows, others = (results(*command, test) for test in tests)
    assert [row["tuned"] for row in rows] == [row["tuned"] for row in others]
    cuts = {
        None: (),
        "weight-threshold": (0.01, 0.02, 0.03, 0.05, 0.08, 0.1, 0.15, 0.2, 0.25, 0.35),
    }
    assert len(rows) == 8
    for row in (row for row in rows if row["scheme"] == "ntw"):
        grid = tclf.compare(
            tclf.read(toy),
            test=tclf.read(tests[0]),
            schemes="ntw:norm=none",
            classifiers=[f"class-sums:k={k}" for k in range(1, 16)],
            thresholds=cuts[row["selector"]],
        )
        assert row["test_pick"]["score"] == grid.best.score("macro-f1")
        assert row["test_pick"]["score"] >= row["metrics"]["macro-f1"]


@pytest.mark.parametrize("paper", ["sergienko2015", "sergienko2015-terms"])
def test_the_constraint_is_tabled_within_80_columns(cli, toy, paper, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    done = cli("reproduce", paper, toy, "--classifiers", "kernel-nb,linear-svm")
    text = " ".join(done.out.split())
    assert done.code == 0
    assert max(map(len, done.out.splitlines())) <= 80
    for words in "40% held out", "without the constraint", "with the constraint", "optimistic":
        assert words in text


def test_a_cell_that_cannot_run_says_why(cli, toy):
    done = cli("reproduce", "carvalho2020", toy, "--classifiers", "mlp:hidden=200000000")
    assert "In 90 skipped cells: the network" in " ".join(done.out.split())


def test_the_folder_holds_the_papers_tables(cli, plugin, tmp_path):
    out = tmp_path / "out"
    shown = cli("reproduce", "mine-1", "--plugin", plugin, "--out", out, "--format", "markdown")
    assert (out / "tables.md").read_text() == shown.out
    assert "| (published) | 61.50 |" in shown.out
    assert "<b>" not in shown.out
    assert json.loads((out / "results.json").read_text())["results"][0]["published"] == 0.615


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("mine-1.toml", "title", "titel", "Did you mean title"),
        ("mine-1.toml", "title =", "layout =", "sweep or selection"),
        ("mine-1.toml", "note =", "remark =", "each with a note"),
        ("mine-1.toml", "[paper]", "[paper", "mine-1.toml"),
        ("figures.csv", "61.5", "high", "figures.csv, line 2"),
    ],
)
def test_a_faulty_paper_is_explained_and_spares_the_rest(cli, plugin, file, old, new, message):
    path = plugin.with_name(file)
    path.write_text(path.read_text().replace(old, new))
    refused = cli("reproduce", "mine-1", "--plugin", plugin)
    assert refused.code == 2
    assert message in refused.err
    assert "sergienko2015" in cli("reproduce", "--plugin", plugin).out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--corpus", "imdb"], "polarity"),
        (["--test", "x.csv"], "once for each DATA"),
        (["--schemes", "tf-rff"], "tf-rf"),
        (["--classifiers", "linear-svn"], "linear-svm"),
        (["--classifiers", ","], "at least one"),
    ],
)
def test_bad_options_are_refused_before_any_download(cli, options, message, monkeypatch):
    monkeypatch.setattr("tclf.corpus.named.fetch", lambda name: pytest.fail("it was fetched"))
    done = cli("reproduce", "carvalho2020", *options)
    assert done.code == 2
    assert message in done.err
