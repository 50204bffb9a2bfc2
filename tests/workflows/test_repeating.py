"""A report's folder can be loaded again, and run again by a stranger."""

import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tclf
from synthetic import corpus, write_csv
from tclf.report import figures
from tclf.report.folder import claimed

VERSION_1 = Path(__file__).parent / "version1" / "results.json"
VERSION_2 = Path(__file__).parent / "version2" / "results.json"
PLUGIN = """
import tclf
from shape import shaped

class Mine(tclf.Weighting):
    def term_weights(self, stats):
        return shaped(stats.tp)

@tclf.hookimpl
def tclf_weightings():
    return {"mine": Mine()}
"""
HELPER = "def shaped(tp):\n    from power import POWER\n    return tp ** POWER\n"
EXPERIMENT = """
plugins = ["code/mine.py"]
corpora = [{ data = "a.csv", id = "ticket" }, { data = "a.csv", test = "b.csv" }]
schemes = "mine, tf"
features = [40, "all"]

[studies.curve]
corpora = ["a"]
schemes = "mine"
train-sizes = [30, "all"]
"""


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    """In a folder with data, a plugin and its helpers, and an experiment file."""
    (home := tmp_path / "home" / "code").mkdir(parents=True)
    monkeypatch.chdir(home.parent)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(figures, "draw", lambda results: [])
    for name, seed in ("a.csv", 0), ("b.csv", 1):
        texts, labels = corpus(90, seed=seed)
        tickets = [f"T{row}" for row in range(91)]
        write_csv(Path(name), ticket=tickets, text=["none", *texts], label=["", *labels])
    for name, code in {"mine": PLUGIN, "shape": HELPER, "power": "POWER = 1"}.items():
        (home / f"{name}.py").write_text(code)
    Path("experiment.toml").write_text(EXPERIMENT)

    def run(line):
        done = cli("compare", *line.split(), "--format", "json")
        done.scores = done.out and [row["metrics"] for row in json.loads(done.out)["results"]]
        return done

    yield run
    sys.modules.pop("power", None)


def test_resuming_notices_a_change_to_a_helpers_helper(run):
    first = run("--config experiment.toml --out out")
    assert first.code == 0, first.err
    Path("code/power.py").write_text("POWER = 4")
    changed = run("--config experiment.toml --out out")
    assert first.scores != changed.scores == run("--config experiment.toml").scores


def test_a_stranger_repeats_the_run_from_the_folder_and_the_data(run, tmp_path, monkeypatch):
    first = run("--config experiment.toml --out out")
    shutil.rmtree("code")
    shutil.move(tmp_path / "home", tmp_path / "elsewhere")
    monkeypatch.chdir(tmp_path)
    again = run("--config elsewhere/out/rerun.toml")
    assert again.scores == first.scores and "Changed since" not in again.err
    assert json.loads(again.out)["studies"].keys() == {"curve"}


def test_a_results_file_loads_no_code_and_notices_changes(run):
    first = run("--config experiment.toml --out out")
    refused = run("--config out/results.json")
    assert refused.code == 2 and "--plugin out/rerun-plugins/mine.py" in refused.err
    same = run("--config out/results.json --plugin out/rerun-plugins/mine.py")
    assert same.scores == first.scores and "Changed since" not in same.err
    Path("code/power.py").write_text("POWER = 2")
    Path("b.csv").write_text(Path("b.csv").read_text().replace("w3 ", "w4 "))
    changed = run("--config out/results.json --plugin code/mine.py").err
    assert "the test data of a → b; the code of mine.py." in changed


def test_results_load_as_the_comparison_that_wrote_them(run):
    done = run("--config experiment.toml --out out")
    loaded = tclf.load_results("out")
    assert json.loads(loaded.render("json")) == json.loads(done.out)
    assert f"{loaded.render('latex')}\n" == Path("out/tables.tex").read_text()
    frame = loaded.to_frame()
    assert list(frame["study"].dropna()) == ["curve"] * len(loaded.studies["curve"].rows)
    frame = frame[frame["study"].isna()]
    assert list(frame["macro-f1"]) == [scores["macro-f1"] for scores in done.scores]
    assert frame[["f1:c0", "f1:c1", "f1:c2"]].mean(axis=1)[0] == pytest.approx(frame["macro-f1"][0])
    loaded.save("copy")
    assert Path("copy/tables.md").read_text() == Path("out/tables.md").read_text()


def test_predictions_carry_the_users_row_and_id_and_a_probability(run):
    done = run("a.csv --schemes tfidf --id ticket --out out")
    with Path("out/predictions.csv").open() as file:
        lines = list(csv.DictReader(file))
    assert [lines[0][key] for key in ("document", "row", "id")] == ["1", "2", "T1"]
    mean = sum(float(line["probability"]) for line in lines) / len(lines)
    assert mean == pytest.approx(done.scores[0]["accuracy"], abs=0.02)


def test_a_second_run_on_a_busy_folder_is_refused(run):
    with claimed(Path("out")):
        command = [sys.executable, "-m", "tclf", "compare", "--schemes", "tf", "--out", "out"]
        second = subprocess.run(command, capture_output=True, text=True)
    assert second.returncode == 2 and "Another run is writing" in second.stderr


def test_version_1_results_open_whole():
    stored, loaded = json.loads(VERSION_1.read_text()), tclf.load_results(VERSION_1)
    for then, now, row in zip(stored["results"], loaded.to_records(), loaded.rows, strict=True):
        assert then.pop("fold_scores") == row.fold_scores
        assert then == {key: now[key] for key in then}
    assert loaded.corpora[0].protocol == "5 folds, 2 times" and "mean rank" in loaded.render()


def test_version_1_results_run_again_with_their_mean_over_folds(run):
    stored = json.loads(VERSION_1.read_text())["results"]
    again = json.loads(run(f"--config {VERSION_1}").out)["results"]
    assert [row["status"] for row in again] == [row["status"] for row in stored]
    # Near-copies now share a fold, so a few texts move.
    assert again[0]["metrics"] == pytest.approx(stored[0]["metrics"], abs=0.03)


def test_version_2_results_open_whole():
    stored, loaded = json.loads(VERSION_2.read_text()), tclf.load_results(VERSION_2)
    for record, results in (stored, loaded), (stored["studies"]["curve"], loaded.studies["curve"]):
        rows = zip(record["results"], results.to_records(), results.rows, strict=True)
        for then, now, row in rows:
            assert then.pop("fold_scores") == row.fold_scores
            assert then == now
    assert [corpus.protocol for corpus in loaded.corpora] == ["3 folds", "30% held out"]
    assert loaded.ranking.record() == stored["ranking"]


@pytest.mark.parametrize("content", ["[]", "{", '{"format_version": 2}', '{"format_version": 9}'])
def test_other_files_are_refused(tmp_path, content):
    (tmp_path / "results.json").write_text(content)
    with pytest.raises(tclf.InputError, match=r"results\.json"):
        tclf.load_results(tmp_path)
