import pickle
import random

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from tclf import Corpus, InputError, read
from tclf.corpus import texts as texts_module
from tclf.corpus.stream import read_text
from tclf.corpus.texts import Texts

CONTAINERS = [
    list,
    tuple,
    iter,
    np.array,
    lambda values: np.array(values)[:, None],
    pa.array,
    lambda values: pa.array(values[:1] + values)[1:],
    lambda values: pa.chunked_array([values[:1], values[1:]]),
    lambda values: pd.Series(values, index=range(len(values), 0, -1)),
    lambda values: pd.Series(values, dtype=object),
    lambda values: pd.Series(values, dtype="category"),
    lambda values: pd.DataFrame({"x": values}),
    pl.Series,
]


@pytest.mark.parametrize("container", CONTAINERS)
def test_python_columns(container):
    corpus = Corpus.of(container(["é🙂", "", "c"]), container([7, 3, 7]))
    assert list(corpus.texts) == ["é🙂", "", "c"]
    assert corpus.labels.names == (7, 3)
    assert corpus.summary() == {"name": "data", "documents": 3, "classes": {"7": 2, "3": 1}}
    assert list(Texts.of(container(["a", None]))) == ["a", ""]


def test_odd_values_become_texts():
    values = [float("nan"), pd.NA, pd.NaT, 12, b"caf\xc3\xa9", "a\ud800b"]
    assert list(Texts.of(values)) == ["", "", "", "12", "café", "a?b"]


@pytest.mark.parametrize("wrong", ["a text", None, 3, {"a": 1}, [["a"]], np.zeros((2, 2))])
def test_what_is_not_a_column_of_texts(wrong):
    with pytest.raises(InputError):
        Texts.of(wrong)


def test_texts_on_disk_equal_texts_in_memory(monkeypatch):
    rng = random.Random(0)
    strings = ["".join(rng.choices("aé語🙂 ", k=rng.choice([0, 5, 300]))) for _ in range(500)]
    resident = Corpus.of(strings, [0, 1] * 250)
    fingerprint = resident.fingerprint
    monkeypatch.setattr(texts_module, "CHUNK_BYTES", 500)
    monkeypatch.setattr(texts_module, "RESIDENT_BYTES", 2000)
    texts = Texts.of(iter(strings))
    assert sum(len(chunk.data) for chunk in texts._resident) <= 2000 < texts.nbytes
    assert texts.nbytes == len("".join(strings).encode())
    assert list(texts) == list(texts) == list(pickle.loads(pickle.dumps(texts))) == strings
    rows = rng.choices(range(500), k=200)
    assert texts.take(rows) == [strings[row] for row in rows]
    assert Corpus.of(texts, [0, 1] * 250).fingerprint == fingerprint
    with pytest.raises(IndexError):
        texts.take([500])


def test_unlabelled_rows_are_left_out_with_a_warning(caplog):
    corpus = Corpus.of(list("abcde"), ["x", None, float("nan"), " ", "y"])
    assert (list(corpus.texts), corpus.labels.decode()) == (["a", "e"], ["x", "y"])
    assert caplog.messages == ["Rows with no label are left out: 3."]


@pytest.mark.parametrize(
    "labels",
    [
        [["x", "y"], [], ["y"]],
        [{"y", "x"}, set(), np.array(["y"])],
        pl.Series([["x", "y"], [], ["y"]]),
        pd.DataFrame({"x": [1, 0, 0], "y": [1, 0, 1]}),
    ],
)
def test_label_lists(labels):
    assert Corpus.of(list("abc"), labels).labels.decode() == [["x", "y"], [], ["y"]]


@pytest.mark.parametrize(
    ("texts", "labels", "message"),
    [(["a"], [1, 2], "1 texts but 2 labels"), ([], [], "no labelled"), (["a"], "x", "not str")],
)
def test_labels_that_do_not_fit(texts, labels, message):
    with pytest.raises(InputError, match=message):
        Corpus.of(texts, labels)


def test_labels_under_another_corpus_s_classes(save):
    corpus = read(save("text,label\na,new\nb,SPAM\nc,1.0\nd,us\n"))
    labels = corpus.labels_under([1, "US", "spam", "us"])
    assert labels.names == (1, "US", "spam", "us", "new")
    assert labels.values.tolist() == [4, 2, 0, 3]


def test_labels_from_python_are_never_merged_or_respelled():
    given = ["US", "us", " us", "1.0", "1", "us."]
    corpus = Corpus.of(list("abcdef"), given)
    assert corpus.labels.decode() == given
    assert corpus.labels_under(["Us", 1]).decode() == ["US", "us", " us", "1.0", 1, "us."]


@pytest.mark.parametrize("container", [list, pd.Series, pl.Series])
def test_missing_texts_are_counted_in_a_warning(caplog, container):
    Corpus.of(container(["a", None, "", None]), list("xyxy"))
    assert [message.partition(". ")[0] for message in caplog.messages] == [
        "Missing texts (None or NaN) are taken as empty: 2"
    ]


def test_lists_of_0_and_1_name_classes_by_position():
    corpus = Corpus.of(list("abc"), [[1, 1, 0], [0, 0, 0], np.array([0, 0, 1])])
    assert corpus.labels.decode() == [[0, 1], [], [2]]


def test_text_ids_ignore_case_and_outer_spaces():
    ids = Corpus.of(["Été là", " été LÀ\n", "été  là", ""], [0] * 4).text_ids
    assert ids[0] == ids[1] != ids[2]
    assert ids[3] == 0x2D06800538D394C2  # XXH3's published value for no input.


def test_the_fingerprint_sees_every_change():
    corpora = [
        Corpus.of(*pair)
        for pair in [
            (["ab", "c", "d"], [0, 1, 1]),
            (["a", "bc", "d"], [0, 1, 1]),
            (["Ab", "c", "d"], [0, 1, 1]),
            (["ab", "c", "d"], [0, 1, 0]),
            (["ab", "c", "d"], [0, 2, 2]),
            (["ab", "c", "d"], [0, 1, 1]),
        ]
    ]
    corpora[-1].columns = {"fold": ["1", "2", "1"]}
    assert len({corpus.fingerprint for corpus in corpora}) == len(corpora)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_read_text(save, encoding):
    words = "le\nla\nles\nété\nêtre\ntrès\naprès\ndéjà\n"
    assert read_text(save(words.replace("\n", "\r\n").encode(encoding))) == words


def test_rows_and_unlabelled_texts_keep_their_places(save):
    first = save("id,text,label\n1,one,x\n2,two,\n3,,\n4,four,y\n", "a.csv")
    second = save("label,text,id\n,five,5\nx,six,6\n", "b.csv")
    corpus = read([first, second], keep="all")
    assert (list(corpus.texts), corpus.rows.tolist()) == (["one", "four", "six"], [1, 4, 6])
    assert corpus.columns == {"id": ["1", "4", "6"]}
    waiting = corpus.unlabelled
    assert (list(waiting.texts), waiting.rows.tolist()) == (["two", "five"], [2, 5])
    assert waiting.columns == {"id": ["2", "5"]}
    part = corpus.take([2, 1])
    assert (list(part.texts), part.labels.decode()) == (["six", "four"], ["x", "y"])
    assert (part.rows.tolist(), part.columns) == ([6, 4], {"id": ["6", "4"]})
    corpus = Corpus.of(list("abc"), ["x", None, "y"])
    assert (corpus.rows.tolist(), list(corpus.unlabelled.texts)) == ([1, 3], ["b"])
