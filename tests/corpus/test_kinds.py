"""Kinds of file as people really save them. Each is generated, and is in ../shared/cases too."""

import csv
import io
import json
import shlex
import shutil
import zipfile
from collections import Counter

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from tclf import InputError, read

CLASSES = ["billing", "login", "shipping"]
TEXTS = [f"Please help me with my {CLASSES[n % 3]} problem, case {n}" for n in range(30)]
CODES = [n % 3 for n in range(30)]
LABELS = [CLASSES[code] for code in CODES]
ROWS = list(zip(TEXTS, LABELS, strict=True))
CODED = list(zip(TEXTS, map(str, CODES), strict=True))
SETS = [[label, "urgent"] if n % 4 == 0 else [label] for n, label in enumerate(LABELS)]
SEVERAL = list(zip(TEXTS, SETS, strict=True))
BY_CLASS = sorted(ROWS, key=lambda row: row[1])
FRAME = pd.DataFrame(ROWS, columns=["text", "label"])


def table(*rows, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(rows)
    return file.getvalue()


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def arrow(columns, metadata=None):
    parquet.write_table(pa.table(columns, metadata=metadata), file := io.BytesIO())
    return file.getvalue()


def workbook(*rows, merged=(), **cells):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for area in merged:
        book.active.merge_cells(area)
    for place, value in cells.items():
        book.active[place] = value
    book.save(file := io.BytesIO())
    return file.getvalue()


def per_class(write):
    return {name: write([text for text, label in ROWS if label == name]) for name in CLASSES}


def task(text, *answers):
    results = [[{"from_name": "topic", "value": {"choices": answer}}] for answer in answers]
    return {"data": {"text": text}, "annotations": [{"result": result} for result in results]}


ONE_HOT = [[int(code == at) for at in range(3)] for code in CODES]
FEATURES = {"info": {"features": {"label": {"_type": "ClassLabel", "names": CLASSES}}}}
CHOICES = [{"choices": labels} if labels[1:] else labels[0] for labels in SETS]
FILES = {
    "vectors.jsonl": (
        lines({"text": t, "label": v} for t, v in zip(TEXTS, ONE_HOT, strict=True)),
        CODED,
    ),
    "vectors.csv": (table(["text", "labels"], *zip(TEXTS, ONE_HOT, strict=True)), CODED),
    "printed_by_numpy.csv": (
        table(["text", "labels"], *((t, str(s).replace(",", "")) for t, s in SEVERAL)),
        SEVERAL,
    ),
    "vectors.parquet": (arrow({"text": TEXTS, "label": ONE_HOT}), CODED),
    "rejected.jsonl": (
        lines(
            {"text": text, "label": label, "answer": ["accept", "reject", "ignore"][n // 10]}
            for n, (text, label) in enumerate(ROWS)
        ),
        ROWS[:10],
    ),
    "one_label.jsonl": (
        lines(
            {"text": t, "label": "A", "answer": "accept" if c == "0" else "reject"}
            for t, c in CODED
        ),
        [(text, "A" if code == "0" else "not A") for text, code in CODED],
    ),
    "accepted_choices.jsonl": (
        lines({"text": t, "accept": s, "answer": "accept"} for t, s in SEVERAL),
        SEVERAL,
    ),
    "choices.csv": (
        table(
            ["text", "sentiment"],
            *((t, json.dumps(c).strip('"')) for t, c in zip(TEXTS, CHOICES, strict=True)),
        ),
        SEVERAL,
    ),
    "choices.json": (
        json.dumps([{"text": t, "sentiment": c} for t, c in zip(TEXTS, CHOICES, strict=True)]),
        SEVERAL,
    ),
    "tasks.json": (
        json.dumps([*(task(t, [c], [c]) for t, c in ROWS), task("?", ["a"], ["b"]), task("new")]),
        ROWS,
    ),
    "doccano.jsonl": (
        lines({"text": t, "annotations": [{"label": int(c), "user": 1}]} for t, c in CODED),
        CODED,
    ),
    "pairs.json": (json.dumps([[t, {"cats": {c: 1.0, "x": 0.0}}] for t, c in ROWS]), ROWS),
    "orange.tab": (
        table(["Was", "Wo"], ["string", "d"], ["meta", "class"], *ROWS, delimiter="\t"),
        ROWS,
    ),
    "orange_constant.tab": (
        table(["Text", "Class", "Site"], ["s", " ".join(CLASSES), "web"], ["meta", "class", ""])
        + table(*((*row, "web") for row in ROWS)),
        ROWS,
    ),
    "two_headers.xlsx": (
        workbook(["message", None], ["0 is billing", "Class"], *zip(TEXTS, CODES, strict=True)),
        CODED,
    ),
    "merged.xlsx": (
        workbook(["text", "label"], *BY_CLASS, merged=["B2:B11", "B12:B21", "B22:B31"]),
        BY_CLASS,
    ),
    "stray.xlsx": (workbook(["text", "label"], *ROWS, Z20000="x"), ROWS),
    "class_names.parquet": (
        arrow(
            {"text": [*TEXTS, "new"], "label": [*CODES, -1]}, {"huggingface": json.dumps(FEATURES)}
        ),
        ROWS,
    ),
    "bytes.parquet": (arrow({name: list(map(str.encode, FRAME[name])) for name in FRAME}), ROWS),
    "nested.parquet": (
        arrow(
            {
                "doc": [{"text": text, "id": 1} for text in TEXTS],
                "label": LABELS,
                "due": pa.array([2**30] * 30, pa.date32()),
            }
        ),
        ROWS,
    ),
    "fasttext.csv": (table(*([f"__label__{c} {t}"] for t, c in ROWS)), ROWS),
    "spill.csv": (
        table(["v1", "v2", "", ""], [*ROWS[0][::-1], "and so on and so forth for long", ""])
        + table(*((c, t, "", "") for t, c in ROWS[1:])),
        ROWS,
    ),
    "timestamps.csv": (
        table(*((c, f"Mon Apr 06 22:{t[-2:].strip()}:45 PDT 2009", t) for t, c in CODED)),
        CODED,
    ),
    "codes_first.txt": ("".join(f"{c} {t}\n" for t, c in CODED), CODED),
    "prefixed.txt": (
        "".join(f"c__{c} {t}\n" for t, c in ROWS),
        [(text, f"c__{label}") for text, label in ROWS],
    ),
    "weights.arff": (
        "@relation r\n@attribute text string\n@attribute class{billing,login,shipping}\n@data\n"
        + "".join(f"'{t} c:\\users'\t{c},{{2.5}} % checked\n" for t, c in ROWS),
        [(f"{text} c:\\users", label) for text, label in ROWS],
    ),
    "tilde.csv": ("sep=~\n" + table(["text", "label"], *ROWS, delimiter="~"), ROWS),
    "repeated_labels.csv": (
        table(["Description", "Labels", "Labels"], *((t, *s, "")[:3] for t, s in SEVERAL)),
        SEVERAL,
    ),
}
FOLDERS = {
    "by line": ({"train_text.txt": "\n".join(TEXTS), "train_y.txt": "\n".join(LABELS)}, ROWS),
    "with a notebook": (
        {"Collection": table(*ROWS, delimiter="\t"), "readme": "Hi", "a.ipynb": "{}"},
        ROWS,
    ),
    "padded": ({f"{c}/{n:02}": t + "\0" * n for n, (t, c) in enumerate(ROWS)}, BY_CLASS),
    "a table a class": (
        {
            f"{c}.csv": t
            for c, t in per_class(lambda s: table(["text"], *zip(s), [], [" "])).items()
        },
        BY_CLASS,
    ),
    "a workbook a class": (
        {f"{c}.xlsx": t for c, t in per_class(lambda s: workbook(*zip(s))).items()},
        BY_CLASS,
    ),
    "partitions": (
        {f"topic={c}/0.parquet": t for c, t in per_class(lambda s: arrow({"text": s})).items()},
        BY_CLASS,
    ),
    "parts": (
        {"part-0.parquet": FRAME[:9].to_parquet(index=False), "_SUCCESS": ""}
        | {"part-1.parquet": FRAME[9:].to_parquet(index=False)},
        ROWS,
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file(save, rows_of, name):
    content, expected = FILES[name]
    found = rows_of(save(content, name))
    assert [(t, sorted(c) if isinstance(c, list) else c) for t, c in found] == expected


@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
@pytest.mark.parametrize("kind", FOLDERS)
def test_a_folder(save, tmp_path, rows_of, kind, packing):
    files, expected = FOLDERS[kind]
    for name, content in files.items():
        save(content, f"set/{name}")
    source = packing and shutil.make_archive(tmp_path / "packed", packing, tmp_path, "set")
    assert rows_of(source or tmp_path / "set") == expected


@pytest.mark.parametrize(
    ("encoding", "phrases"),
    [
        ("cp932", ["請求書の金額が違います", "ログインできません", "荷物が届きません"]),
        ("gbk", ["房间太小了，空调也是坏的。", "服务员态度也很好。", "位置方便，下次还会再来。"]),
    ],
)
def test_a_folder_has_one_encoding_though_a_character_is_cut(save, tmp_path, encoding, phrases):
    texts = phrases * 4
    for n, text in enumerate(texts):
        save(text.encode(encoding)[: -1 if n == 1 else None] + b"\r\n", f"{n // 6}/{n:02}.txt")
    corpus = read(tmp_path)
    assert [n for n, text in enumerate(corpus.texts) if text != f"{texts[n]}\n"] == [1]
    assert "replaced: 1, from line 1 of 0/01.txt" in corpus.notes[0]


def test_one_cut_character_spoils_no_other_row(save):
    rows = [(f"{text} don’t", label) for text, label in ROWS]
    corpus = read(save(table(["text", "label"], *rows).encode().replace(b"\x99t", b"t", 1)))
    assert list(corpus.texts)[1:] == [text for text, _ in rows[1:]]
    assert "not valid utf-8 are replaced: 1, from line 2" in corpus.notes[0]


QUESTIONS = {
    "splits": (
        {"t.train": FILES["fasttext.csv"][0], "t.valid": "__label__a b"},
        "several data sets",
    ),
    "paired splits": (
        {f"{split}_text.txt": "\n".join(TEXTS) for split in ("train", "test")}
        | {f"{split}_labels.txt": "\n".join(LABELS) for split in ("train", "test")},
        "several data sets",
    ),
    "sources": (
        dict.fromkeys(["amazon.txt", "yelp.txt"], table(*CODED, delimiter="\t")),
        "2 columns could be the label",
    ),
    "joined labels": (
        {
            "a.csv": table(
                ["text", "label"], *((t, c.replace("billing", "x#login")) for t, c in ROWS)
            )
        },
        "looks like several labels",
    ),
    "shares": (
        {"a.csv": table(["text", "hate"], *zip(TEXTS, [0, 1 / 6, 1] * 10, strict=True))},
        "scores such as",
    ),
    "repeated names": (
        {
            "a.csv": table(
                ["Summary", "Type", "Site", "Comment", "Comment"],
                *((t, c, c[0], t, t) for t, c in ROWS),
            )
        },
        "  1  Summary: 'Please",
    ),
    "header": ({"a.csv": table(["what went wrong", "desk"], *ROWS)}, "--header or --no-header"),
    "delimiters": (
        {"a.csv": "".join(f"{c}|5;{c} thing {t[-2:]}\n" for t, c in ROWS)},
        "--delimiter",
    ),
}


@pytest.mark.parametrize("kind", QUESTIONS)
def test_a_question_comes_with_a_command_that_works(save, tmp_path, cli, kind):
    files, cause = QUESTIONS[kind]
    for name, content in files.items():
        save(content, f"set/{name}")
    result = cli("inspect", tmp_path / "set")
    assert result.code == 2 and cause in result.err
    _, *command = shlex.split(result.err.rpartition("For example: ")[2])
    assert cli(*command).err.startswith(("Read 30 texts", "Read 60 texts"))


def test_a_picture_among_the_texts_is_named(save, tmp_path):
    save("One", "a/1.txt"), save(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\xff", "b/logo.png")
    with pytest.raises(InputError, match=r"b/logo\.png is not text"):
        read(tmp_path)


def test_files_that_cannot_be_paired(save, tmp_path):
    save("\n".join(TEXTS), "texts.txt"), save("\n".join(LABELS[1:]), "labels.txt")
    with pytest.raises(InputError, match=r"30 lines and labels\.txt has 29"):
        read(tmp_path)


def test_several_files_must_have_one_layout(save):
    first = save(table(["body", "queue"], *ROWS), "a.csv")
    with pytest.raises(InputError, match=r"b\.csv: it lacks the first file's columns, body, queue"):
        read([first, save(table(["body", "sentiment"], *ROWS), "b.csv")])


def test_a_sheet_too_large_for_memory_is_refused_before_it_is_loaded(save, monkeypatch):
    monkeypatch.setenv("TCLF_MEMORY_GB", "0.5")
    with pytest.raises(InputError, match=r"reaches Z1048576.*stray cells"):
        read(save(workbook(["text", "label"], *ROWS, Z1048576="x"), "a.xlsx"))


THIRDS = [10, 10, 10]
OTHERWISE = {
    "gbk_cut_byte": [6, 6],
    "jira_labels.csv": [10, 10, 20],
    "prodigy_binary.jsonl": [10, 20],
    "prodigy_reject.jsonl": [7, 7, 8],
    "spill_columns.csv": [40, 40, 40],
    **dict.fromkeys(["labelstudio_min.json", "labelstudio_multi.csv"], (12, 13, 13)),
    **dict.fromkeys(["multihot.csv", "multihot.jsonl"], (12, 13, 13)),
}
ASKED = {"doccano_hash.csv", "jira_comments.csv", "scores.csv", "split_ft", "title_body.csv"}


def test_the_shared_cases(shared):
    found, expected = {}, {}
    for path in (shared / "cases" / "files").iterdir():
        expected[path.name] = (
            "asks" if path.name in ASKED else Counter(OTHERWISE.get(path.name, THIRDS))
        )
        try:
            found[path.name] = Counter(read(path).summary()["classes"].values())
        except InputError:
            found[path.name] = "asks"
    assert found == expected


def test_merged_labels_in_an_open_document(tmp_path, rows_of):
    frame = pd.DataFrame(BY_CLASS, columns=["text", "label"]).assign(n=range(30))
    frame.set_index(["label", "n"]).to_excel(tmp_path / "a.ods", engine="odf", startrow=2)
    with zipfile.ZipFile(tmp_path / "a.ods") as archive:
        assert b'number-rows-spanned="10"' in archive.read("content.xml")
    assert rows_of(tmp_path / "a.ods") == BY_CLASS


@pytest.mark.parametrize("write", [table, workbook])
@pytest.mark.parametrize("footer", [["Total", 30], [30, "Total"], ["", "Total:"], ["", 30]])
def test_a_row_of_totals_is_no_class(save, write, footer):
    corpus = read(save(write(["text", "label"], *CODED, footer, ["", ""]), "export"))
    assert corpus.summary()["classes"] == dict.fromkeys("012", 10)
    assert "Rows of totals are skipped: 1." in corpus.notes


@pytest.mark.parametrize("last", [("Total", "2"), ("The sum is wrong", "total")])
def test_a_last_row_that_is_data_stays(save, rows_of, last):
    assert rows_of(save(table(["text", "label"], *CODED, last))) == [*CODED, last]


def test_an_answer_that_prodigy_does_not_give_is_named(save):
    answers = ["accept", "Reject", "reject"]
    path = save(lines({"text": "x", "label": "a", "answer": one} for one in answers), "a.jsonl")
    with pytest.raises(InputError, match="record 2 has the answer 'Reject'"):
        read(path)
