"""Stored fits are reused when nothing has changed, and only then."""

import json
import sqlite3
import subprocess
import sys
from types import ModuleType

import pytest

from synthetic import corpus, write_csv
from tclf import Comparison
from tclf.base.code import source_files
from tclf.base.registry import Entry, Provider

PLUGIN = """
import os, signal, sqlite3, time, tclf

def die_once_stored():
    # Another thread stores the finished folds, and may lag behind this one.
    database, give_up = sqlite3.connect("out/.tclf/cells.sqlite", 30), time.time() + 30
    while len(database.execute("SELECT key FROM fits").fetchall()) < 5 and time.time() < give_up:
        time.sleep(0.02)
    os.kill(os.getpid(), signal.SIGKILL)

class Mine(tclf.Weighting):
    local = "log1p"

    def term_weights(self, stats):
        with open(__file__ + ".calls", "a") as calls:
            calls.write("x")
            if os.environ.get("DIE") and calls.tell() == 4:
                die_once_stored()
        return stats.tp ** POWER

POWER = 1

@tclf.hookimpl
def tclf_weightings():
    return {"mine": Mine()}
"""


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    """Gives each scheme's metrics, and how many times the plugin's formula was worked out."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Comparison, "save", lambda self, folder: None)
    texts, labels = corpus(150)
    write_csv(tmp_path / "data.csv", text=texts, label=labels)
    (tmp_path / "mine.py").write_text(PLUGIN)
    calls = tmp_path / "mine.py.calls"

    def run(*more, out="out"):
        calls.write_text("")
        done = cli(*run.arguments, "--out", out, *more)
        assert done.code == 0, done.err
        rows = json.loads(done.out)["results"]
        return {row["scheme"]: row["metrics"] for row in rows}, len(calls.read_text())

    options = "--plugin mine.py --schemes mine,tf --format json --jobs 1"
    run.arguments = ["compare", "data.csv", *options.split()]
    return run


def test_a_killed_run_resumes_to_the_same_scores(run, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("DIE", "1")
        killed = subprocess.run([sys.executable, "-m", "tclf", *run.arguments, "--out", "out"])
    assert killed.returncode == -9
    resumed, calls = run()
    assert 2 <= calls < 5 and resumed == run(out="unbroken")[0]


def test_adding_a_scheme_computes_only_that_scheme(run):
    first, calls = run()
    second, more_calls = run("--schemes", "tf-rf,mine,tf")
    assert (calls, more_calls) == (5, 0)
    assert second == first | {"tf-rf": second["tf-rf"]}


@pytest.mark.parametrize(
    "change",
    ["--seed 1", "--min-df 2", "--ngrams 1-2", "--norm l1", "--features 20", "--positive c1",
     "--classifiers linear-svm:C=2", "--class-weight balanced", "--tokenizer char"],
)  # fmt: skip
def test_changed_settings_reuse_nothing(run, change):
    run()
    assert run(*change.split()) == run(*change.split(), out="fresh")


def test_changed_code_or_data_reuse_nothing(run, tmp_path):
    run()
    (tmp_path / "mine.py").write_text(PLUGIN.replace("POWER = 1", "POWER = 2"))
    assert run()[1] == 5
    data = tmp_path / "data.csv"
    data.write_text(data.read_text().replace("w3 ", "w4 ", 1))
    assert run()[1] == 5


def test_a_full_disk_keeps_what_was_stored(run, cli, monkeypatch):
    connect, opened = sqlite3.connect, []

    def nearly_full(*arguments, **options):
        opened.append(connect(*arguments, **options))
        opened[-1].execute("PRAGMA max_page_count = 3")
        return opened[-1]

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", nearly_full)
        stopped = cli(*run.arguments, "--folds", "20", "--out", "out")
    assert stopped.code == 2 and "disk is full" in stopped.err
    resumed, calls = run("--folds", "20")
    assert calls < 20 and resumed == run("--folds", "20", out="fresh")[0]


@pytest.mark.parametrize("options", ["--auto", "--scheme mine --tune"])
def test_training_goes_on_from_its_checkpoint(run, cli, tmp_path, options):
    calls = tmp_path / "mine.py.calls"

    def train(data, *more):
        calls.write_text("")
        done = cli("train", data, "-o", "m.tclf", "--plugin", "mine.py", *options.split(), *more)
        assert done.code == 0, done.err
        return (tmp_path / "m.tclf").read_bytes(), len(calls.read_text()), done.err

    plain, every_fit, _ = train("data.csv")
    assert train("data.csv", "--checkpoint", "kept")[:2] == (plain, every_fit)
    resumed, last_fits, notes = train("data.csv", "--checkpoint", "kept")
    assert resumed == plain and last_fits < every_fit / 2 and "Reusing" in notes

    texts, labels = corpus(150)
    write_csv(tmp_path / "other.csv", text=[f"{texts[0]} w1", *texts[1:]], label=labels)
    assert "Reusing" not in train("other.csv", "--checkpoint", "kept")[2]


@pytest.mark.parametrize(
    ("folder", "record", "is_followed"),
    [
        ("site-packages", None, False),
        ("target", "library-1.0.dist-info", False),
        ("checkout", None, True),
    ],
)
def test_imports_are_followed_only_through_peoples_own_code(tmp_path, folder, record, is_followed):
    home = tmp_path / folder
    (home / (record or "")).mkdir(parents=True)
    plugin, library = home / "mine.py", home / "library.py"
    plugin.write_text("import library")
    library.write_text("")
    module = ModuleType("mine")
    module.__file__ = str(plugin)
    entry = Entry("mine", object(), Provider("tclf-mine", "1.0", "mine"), plugin, module)
    assert source_files(entry) == ([library, plugin] if is_followed else [plugin])
