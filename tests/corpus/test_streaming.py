import tracemalloc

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
