import pandas as pd
import pytest

from tclf import InputError, read
from tclf.corpus import limits

COUNT = 40
LONG = [f"This is ticket number {n}, about my order" for n in range(COUNT)]
FEW = ["red", "green"] * (COUNT // 2)
OTHERS = {
    "Nr": range(COUNT),
    "Ref": [f"a81f-{n:04}-77c2-90ab-cdef01234567" for n in range(COUNT)],
    "Wann": ["5 March 2024", "6 March 2024"] * (COUNT // 2),
    "Wer": [f"User {n}" for n in range(COUNT)],
    "Quelle": "web",
    "Notiz": ["checked"] * 2 + ["open"] + [""] * (COUNT - 3),
}


@pytest.fixture
def table(save):
    return lambda columns, **more: save(pd.DataFrame(columns).to_csv(index=False, **more))


@pytest.mark.parametrize(
    ("columns", "text", "label"),
    [
        (OTHERS | {"Anliegen": LONG, "Gruppe": FEW}, "Anliegen", "Gruppe"),
        (
            OTHERS | {"评论": [f"房间很干净服务也很好{n}" for n in range(COUNT)], "类别": FEW},
            "评论",
            "类别",
        ),
        ({"reply": LONG, "Text": LONG, "category": FEW, "LABEL": FEW}, "Text", "LABEL"),
        ({"subject": LONG, "body": LONG, "priority": FEW, "intent": FEW}, "subject,body", "intent"),
        ({"text": LONG, "subject": FEW, "Queue": FEW}, "text", "Queue"),
        ({"title": LONG, "Ticket Description": LONG, "x": FEW}, "title,Ticket Description", "x"),
        ({"review": [1, 5] * (COUNT // 2), "opinion": LONG}, "opinion", "review"),
        (
            {"What did you think of us?": LONG, "Would you come back?": FEW},
            "What did you think of us?",
            "Would you come back?",
        ),
    ],
)
def test_columns_are_found_by_name_or_content(table, columns, text, label):
    corpus = read(table(columns))
    assert (corpus.layout["text"], corpus.layout["label"], len(corpus)) == (
        text.split(","),
        label,
        COUNT,
    )


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (
            {"a": LONG, "b": LONG, "label": FEW},
            r"--text.*\n  1  a: 'This is.*\n  2  b: .*\n  3  label",
        ),
        ({"text": LONG, "a": FEW, "b": FEW}, r"--label.*\n  1  text.*\n  2  a: 'red', 'green'\n"),
        ({"text": LONG, "category": FEW, "sentiment": FEW}, "2 columns could be the label"),
        ({"id": range(COUNT), "text": LONG}, "no column looks like the label"),
        ({"code": range(COUNT), "text": LONG}, "no column looks like the label"),
    ],
)
def test_doubt_is_an_error_that_shows_the_choices(table, columns, message):
    with pytest.raises(InputError, match=message):
        read(table(columns))


def test_columns_are_chosen_joined_and_kept(table):
    path = table({"id": ["007", "8", "9"], "S": ["a", "b", ""], "B": list("xyz"), "k": [1, "", 2]})
    corpus = read(path, text="s,b", label="4", keep=["id"])
    assert list(corpus.texts) == ["a\nx", "z"]
    assert corpus.labels.decode() == ["1", "2"]
    assert corpus.columns == {"id": ["007", "9"]}
    assert read(**corpus.origin).fingerprint == corpus.fingerprint
    with pytest.raises(InputError, match=r"no column 'body'.*--text.*\n  1  id: '007'"):
        read(path, text="body")
    with pytest.raises(InputError, match="both the text and the label"):
        read(path, text="k", label="k")


@pytest.mark.parametrize(
    ("labels", "classes", "note"),
    [
        (["Spam", "spam", "spam.", " spam"], {"spam": 4}, "one class: Spam/spam/spam./' spam'"),
        (["1", "1.0", "1,0", "2.0"], {"1": 3, "2": 1}, "one class: 1/1.0/1,0."),
        (["250", "250.0", "1.1", "1.10"], {"250": 1, "250.0": 1, "1.1": 1, "1.10": 1}, "250/250.0"),
        (["250.0", "401.0", "01", "1"], {"250": 1, "401": 1, "01": 1, "1": 1}, ""),
    ],
)
def test_every_merge_of_spellings_is_noted(table, labels, classes, note):
    corpus = read(table({"text": LONG[:4], "label": labels}))
    assert corpus.summary()["classes"] == classes
    assert note in corpus.notes[0] if note else not corpus.notes


def test_an_id_column_is_refused_as_the_label(table, monkeypatch):
    with pytest.raises(InputError, match="300 rows have 300 different labels"):
        read(table({"text": "A text", "label": range(300)}))
    monkeypatch.setattr(limits, "CLASSES", 10)
    with pytest.raises(InputError, match="limit of 10 classes"):
        read(table({"text": "A text", "label": [*range(11)] * 5}))


@pytest.mark.parametrize(
    ("path", "name"),
    [("mr/all.csv", "mr"), ("r8/Train.csv", "r8"), ("x/v1.2.csv", "v1.2"), ("x/notes", "notes")],
)
def test_names(save, path, name):
    assert read(save("text,label\nx,y\n", path)).name == name
