import json
import os
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from tclf import InputError
from tclf.corpus.reading import stream_texts


def streamed(path, **options):
    return [text for texts, _ in stream_texts(path, **options) for text in texts]


@pytest.mark.parametrize("name", ["lines.txt", "lines"])
@pytest.mark.parametrize(
    "lines",
    [
        [],
        [""],
        ["refund"],
        ["Hello, where is my parcel?"],
        ["Hello, where is it?", "Thanks, that worked", "No, it did not"],
        ["one,two", "three,four"],
        ["review, please", "message, again"],
        ["", "First", "", '"Unclosed, and', '"Quoted"', "  ", "a\x85b\u2028c", ""],
        ["A\ttab", "No tab", "Nor here"],
        ["[urgent] help", "{name} is missing"],
    ],
)
def test_plain_lines_stay_as_they_are(save, name, lines):
    assert streamed(save("".join(line + "\r\n" for line in lines), name)) == lines


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'text\n"Hello, you"\n\nGood day to you\n'),
        ("a", 'Text\n"Hello, you"\n""\nGood day to you\n'),
        ("a.csv", "text\nHello, you\n\nGood day to you\n"),
        ("a.csv", '"Hello, you"\n""\nGood day to you'),
        ("a.csv", "Hello, you\n\nGood day to you\n"),
        ("a", 'id,text\n1,"Hello, you"\n2,\n3,Good day to you\n\n'),
        ("a", ',text\n0,"Hello, you"\n1,\n2,Good day to you\n'),
        ("a.csv", "Nr;Was\n1;Hello, you\n2;\n3;Good day to you\n"),
        ("a.csv", 'text,label\n"Hello, you",\n,\nGood day to you,x\n'),
        ("a", "Hello, you\t1\n\t0\nGood day to you\t1\n"),
        ("a", '{"text": "Hello, you"}\n{"text": null}\n{"text": "Good day to you"}\n'),
        ("a.json", '["Hello, you", "", "Good day to you"]'),
        ("a", "__label__x Hello, you\n\n__label__y Good day to you\n"),
    ],
)
def test_one_text_for_each_row(save, name, content):
    assert streamed(save(content, name)) == ["Hello, you", "", "Good day to you"]


def test_a_first_line_that_could_name_a_column_is_a_text_in_a_text_file(save):
    assert streamed(save("feedback\nrefund\n", "a.txt")) == ["feedback", "refund"]


def test_the_hint_is_used_where_it_fits(save):
    path = save("Key,Betreff,Inhalt\n007,About my order,It is very late\n", "a")
    [(texts, kept)] = stream_texts(path, hint=["Betreff", "Inhalt"], keep=["key"])
    assert (list(texts), kept) == (["About my order\nIt is very late"], [("Key", ["007"])])
    assert streamed(save("Inhalt\nLate\n", "b"), hint=["Inhalt"]) == ["Late"]
    assert streamed(save("id,text\n1,Late\n"), hint=["Inhalt"]) == ["Late"]
    assert streamed(save("id,text\n")) == []
    with pytest.raises(InputError, match="no column 'key'"):
        streamed(save("id,text\n1,Late\n"), keep=["key"])


@pytest.mark.parametrize(
    ("header", "line"), [("", "{}\n"), ("id,text\n", "1,{}\n"), ("", '{{"text": "{}"}}\n')]
)
def test_memory_does_not_grow_with_the_input(save, small_blocks, monkeypatch, header, line):
    monkeypatch.setattr("tclf.corpus.table.CHUNK_BYTES", 4096)
    path = save(header + line.format("some words " * 20) * 10_000, "input")
    assert len(streamed(path)) == 10_000
    tracemalloc.start()
    for _ in stream_texts(path):
        pass
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < path.stat().st_size / 5


@pytest.mark.parametrize("name", ["a", "a.csv"])
@pytest.mark.parametrize("first", ["feedback", "Refund", "text"])
def test_one_column_has_a_header_only_by_the_model_or_an_option(save, name, first):
    path = save(f"{first}\nmy card was declined at the till\n", name)
    assert streamed(path, hint=["body"]) == [first, "my card was declined at the till"]
    assert len(streamed(path, hint=[first])) == len(streamed(path, text=first)) == 1


def test_the_same_goes_for_a_sheet_and_a_read_me_is_passed_over(tmp_path):
    texts = ["Refund", "my card was declined at the till"]
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        about = pd.DataFrame({"Notes": ["Fill in the next sheet, please"]})
        about.to_excel(book, sheet_name="Read me", index=False)
        pd.Series(texts).to_excel(book, sheet_name="New", index=False, header=False)
    assert streamed(tmp_path / "a.xlsx", hint=["body"]) == texts


@pytest.mark.parametrize("name", ["a", "a.jsonl"])
@pytest.mark.parametrize("nested", [["x", "y"], [{"text": "x"}, {"text": "y"}]])
def test_one_record_is_one_row(save, name, nested):
    path = save(json.dumps({"body": "Hello", "replies": nested}) + "\n", name)
    assert streamed(path, hint=["body"]) == ["Hello"]


def test_a_first_row_that_may_be_a_header_is_never_lost_unasked(save):
    path = save("Refund,Ann\nmy card was declined,Bo\nwhere is my parcel,Cy\n")
    for hint, question in (None, "--header or --no-header"), (["body"], "'body', is missing"):
        with pytest.raises(InputError, match=question):
            streamed(path, hint=hint)
    assert len(streamed(path, header=False)) == len(streamed(path, hint=["1"])) == 3
    assert len(streamed(path, text="Refund")) == len(streamed(path, header=True)) == 2


def test_each_file_of_a_folder_is_one_text(save, tmp_path):
    save("Two\nlines", "one/a.txt")
    assert streamed(tmp_path / "one") == ["Two\nlines"]
    save("Renew it", "one/license-renewal.txt")
    assert streamed(tmp_path / "one") == ["Two\nlines", "Renew it"]


@pytest.mark.parametrize("name", ["a", "a.csv"])
@pytest.mark.parametrize(
    "content",
    [
        "id,customer\n1,Ann Lee\n2,Bo Chan\n",
        "customer,notes\nAnn,She rang us again about the bill\nBo,He wants all his money back\n",
        "id,subject\n1,About my last order\n2,Where is my parcel\n",
        '{"customer": "Ann Lee"}\n{"customer": "Bo Chan"}\n',
    ],
)
def test_a_missing_column_is_a_question(save, name, content):
    with pytest.raises(InputError, match=r"used in training, '\w+', is missing"):
        streamed(save(content, name), hint=["subject", "body"])


def test_a_model_s_numbered_columns_serve_predict_and_evaluate(save, cli, tmp_path):
    rows = [f"{n % 2},a title about thing {n},the body is about thing {n % 2}\n" for n in range(20)]
    path, model = save("".join(rows)), tmp_path / "m.tclf"
    assert cli("train", path, "--text", "2,3", "-o", model).code == 0
    for command in "predict", "evaluate":
        assert "text: 2,3" in cli(command, model, path).err


@pytest.mark.skipif(os.name != "posix", reason="only there can a pipe be asked if it has more")
@pytest.mark.parametrize(
    ("header", "line"),
    [("", "{}\n"), ("id,text\n", '1,"{}"\n'), ("", '{{"text": "{}"}}\n'), ("", "__label__x {}\n")],
)
def test_an_open_pipe_is_answered_line_by_line(monkeypatch, header, line):
    out, into = os.pipe()
    with os.fdopen(out) as stdin, ThreadPoolExecutor(1) as pool, os.fdopen(into, "wb", 0) as pipe:
        monkeypatch.setattr("sys.stdin", stdin)
        batches = stream_texts("-")
        pipe.write(header.encode())
        for text in "one, please", "two":
            pipe.write(line.format(text).encode())
            assert list(pool.submit(next, batches).result(timeout=60)[0]) == [text]


@pytest.mark.parametrize(
    "content",
    [
        "March export\n\nbody\nOne text\nAnother\n",
        "sep=,\nbody\nOne text\nAnother\n",
        "id, body, queue\n1, One text, a\n2, Another, b\n",
        "body, Nr\nOne text, 1\nAnother, 2\n",
    ],
)
def test_titles_and_spaces_shift_no_row(save, content):
    assert streamed(save(content), hint=["body"]) == ["One text", "Another"]
