"""What `tclf predict` writes."""

import csv
import io
import json
import subprocess
import sys
from datetime import datetime
from unittest.mock import ANY

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import tclf
from model.tickets import LABELS, NEW, TAGS, TEXTS
from synthetic import write_csv
from tclf.base.errors import InputError
from tclf.corpus.table import Column
from tclf.model import leading
from tclf.model.storage import read_model
from tclf.report import streaming


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    tclf.TextClassifier().fit(TEXTS, LABELS).save(folder / "m")
    tclf.TextClassifier().fit(TEXTS, TAGS).save(folder / "tags")
    return folder / "m"


@pytest.fixture
def predict(cli, model):
    def run(*arguments, name="m", stdin=b""):
        result = cli("predict", model.with_name(name), *arguments, stdin=stdin)
        assert result.code == 0, result.err
        return result

    return run


def rows_of(text):
    return list(csv.reader(io.StringIO(text, newline="")))


@pytest.mark.parametrize("name", ["m", "tags"])
def test_json_is_the_models_records(name, model, predict, tmp_path):
    texts = [*NEW, "", "zzzzqq"]
    data = write_csv(tmp_path / "d.csv", id=range(len(texts)), text=texts)
    options = ["--top-k", 2, "--min-probability", 0.6, "--explain"]
    expected = read_model(model.with_name(name)).records(texts, 2, 0.6, True)
    assert json.loads(predict(data, *options, "--format", "json", name=name).out) == expected
    predict(data, *options, "-o", tmp_path / "o.jsonl", name=name)
    assert list(map(json.loads, (tmp_path / "o.jsonl").read_text("utf-8").splitlines())) == expected


def test_words_are_as_typed_and_an_unknown_text_gets_even_chances(predict):
    head, known, unknown = rows_of(predict("--explain", stdin=b"my PASSWORD\nzzzzqq\n").out)
    assert head == ["label", "probability", "words"]
    assert (known[0], known[2].split(", ")[0]) == ("account", "PASSWORD")
    assert (unknown[1], unknown[2]) == ("0.166667", "")


def test_a_column_that_appears_late_is_not_lost():
    parts = [[Column("a", [1])], [Column("a", [2]), Column("b", ["x"])]]
    streaming.show(streaming.seen_whole(iter(parts), "csv"), "csv", out := io.StringIO())
    assert out.getvalue() == "a,b\n1,\n2,x\n"
    streaming.show(iter(parts), "jsonl", out := io.StringIO())
    assert out.getvalue() == '{"a": 1}\n{"a": 2, "b": "x"}\n'
    with pytest.raises(InputError, match="'b' first appears"):
        streaming.show(iter(parts), "csv", io.StringIO())


@pytest.mark.parametrize("keep", ["all", "text,label,input_label,words,label_1,top"])
def test_no_name_hides_another(keep, predict, tmp_path):
    names = ["text", "label", "input_label", "words", "label_1", "top"]
    data = write_csv(tmp_path / "d.csv", **{name: [f"my {name}"] for name in names})
    head, row = rows_of(predict(data, "--keep", keep, "--explain", "--top-k", 1).out)
    assert head[:6] == [
        "text",
        "input_input_label",
        "input_label",
        "input_words",
        "input_label_1",
        "top",
    ]
    assert head[6:] == ["label", "probability", "label_1", "probability_1", "words"]
    assert row[:6] == [f"my {name}" for name in names]


@pytest.mark.parametrize("output", ["d.csv", "link.csv", "hard.csv", "folder/a.csv"])
def test_the_input_is_never_replaced(output, cli, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "folder").mkdir()
    data = write_csv(tmp_path / "d.csv", text=NEW)
    write_csv(tmp_path / "folder" / "a.csv", text=NEW)
    (tmp_path / "link.csv").symlink_to(data)
    (tmp_path / "hard.csv").hardlink_to(data)
    before = (tmp_path / output).read_bytes()
    result = cli("predict", model, "folder" if "/" in output else data, "-o", output)
    assert (result.code, (tmp_path / output).read_bytes()) == (2, before)
    assert "would replace an input" in result.err


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["-o", "o.xls"], "End its name with"),
        (["-o", "o.csv", "--format", "json"], "Drop one"),
        (["-o", "nowhere/o.csv"], "nowhere/o.csv"),
        (["-o", "o.csv", "--keep", "missing"], "missing"),
    ],
)
def test_a_failed_run_leaves_the_old_output(arguments, says, cli, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = write_csv(tmp_path / "d.csv", id=range(len(NEW)), text=NEW)
    (tmp_path / "o.csv").write_text("old")
    result = cli("predict", model, data, *arguments)
    assert (result.code, says in result.err) == (2, True)
    assert {file.name for file in tmp_path.iterdir()} == {"d.csv", "o.csv"}
    assert (tmp_path / "o.csv").read_text() == "old"


@pytest.mark.parametrize("ending", ["csv", "xlsx", "jsonl", "parquet"])
def test_a_table_with_no_rows_gives_one(ending, predict, tmp_path):
    data, output = write_csv(tmp_path / "d.csv", id=[], text=[]), tmp_path / f"o.{ending}"
    predict(data, "--keep", "all", "--explain", "-o", output)
    head = {
        "csv": lambda: rows_of(output.read_text()),
        "xlsx": lambda: list(map(list, openpyxl.load_workbook(output).active.values)),
        "parquet": lambda: [pq.read_schema(output).names],
        "jsonl": output.read_text,
    }[ending]()
    assert head == ("" if ending == "jsonl" else [["id", "text", "label", "probability", "words"]])


def test_the_terminal_gets_one_plain_line_a_row(predict, monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    out = predict(
        "--format", "table", stdin=("\x1b[2J password " * 20 + "\n\nrefund\n").encode()
    ).out
    assert (len(out.splitlines()), max(map(len, out.splitlines())), "\x1b" in out) == (5, 60, False)


def test_keep_all_hands_back_a_workbook(predict, tmp_path):
    table = [
        ("id", "text", "note", "note", "opened", "amount", "paid"),
        ("007", " my password ", "=1+1", None, datetime(2024, 2, 29, 9, 30), 12.5, True),
        (8, None, "-", "b", datetime(2024, 3, 1), 3, False),
    ]
    book = openpyxl.Workbook()
    for row in table:
        book.active.append(row)
    book.active["C2"].data_type = "s"
    book.save(tmp_path / "in.xlsx")
    assert predict(tmp_path / "in.xlsx", "--keep", "all", "-o", tmp_path / "out.xlsx").out == ""
    written = list(openpyxl.load_workbook(tmp_path / "out.xlsx", data_only=True).active.values)
    assert repr([row[:-2] for row in written]) == repr(table)
    assert [row[-2] for row in written] == ["label", "account", ANY]


def test_keep_all_hands_back_parquet(predict, tmp_path):
    columns = {"id": pa.array([1, None], "int16"), "text": ["zzzzqq", None], "tags": [["a"], []]}
    pq.write_table(table := pa.table(columns), tmp_path / "in.parquet")
    predict(
        tmp_path / "in.parquet",
        "--keep",
        "all",
        "--min-probability",
        0.5,
        "-o",
        tmp_path / "out.parquet",
    )
    written = pq.read_table(tmp_path / "out.parquet")
    assert written.select(table.column_names).equals(pq.read_table(tmp_path / "in.parquet"))
    assert written["label"].equals(pa.chunked_array([[None, None]], pa.string()))


def test_keep_all_hands_back_json(predict):
    record = {"id": 2**60 + 1, "text": "my password", "meta": {"a": [1, None]}, "x": 1.0, "y": None}
    out = predict(
        "--keep", "all", "--format", "jsonl", stdin=json.dumps(record).encode() + b"\n"
    ).out
    assert out.startswith(json.dumps(record)[:-1] + ', "label": "account"')


def test_a_small_input_needs_no_compiler(model, tmp_path):
    data = write_csv(tmp_path / "d.csv", id=range(len(NEW)), text=NEW)
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "tclf",
        "predict",
        model,
        data,
        "--explain",
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported and not {"numba", "scipy", "sklearn"} & imported


def test_other_processes_find_the_same_words(model, predict, tmp_path, monkeypatch):
    texts = NEW * 6
    data = write_csv(tmp_path / "d.csv", id=range(len(texts)), text=texts)
    monkeypatch.setattr(leading, "SECONDS_BEFORE_PROCESSES", 1e-9)
    found = json.loads(predict(data, "--explain", "--jobs", 2, "--format", "json").out)
    assert found == read_model(model).records(texts, explain=True)
