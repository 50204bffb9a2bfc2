import bz2
import csv
import gzip
import json
import lzma
import random
import shutil
import zipfile

import pandas as pd
import pytest

from tclf import InputError, read
from tclf.corpus import limits

ROWS = [
    ("I was charged twice", "billing"),
    ("Please refund the invoice", "billing"),
    ("Where is my parcel?", "shipping"),
    ("The box came crushed", "shipping"),
]
FRAME = pd.DataFrame(ROWS, columns=["text", "label"])
CSV = FRAME.to_csv(index=False).encode()


def write_arff(frame, path):
    """With every string quoted and escaped, as Weka does."""
    escapes = str.maketrans({mark: "\\" + mark for mark in "\\'\"%"} | {"\n": "\\n", "\t": "\\t"})
    lines = ["@relation r", *(f"@attribute {name} string" for name in frame), "@data"]
    lines += [",".join(f"'{cell.translate(escapes)}'" for cell in row) for row in frame.to_numpy()]
    path.write_text("\n".join(lines), "utf-8")


def write_folders(frame, path):
    for number, (text, label) in enumerate(zip(frame.text, frame.label, strict=True)):
        (path / label).mkdir(parents=True, exist_ok=True)
        (path / label / f"{number:03}.txt").write_bytes(text.encode())


WRITERS = {
    "a.csv": lambda f, p: f.to_csv(p, index=False),
    "indexed.csv.gz": lambda f, p: f.to_csv(p, lineterminator="\r\n"),
    "semicolons.zip": lambda f, p: f.to_csv(p, sep=";", encoding="utf-8-sig"),
    "single.csv": lambda f, p: f.to_csv(p, index=False, quotechar="'"),
    "quoted.csv": lambda f, p: f.to_csv(p, index=False, quoting=csv.QUOTE_ALL),
    "a.tsv": lambda f, p: f.to_csv(p, sep="\t", index=False, encoding="utf-16"),
    "a.jsonl": lambda f, p: f.to_json(p, orient="records", lines=True, force_ascii=False),
    "a.json": lambda f, p: f.to_json(p, orient="records", indent=1),
    "a.parquet": lambda f, p: f.to_parquet(p),
    "a.xlsx": lambda f, p: f.to_excel(p),
    "a.arff": write_arff,
    "folders": write_folders,
}
PIECES = [*"abc,;|\t\n\"'\\#%{", " ", " ", '""', "NA", "word", " the ", "é", "語", "🙂", "\x85"]


def random_frame(rng):
    labels = rng.sample(["a", "NA", "null", "1", "two words", "é,x", "it's"], rng.randint(2, 4))
    texts = [
        "".join(rng.choices(PIECES, k=rng.randint(1, 30))).strip() or "x"
        for _ in range(rng.randint(4, 40))
    ]
    frame = pd.DataFrame(
        {"text": texts, "label": sorted(rng.choices(labels, k=len(texts) - 2) + labels[:2])}
    )
    return frame[rng.sample(list(frame), 2)]


@pytest.mark.parametrize("name", WRITERS)
def test_random_tables_survive_each_writer(tmp_path, rows_of, name):
    for seed in range(8 if name == "a.xlsx" else 30):
        frame, path = random_frame(random.Random(seed)), tmp_path / f"{seed}{name}"
        WRITERS[name](frame, path)
        assert rows_of(path) == list(zip(frame.text, frame.label, strict=True)), seed


@pytest.mark.parametrize("orient", ["columns", "index", "split", "table", "values"])
def test_json_as_pandas_writes_it(save, rows_of, orient):
    assert rows_of(save(FRAME.to_json(orient=orient), "a.json")) == ROWS


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(FRAME.to_dict("list")),
        json.dumps({"version": 2, "rows": FRAME.to_dict("records")}),
        json.dumps(FRAME.groupby("label").text.agg(list).to_dict()),
        "\n\n".join(json.dumps(row, indent=2) for row in FRAME.to_dict("records")),
        "\n".join(json.dumps({"body": t, "meta": {"id": t[:5], "topic": c}}) for t, c in ROWS),
        "\n".join(json.dumps({"text": t, "cats": {c: 1.0, "other": 0.0}}) for t, c in ROWS),
        "\n".join(json.dumps({"text": t, "labels": [c]}) for t, c in ROWS),
        "".join(f"__label__{c} {t}\r\n" for t, c in ROWS),
        "".join(f"{t}\t__label__{c}\n" for t, c in ROWS),
        "% A comment\n@RELATION r\n@attribute\tsent\tdate 'yyyy-MM-dd'\n@attribute t string\n"
        "@attribute @@class@@ {billing,shipping}\n@data\n"
        + "".join(f"2024-01-01,'{t}',{c}\n" for t, c in ROWS),
    ],
)
def test_formats_are_known_by_their_content(save, rows_of, content):
    assert rows_of(save(content, "export")) == ROWS


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ('{"text": "one", "tags": ["a", "b"]}\n{"text": "two", "tags": "b"}', {}),
        ('[{"text":"one","cats":{"a":1,"b":true}},{"text":"two","cats":{"a":0,"b":1}}]', {}),
        ("__label__a __label__b one\n__label__b two\n", {}),
        ("text,label\none,\"['a', 'b']\"\ntwo,['b']\n", {}),
        ("text,label\none,a | b|a\ntwo,b\n", {"label_separator": "|"}),
        ("text,a,b\none,1,1.0\ntwo,0,TRUE\n", {"label": "a,b"}),
    ],
)
def test_label_lists_are_multilabel(save, rows_of, content, options):
    assert rows_of(save(content, "export"), **options) == [("one", ["a", "b"]), ("two", ["b"])]


def test_an_empty_list_is_no_label_unless_rows_can_have_several(save, rows_of):
    content = "text,label\none,['a']\ntwo,[]\n"
    assert rows_of(save(content)) == [("one", "a")]
    assert read(save(content)).notes == ["Rows with no label are left out: 1."]
    assert rows_of(save(content + 'three,"[1, 2]"'))[1] == ("two", [])


def test_unsplit_lists_are_a_question_unless_the_column_is_named(save):
    path = save("text,label\nx,a\ny,b\nz,a|b\n")
    with pytest.raises(InputError, match="--label-separator '\\|'"):
        read(path)
    assert "--label-separator '|'" in read(path, label="label").notes[0]


def test_parquet_with_lists_nulls_and_times(tmp_path, rows_of):
    times = pd.to_datetime([1, 2, 3])
    frame = pd.DataFrame({"at": times, "text": ["x", None, "z"], "label": [[1, 2], [2], None]})
    frame.to_parquet(tmp_path / "a.parquet")
    assert rows_of(tmp_path / "a.parquet") == [("x", ["1", "2"]), ("", ["2"])]


@pytest.mark.parametrize("name", ["a.xlsx", "a.ods"])
def test_workbooks(tmp_path, rows_of, name):
    path = tmp_path / name
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"About": ["Tickets for March"]}).to_excel(
            book, sheet_name="Cover", index=False
        )
        numbers = FRAME.assign(label=[1, 1.0, "1", 0])
        numbers.to_excel(book, sheet_name="March", startrow=2, startcol=1, index=False)
    assert rows_of(path) == list(zip(FRAME.text, "1110", strict=True))
    assert read(path).notes == ["Other sheets are not read: Cover."]

    with pd.ExcelWriter(path) as book:
        FRAME[:2].to_excel(book, sheet_name="March")
        FRAME[2:].to_excel(book, sheet_name="April")
    assert rows_of(path, sheet="april") == ROWS[2:]
    for options in ({}, {"sheet": "May"}):
        with pytest.raises(InputError, match="March, April"):
            read(path, **options)


@pytest.mark.parametrize("zipped", [False, True])
def test_a_folder_per_class(save, tmp_path, rows_of, zipped):
    write_folders(FRAME, source := tmp_path / "set")
    for name in ["billing/.DS_Store", "billing/Thumbs.db", ".git/x", "__MACOSX/y", "README"]:
        save(b"\0\1", f"set/{name}")
    if zipped:
        source = shutil.make_archive(tmp_path / "packed", "zip", tmp_path, "set")
    assert rows_of(source) == ROWS
    assert read(source).notes == ["Files that are in no class are skipped: README."]


@pytest.mark.parametrize("pattern", ["set/{}.txt", "set/tickets.{}"])
def test_a_file_per_class(save, tmp_path, rows_of, pattern):
    for label, group in FRAME.groupby("label"):
        save("\r\n\r\n".join(group.text), pattern.format(label))
    save("Some tickets.", "set/README.md")
    assert rows_of(tmp_path / "set") == ROWS


@pytest.mark.parametrize(
    "names", [("train.csv", "test.csv"), ("train/a/1", "test/a/1"), ("train.txt", "test.txt")]
)
def test_splits_are_not_taken_for_classes(save, tmp_path, names):
    for name in names:
        save(CSV, name)
    with pytest.raises(InputError, match=r"several data sets.*test"):
        read(tmp_path)


def test_one_file_in_an_archive(tmp_path, rows_of):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("set/train.csv", CSV)
        archive.writestr("set/test.csv", "text,label\nx,y\n")
    assert rows_of(tmp_path / "a.zip" / "train.csv") == ROWS
    with pytest.raises(InputError, match="no files"):
        read(tmp_path / "a.zip" / "dev.csv")


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize("content", [CSV, FRAME.to_parquet()], ids=["csv", "parquet"])
def test_standard_input(cli, pack, content):
    result = cli("inspect", "-", "--format", "json", stdin=pack(content))
    assert json.loads(result.out)["classes"] == {"billing": 2, "shipping": 2}


@pytest.mark.parametrize("name", ["a.csv.gz", "a.zip"])
def test_unpacking_is_limited(tmp_path, monkeypatch, name):
    monkeypatch.setattr(limits, "UNPACKED_FREELY", limits.MB)
    pd.DataFrame({"text": ["a" * 100_000] * 100, "label": "x"}).to_csv(tmp_path / name)
    with pytest.raises(InputError, match="unpacks to more than the limit"):
        read(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"text": "x", "label": 1}\n\n{"text": "y", "lab\n', "line 3, column 15"),
        ("a.json", '[\n{"text": "x", "label": 1},\nx]', "line 3"),
        ("a.json", "[" * 100_000, "too deep"),
        ("a.json", "[]", "no rows"),
        ("a.json", '{"text": ["x", "y"], "label": [1]}', "differ in length"),
        ("a.json", '[{"text": "x", "label": [[0, 1, "A"]]}]', "must be a name"),
        ("a.arff", "@relation r\n@attribute t string\n@attribute c {a}\n@data\nx,b\n", "line 5"),
        ("a.csv.gz", gzip.compress(CSV)[:-20], "cut short"),
        ("a.zip", b"PK\x03\x04 and no more", "damaged"),
        ("a.parquet", FRAME.to_parquet()[:-9], "damaged"),
        ("a.xls", b"\xd0\xcf\x11\xe0 and no more", "not a workbook"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "bytes",
)
def test_a_broken_file_is_refused_with_the_cause(save, name, content, message):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        read(save(content, name))


@pytest.mark.parametrize(
    ("name", "documents", "classes"),
    [
        ("Restaurant_Reviews.tsv", 1000, {"0": 500, "1": 500}),
        ("imdb_labelled.txt", 1000, {"0": 500, "1": 500}),
        ("all-data.csv", 4846, {"neutral": 2879, "positive": 1363, "negative": 604}),
        ("ReutersGrain-test.arff", 604, {"0": 547, "1": 57}),
        ("docs_issues_eval.jsonl", 500, {"OTHER": 335, "DOCUMENTATION": 165}),
    ],
)
def test_published_files(shared, name, documents, classes):
    summary = read(shared / "data" / "as-saved" / name).summary()
    assert (summary["documents"], summary["classes"]) == (documents, classes)


def test_a_published_multilabel_file(shared):
    labels = read(shared / "data" / "as-saved" / "cooking.valid").labels
    assert (len(labels), len(labels.names), labels.sizes.sum()) == (1500, 540, 3456)


@pytest.mark.parametrize("odd", ["cp1252", "utf-16", "utf-8-sig"])
@pytest.mark.parametrize("place", [0, 150, 299])
def test_one_file_in_another_encoding_spoils_none_in_a_folder(tmp_path, odd, place):
    texts = [f"Le café {n} était fermé, mais la crème brûlée est délicieuse" for n in range(300)]
    for number, text in enumerate(texts):
        (folder := tmp_path / "ab"[number >= 200]).mkdir(exist_ok=True)
        (folder / f"{number:03}.txt").write_text(text, odd if number == place else "utf-8")
    corpus = read(tmp_path)
    if odd == "cp1252":
        texts[place] = texts[place].encode(odd).decode(errors="replace")
        assert f"replaced: 7, from line 1 of {'ab'[place >= 200]}/{place:03}.txt" in corpus.notes[0]
    assert list(corpus.texts) == texts
