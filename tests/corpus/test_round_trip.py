"""Random tables go in through each reader and out through each of predict's writers."""

import json
import random

import pandas as pd
import pytest

from tclf import TextClassifier
from tclf.corpus.reading import stream_texts
from tclf.corpus.table import cell_values

PIECES = [*"abc,;|\t\n\"'\\#%{", " ", " ", '""', "NA", "word", " the ", "é", "語", "🙂", "\x85"]
SAVERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False, lineterminator="\r\n"),
    "tsv": lambda frame, path: frame.to_csv(path, index=False, sep="\t", encoding="utf-16"),
    "csv.gz": lambda frame, path: frame.to_csv(path, index=False, sep=";"),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "json": lambda frame, path: frame.to_json(path, orient="records", force_ascii=False),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "m.tclf"
    TextClassifier().fit(["a word", "the c"] * 5, ["NA", "語,x"] * 5).save(path)
    return path


def columns_of(path):
    columns = {}
    for _, kept in stream_texts(path, keep=["all"]):
        for name, values in kept:
            columns.setdefault(name, []).extend(cell_values(values))
    return columns


@pytest.mark.parametrize("written", ["csv", "jsonl", "parquet", "xlsx"])
@pytest.mark.parametrize("saved", SAVERS)
def test_a_table_survives_predict(cli, model, tmp_path, small_blocks, monkeypatch, saved, written):
    monkeypatch.setattr("tclf.corpus.table.CHUNK_BYTES", 4096)
    rng = random.Random(saved + written)
    for size in 1, rng.randint(2, 20), rng.randint(200, 300):
        table = {
            name: ["".join(["x", *rng.choices(PIECES, k=rng.randint(0, 30))]) for _ in range(size)]
            for name in rng.sample(["text", "note", "a, b"], 3)
        }
        source, output = tmp_path / f"in.{saved}", tmp_path / f"out.{written}"
        SAVERS[saved](pd.DataFrame(table), source)
        assert cli("predict", model, source, "--keep", "all", "-o", output).code == 0
        found = columns_of(output)
        assert set(found.pop("label")) <= {"NA", "語,x"} and len(found.pop("probability")) == size
        assert found == table


def test_kept_values_keep_their_types(tmp_path):
    record = {"text": "a", "n": 7, "share": 0.5, "ok": True, "meta": {"tags": ["x"]}, "no": None}
    (tmp_path / "a.jsonl").write_text(json.dumps(record))
    assert repr(columns_of(tmp_path / "a.jsonl")) == repr({k: [v] for k, v in record.items()})
    record |= {"meta": pd.Timestamp("2024-03-01 10:30").to_pydatetime()}
    pd.DataFrame([record]).to_excel(tmp_path / "a.xlsx", index=False)
    assert repr(columns_of(tmp_path / "a.xlsx")) == repr({k: [v] for k, v in record.items()})


@pytest.mark.parametrize("copies", [1, 500])
def test_kept_cells_keep_their_returns(save, small_blocks, copies):
    path = save("id,text\r\n" + '"a\rb","c\r\nd"\r\n' * copies + "e\rf,g\r\n")
    expected = {"id": ["a\rb"] * copies + ["e\rf"], "text": ["c\r\nd"] * copies + ["g"]}
    assert columns_of(path) == expected


def test_a_tsv_whose_every_row_quotes_a_tab(save):
    assert columns_of(save('id\ttext\n"0\t"\tx\n', "a.tsv")) == {"id": ["0\t"], "text": ["x"]}
