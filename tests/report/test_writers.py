"""What is written is read back, by other libraries, as the same values of the same types."""

import csv
import json
import random
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from python_calamine import CalamineWorkbook

from tclf.base.errors import InputError
from tclf.report.tables import Table, percent, render
from tclf.report.tables.workbook import write_workbook
from tclf.report.writers import workbook, write_table

PIECES = [*"a7,;\"'\r\n\t é中😀%<&\\\x01\u2028", "_x0041_", "%s", "</r>"]


def read_back(path):
    if path.suffix == ".parquet":
        table = pq.read_table(path)
        return [table.column_names, *(list(row.values()) for row in table.to_pylist())]
    if path.suffix == ".xlsx":
        return (
            CalamineWorkbook.from_path(path)
            .get_sheet_by_index(0, load_merged_cells=False)
            .to_python()
        )
    with path.open(encoding="utf-8", newline="") as file:
        if path.suffix in (".csv", ".tsv"):
            return list(csv.reader(file, "excel" if path.suffix == ".csv" else "excel-tab"))
        text = file.read()
    records = json.loads(text) if path.suffix == ".json" else [*map(json.loads, text.splitlines())]
    return [list(records[0]), *(list(record.values()) for record in records)]


def column_back(path, *batches):
    write_table(path, ["a"], [[values] for values in batches])
    return [row[0] for row in read_back(path)[1:]]


@pytest.mark.parametrize("ending", ["csv", "tsv", "json", "jsonl", "xlsx", "parquet"])
def test_any_text_comes_back(ending, tmp_path):
    rng = random.Random(0)

    def text():
        return rng.choice(["x", " x", "0", "<r>x"]) + "".join(
            rng.choices(PIECES, k=rng.randrange(6))
        )

    names = [text() + str(number) for number in range(3)]
    batches = [[[text() for _ in range(size)] for _ in names] for size in (0, 1, 300, 0, 7)]
    write_table(tmp_path / f"t.{ending}", names, batches)
    rows = [list(row) for batch in batches for row in zip(*batch, strict=True)]
    assert read_back(tmp_path / f"t.{ending}") == [names, *rows]


def test_csv_disarms_formulas_and_counts_them(tmp_path, caplog):
    texts = ["=1+1", "=A1", "-1+2", "@SUM(A1)", "\t1", " =1", "-2\n=1", "+cmd|' /C x'!A0", "-a\n"]
    assert column_back(tmp_path / "t.csv", texts, ["safe"]) == [*("'" + t for t in texts), "safe"]
    assert "before 9 cells" in caplog.text


def test_csv_leaves_signs_numbers_and_names(tmp_path, caplog):
    texts = ["+", "-", "-1", "-0.5e-3", "+44 20 7946", "@some_one", "-très bien.", "@किसी", ""]
    assert column_back(tmp_path / "t.csv", texts) == texts
    assert not caplog.text
    assert render(Table(list("abc"), [[-2, percent(0.12345), None]]), "csv") == "a,b,c\n-2,0.12345,"


def test_a_workbook_keeps_types_and_runs_nothing(tmp_path):
    same = ["=1+1", "{=A1}", "007", "http://a.example", "#N/A", 7, 0.1 + 0.2, True, None]
    same += [datetime(2024, 2, 29, 13, 5, 9), time(8, 30), timedelta(hours=30)]
    as_text = [
        2**60,
        datetime(2024, 1, 1, tzinfo=UTC),
        date(1850, 1, 1),
        Decimal("0.1" + "0" * 20 + "1"),
    ]
    write_workbook(
        tmp_path / "t.xlsx",
        {
            "same": Table(["=a"], [[value] for value in same]),
            "text": Table(["a"], [[value] for value in [*as_text, "x" * 40_000]]),
            "empty": Table(["a"], []),
        },
    )
    book = openpyxl.load_workbook(tmp_path / "t.xlsx")
    assert [(type(c.value), c.value) for c in book["same"]["A"][1:]] == [(type(v), v) for v in same]
    assert not any(c.data_type in "fe" or c.hyperlink for c in book["same"]["A"])
    assert [c.value for c in book["text"]["A"][1:]] == [*map(str, as_text), "x" * 32_766 + "…"]


def test_what_a_sheet_cannot_hold_is_refused_and_the_old_file_stays(tmp_path, monkeypatch):
    (path := tmp_path / "t.xlsx").write_text("old")
    monkeypatch.setattr(workbook, "MOST_ROWS", 3)
    for values, message in [(["x" * 32_768], "Row 1 has 32,768"), ([1, 2, 3], "at most 2 rows")]:
        with pytest.raises(InputError, match=message):
            column_back(path, values)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("batches", "expected"),
    [
        ([[None], [1], [2.5]], [None, 1.0, 2.5]),
        ([[1], ["a", None, ""]], ["1", "a", None, ""]),
        ([[1.5, True]], ["1.5", "True"]),
        ([[2**60 + 1], [0.5]], [str(2**60 + 1), "0.5"]),
        ([[2**70]], [str(2**70)]),
        (
            [[date(2024, 1, 2)], [datetime(2024, 1, 2, 3)]],
            [datetime(2024, 1, 2, h) for h in (0, 3)],
        ),
        ([[date(2024, 1, 2), datetime(2024, 1, 2, 3)]], [datetime(2024, 1, 2, h) for h in (0, 3)]),
        ([[[]], [["a"]]], [[], ["a"]]),
        ([[{}]], ["{}"]),
        ([[{"a": 1}, {"a": "x"}]], ['{"a": 1}', '{"a": "x"}']),
    ],
)
def test_parquet_finds_a_type_that_loses_nothing(batches, expected, tmp_path):
    found = column_back(tmp_path / "t.parquet", *batches)
    assert [(type(value), value) for value in found] == [(type(v), v) for v in expected]


def test_parquet_keeps_arrow_types(tmp_path):
    table = pa.table(
        {
            "small": pa.array([1, None], "int8"),
            "when": pa.array([1, 2], pa.timestamp("ns", "Asia/Tokyo")),
            "price": [Decimal("1.10"), None],
            "kind": pa.array(["a", "b"]).dictionary_encode(),
        }
    )
    write_table(tmp_path / "t.parquet", table.column_names, [table.columns] * 2)
    assert pq.read_table(tmp_path / "t.parquet").equals(pa.concat_tables([table] * 2))


def test_json_keeps_types_and_every_column(tmp_path):
    values = [1, 2.0, True, None, "3", {"a": [1, None]}, 2**70]
    assert repr(column_back(tmp_path / "t.jsonl", values, [float("nan")])) == repr([*values, None])
    write_table(tmp_path / "t.json", ["a", "a", "a_2"], [[[1], [2], [3]]])
    assert read_back(tmp_path / "t.json") == [["a", "a_3", "a_2"], [1, 2, 3]]


def test_a_replaced_file_keeps_its_link_and_its_privacy(tmp_path):
    (real := tmp_path / "real.csv").touch(0o600)
    (link := tmp_path / "link.csv").symlink_to(real)
    column_back(link, ["x"])
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (
        True,
        "a\nx\n",
        0o600,
    )
