import csv
import errno
import gzip
import json
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix

from report.handmade import HOSTILE, comparison, make_row, result, sweep
from tclf import Corpus, InputError
from tclf.report import diagnosis, figures, page, predictions
from tclf.report.folder import claimed
from tclf.workflows.datasets import Dataset
from tclf.workflows.experiment import Experiment
from tclf.workflows.results import CorpusResult


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts, self.addresses = [], [], []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, text):
        self.texts.append(text)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def lines(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def small(monkeypatch):
    monkeypatch.setattr(figures, "draw", lambda comparison: [])
    return lambda errors=10: comparison(result({"a": errors, "b": 20}, texts=100))


@pytest.mark.filterwarnings("error")
def test_everything_is_written_and_hostile_text_stays_text(tmp_path):
    names = [*HOSTILE, "中文", "_hidden"]
    made = comparison(sweep(names, name="$x^{$ <i>", classes=tuple(names), texts=350))
    made.rerun, made.versions = {"seed": 0}, {"tclf": "1"}
    made.save(tmp_path)
    files = contents(tmp_path)
    figure_files = {
        f"{name}.{kind}" for name in ("intervals", "features") for kind in ("pdf", "png")
    }
    others = "results.json results.csv predictions.csv tables.md tables.tex report.html report.tex"
    assert files.keys() == {*figure_files, *others.split()}
    assert files["features.pdf"].startswith(b"%PDF") and files["features.png"][1:4] == b"PNG"

    document = json.loads(files["results.json"])
    assert (document["format_version"], document["settings"]) == (2, {"seed": 0})
    assert document["corpora"][0]["fingerprint"] == made.corpora[0].dataset.corpus.fingerprint
    assert len(document["results"][0]["fold_scores"]["macro-f1"]) == 5

    report = Page(tmp_path / "report.html")
    assert report.tags.count("script") == 1 and "i" not in report.tags
    assert set(HOSTILE[:4]) <= set(report.texts)
    assert [address[:5] for address in report.addresses] == ["data:"]
    for name in ("results.csv", "predictions.csv"):
        cells = {cell for line in lines(tmp_path / name) for cell in [*line, *line.values()]}
        assert "'=1+1" in cells and not any(cell.startswith("=") for cell in cells)


def test_several_corpora_with_thresholds(tmp_path):
    errors = [({"scheme": name, "threshold": at}, 9) for name in "ab" for at in (0, 0.1)]
    comparison(result(errors, "x", texts=50), result(errors, "y", texts=50)).save(tmp_path)
    assert {"ranks.pdf", "thresholds-2.png", "predictions-1.csv"} <= contents(tmp_path).keys()


@pytest.mark.parametrize("name", ["predictions.csv", "predictions.csv.gz"])
def test_predictions_are_in_document_order(small, tmp_path, monkeypatch, name):
    monkeypatch.setattr(predictions, "is_large", lambda result: name.endswith("gz"))
    small().save(tmp_path)
    rows = lines(tmp_path / name)
    assert [int(row["document"]) for row in rows if row["a"] != row["label"]] == [*range(1, 11)]
    assert (len(rows), rows[3]["text_start"], rows[3]["label"]) == (100, "yes 3", "yes")


def test_multilabel(small, tmp_path):
    corpus = Corpus.of([f"text {at}" for at in range(20)], [["x", "y"], ["y"]] * 10)
    dataset = Dataset(corpus, None, Experiment(group_duplicates=False))
    trials = dataset.splitter.trials
    row = make_row(trials, trials.truth.values.multiply([[True, False]]).tocsr() > 0, "a")
    comparison(CorpusResult.of("data", dataset, [row])).save(tmp_path)
    first, second, *_ = lines(tmp_path / "predictions.csv")
    assert (first["label"], first["a"], second["a"]) == ("x|y", "x", "")
    assert "x, y" in Page(tmp_path / "report.html").texts


def test_diagnosis():
    made = result({"a": 30}, classes=("c", "a", "b"), texts=90)
    truth, row = made.trials.truth, made.rows[0]
    cells = diagnosis.confusion(truth, row.predictions).rows
    matrix = np.array([[int(cell.text) if cell else 0 for cell in line] for line in cells])
    assert (matrix == confusion_matrix(truth.decode(), row.predictions.decode())).all()
    first = diagnosis.class_table(truth, row.predictions, {"c": [("sea", 1.0)]}).rows[0]
    assert (first[0], first[4].text, *first[5:]) == ("c", "66.67", "a (10)", "sea")
    assert diagnosis.mistake_table(made, row, row.predictions).rows[0] == ["b 29", "b", "c", 2.9]


@pytest.mark.parametrize("ours_first", [False, True])
def test_a_users_file_is_never_replaced(small, tmp_path, ours_first):
    if ours_first:
        small().save(tmp_path)
    (tmp_path / "tables.tex").write_text("mine")
    before = contents(tmp_path)
    for attempt in (lambda folder: claimed(folder).__enter__(), small(5).save):
        with pytest.raises(InputError, match=r"tables\.tex"):
            attempt(tmp_path)
    assert contents(tmp_path) == before


def test_only_our_own_stale_files_go(small, tmp_path):
    comparison(result({"a": 1}, "x"), result({"a": 1}, "y")).save(tmp_path)
    (tmp_path / "notes.csv").write_text("mine")
    small().save(tmp_path)
    assert {path.stem for path in tmp_path.glob("*.csv")} == {"results", "predictions", "notes"}


def test_a_full_disk_leaves_the_earlier_report_whole(small, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    small().save(tmp_path)
    before = contents(tmp_path)
    monkeypatch.setattr(page, "render_page", full)
    with pytest.raises(OSError, match="No space"):
        small(5).save(tmp_path)
    assert contents(tmp_path) == before


def test_a_run_stopped_between_files_can_be_rerun(small, tmp_path, monkeypatch):
    folder, replace = tmp_path / "out", Path.replace

    def stopping(source, target):
        replace(source, target)
        if target == folder / "results.csv":
            raise KeyboardInterrupt

    small().save(folder)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", stopping)
        small(5).save(folder)
    small(7).save(folder)
    small(7).save(tmp_path / "fresh")
    assert contents(folder) == contents(tmp_path / "fresh")
