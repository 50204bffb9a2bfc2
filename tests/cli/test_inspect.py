import json

import pytest

CONTENT = """id;text;label
1;late again;ship
2;Late again ;bill
3;late again;ship
4;;ship
5;where is it;ship
6;where is it;ship
7;x;\x1b[2J=1&
"""


@pytest.fixture
def data(tmp_path):
    (tmp_path / "week.csv").write_text(CONTENT)
    return tmp_path / "week.csv"


def test_json(cli, data):
    result = cli("inspect", data, "--format", "json")
    expected = {
        "name": "week",
        "documents": 7,
        "classes": {"ship": 5, "bill": 1, "\x1b[2J=1&": 1},
        "format": "CSV",
        "delimiter": ";",
        "text": ["text"],
        "label": "label",
        "words": {"min": 0, "median": 2, "mean": 13 / 7, "max": 3},
        "empty_texts": 1,
        "duplicates": 3,
        "conflicting_duplicates": 1,
        "conflict_examples": [{"text": "late again", "labels": ["ship", "bill"]}],
        "rare_classes": ["bill", "\x1b[2J=1&"],
    }
    found = json.loads(result.out)
    assert {key: found[key] for key in expected} == expected
    assert result.err.splitlines() == [
        f"Read 7 texts in 3 classes from {data} "
        "(CSV, semicolon-separated; text: text; label: label).",
        "Empty texts are kept: 1.",
    ]


@pytest.mark.parametrize(
    ("format", "row"),
    [
        ("table", "ship 5 71.43"),
        ("csv", f"ship,5,{5 / 7}"),
        ("markdown", "| ship | 5 | 71.43 |"),
        ("latex", r"ship & 5 & 71.43 \\"),
    ],
)
def test_tables(cli, data, format, row):
    out = cli("inspect", data, "--format", format).out
    assert row in [" ".join(line.split()) for line in out.splitlines()]
    assert "\x1b" not in out


def test_a_missing_file_is_exit_2(cli, data):
    result = cli("inspect", f"{data}x")
    assert (result.code, result.out) == (2, "")
    assert "No such file" in result.err


def test_it_describes_what_it_found_even_when_it_must_ask(cli, data):
    result = cli("inspect", data, "--label", "y")
    assert result.code == 2
    assert "semicolon-separated" in result.out and "column 3" in result.out
    assert result.err.endswith(f"For example: tclf inspect {data} --label label\n")
    found = json.loads(cli("inspect", data, "--label", "y", "--format", "json").out)
    assert (found["columns"], found["samples"][0]) == (["id", "text", "label"], ["1", "2", "3"])
    assert "no column 'y'" in found["question"]
