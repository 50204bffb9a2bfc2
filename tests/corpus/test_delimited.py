import csv
import gzip
import io
import random

import pandas as pd
import pytest

from tclf import InputError, read
from tclf.corpus import limits
from tclf.corpus.formats import bulk

ROWS = [
    ("The café charged me twice, and I’m out €40", "billing"),
    ('My parcel says "delivered" but it isn\'t here', "shipping"),
    ("Please refund the last invoice; it was wrong", "billing"),
    ("Where is my order?\nIt has been two weeks", "shipping"),
    ("NA", "billing"),
    ("The courier left the box out in the rain", "shipping"),
]


def written(rows=ROWS, header=("text", "label"), **dialect):
    file = io.StringIO()
    csv.writer(file, **{"lineterminator": "\n"} | dialect).writerows([header] * bool(header) + rows)
    return file.getvalue()


CLEAN = written()
FORMS = {
    "clean": CLEAN,
    "semicolons": written(delimiter=";"),
    "tabs": written(delimiter="\t"),
    "pipes": written(delimiter="|"),
    "all quoted": written(quoting=csv.QUOTE_ALL),
    "single quotes": written(quotechar="'"),
    "all in single quotes": written(quotechar="'", quoting=csv.QUOTE_ALL, delimiter=";"),
    "backslashes": written(doublequote=False, escapechar="\\", quoting=csv.QUOTE_ALL),
    "spaces after commas": written(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": written(delimiter="\t", lineterminator="\r\n").encode("utf-16"),
    "UTF-16 without a BOM": CLEAN.encode("utf-16-le"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "CR with LF in cells": written(lineterminator="\r", quoting=csv.QUOTE_ALL),
    "CR CR LF": written(lineterminator="\r\r\n", quoting=csv.QUOTE_ALL),
    "no last line end": CLEAN.rstrip(),
    "title": "Tickets for March\n\n" + CLEAN,
    "padded title": "Tickets for March;\n;\n" + written(delimiter=";"),
    "title with a comma": "Tickets, March 2024\n" + CLEAN,
    "title over unknown names": "Export\n\n" + written(header=("Anliegen", "Gruppe")),
    "Excel's sep line": "sep=;\n" + written(delimiter=";"),
    "no header": written(header=None),
    "no header, label first": written([row[::-1] for row in ROWS], None, delimiter=";"),
    "numbered header": written(header=(0, 1)),
    "empty rows": "\n" + written([*ROWS[:2], (), ("", ""), *ROWS[2:], ("", ""), ()]),
    "trailing columns": written([(*row, "", "") for row in ROWS], ("text", "label", "", "")),
    "upper-case header": written(header=(" TEXT", "Label ")),
    "usual names": written(header=("Message", "Category")),
    "unknown names": written(header=("Anliegen", "Gruppe")),
    "a class as the name": written(header=("email", "billing")),
    "label first": written([row[::-1] for row in ROWS], ("label", "text")),
    "index column": written([(n, *row) for n, row in enumerate(ROWS)], ("", "v2", "v1")),
    "spaced labels": written([(t, " " * n + c + "\xa0" * n) for n, (t, c) in enumerate(ROWS)]),
    "repeated header": written(ROWS[:3]) + written(ROWS[3:]),
}


@pytest.mark.parametrize("name", ["tickets.csv", "tickets.txt"])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_rows(save, rows_of, form, name):
    assert rows_of(save(FORMS[form], name)) == ROWS


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "texts",
    [
        ['"Never again', "A fine film", 'It ran for 90"', "Dull\x85very dull"],
        ['"Great" is too kind', 'She said "no" twice', "'Tis a pity", '"Quoted in full"'],
    ],
)
def test_stray_quotes_in_a_tsv_are_text(save, rows_of, texts, order):
    rows = list(zip(texts, "0101", strict=True))
    assert rows_of(save("".join("\t".join(row[::order]) + "\n" for row in rows), "a.tsv")) == rows


def test_a_nul_in_a_text(save, rows_of):
    rows = [("Padded\0", "billing"), *ROWS]
    assert rows_of(save("Title\n" + written(rows))) == rows


def test_words_for_missing_are_texts_and_labels(save, rows_of):
    rows = [("NA", "null"), ("null", "None"), ("None", "NA"), ("nan", "NA")]
    assert rows_of(save(written(rows))) == rows


@pytest.mark.parametrize("header", [("text", "label"), None])
@pytest.mark.parametrize("piece", ["long text ", 'a "long" text,\n'])
def test_a_text_of_megabytes(save, rows_of, header, piece):
    rows = [(piece * 250_000, "billing"), *ROWS]
    assert rows_of(save(written(rows, header))) == rows


def test_no_row_vanishes_unmentioned(save):
    rows = [*ROWS, ("No label here", " "), ("Nor here",), ("", ""), ("", "billing")]
    corpus = read(save("Title\n" + written(rows)))
    assert len(corpus) == 7
    assert corpus.notes == [
        "Rows above the table are skipped as a title: 1.",
        "Rows with no label are left out: 2.",
        "Empty rows are skipped: 1.",
        "Empty texts are kept: 1.",
    ]


def test_options_override_detection(save, rows_of):
    content = "text~label\nпривет~да\n".encode("koi8-r")
    assert rows_of(save(content), encoding="koi8-r", delimiter="~") == [("привет", "да")]


def test_the_encoding_is_judged_where_ascii_ends(save, rows_of, small_blocks):
    rows = [("A plain text", "billing")] * 1000 + ROWS
    assert rows_of(save(written(rows).encode("cp1252"))) == rows


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "it is empty"),
        ("text,label\n", {}, "no rows"),
        ("text\nOne text\nAnother\n", {}, "only one column"),
        ("text,label\nOne text,\n", {}, "no row has a label"),
        ("text,label\n,a\n,b\n", {}, "'text' is empty"),
        (CLEAN + "One, two,billing\n", {}, "line 9 should have 2 cells, not 3"),
        (CLEAN + '"Never closed,billing\nMore,billing\n', {}, "line 9 opens a quote"),
        ('text,label\n"Never closed,a\n"Fine, this",b\n', {}, "line 2 opens a quote"),
        ("label,text\na,One\nbroken off\nb,Two\n", {}, "line 3 should have 2 cells, not 1"),
        (CLEAN, {"encoding": "base64"}, "unknown encoding"),
        (CLEAN, {"delimiter": "::"}, "one character"),
        (bytes(range(256)) * 4, {}, "not text"),
    ],
)
def test_a_broken_file_is_refused_with_the_cause(save, content, options, message):
    with pytest.raises(InputError, match=f"tickets.csv: .*{message}"):
        read(save(content), **options)


@pytest.mark.parametrize("text", ["word " * 3000, '"' + "word\n" * 3000 + '"'])
def test_a_text_past_the_limit_is_refused(save, monkeypatch, small_blocks, text):
    monkeypatch.setattr(limits, "TEXT_BYTES", 10_000)
    before = csv.field_size_limit(10_000)
    with pytest.raises(InputError, match="line 9 is over the limit"):
        read(save(f"{CLEAN}{text},billing\n"))
    csv.field_size_limit(before)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("dialect", [{}, {"delimiter": "\t"}, {"quotechar": "'"}])
def test_large_regular_files_are_read_by_arrow(
    save, rows_of, small_blocks, monkeypatch, ending, dialect
):
    parse, sizes = bulk._parse, []
    monkeypatch.setattr(bulk, "_parse", lambda *a: sizes.append(len(a[0])) or parse(*a))
    rows = ROWS + random.Random(0).choices(ROWS, k=1000)
    content = written(rows, **dialect).replace("\n", ending).encode()
    assert rows_of(save(content)) == rows
    assert sum(sizes) == len(content) - len("text,label" + ending)


@pytest.mark.parametrize(
    ("late", "outcome"),
    [
        (b'A 5" disk,billing\n', [('A 5" disk', "billing")]),
        (b"No label\n  \ntext,label\n", []),
        (b'"Never closed,billing\n', "line 1,402 opens a quote"),
        (b"One, two,billing\n", "line 1,402 should have 2 cells"),
        (b"Bad \xff byte,billing\n", [("Bad \ufffd byte", "billing")]),
    ],
)
def test_an_oddity_deep_in_a_large_file(save, rows_of, small_blocks, late, outcome):
    path = save(written(ROWS * 200).encode() + late + written(ROWS * 200, None).encode())
    if isinstance(outcome, list):
        assert rows_of(path) == ROWS * 200 + outcome + ROWS * 200
    else:
        with pytest.raises(InputError, match=outcome):
            read(path)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    ("early", "late"),
    [
        ("plain", ['"quoted start', "middle", 'my screen is 15"']),
        ("plain", ['"Great" product']),
        ('"Quoted in full"', ['"Great" product']),
    ],
)
def test_late_stray_quotes_in_a_tsv_are_text(save, rows_of, small_blocks, pack, early, late):
    rows = [(text, "x") for text in [early] * 2000 + late]
    content = "text\tlabel\n" + "".join(f"{text}\t{label}\n" for text, label in rows)
    assert rows_of(save(pack(content.encode()), "a.tsv")) == rows


def test_late_true_quotes_in_a_tsv_are_quotes(save, rows_of, small_blocks):
    rows = [("plain", "billing")] * 2000 + ROWS
    assert rows_of(save(written(rows, delimiter="\t"), "a.tsv")) == rows


@pytest.mark.parametrize("start", ["text,label\n", "Tickets, March, 2024\ntext,label\n", ""])
def test_apostrophes_are_not_quotes(save, rows_of, start):
    rows = [("'tis the season", "a"), ("a fine day out", "b"), ("it is the dogs'", "a")]
    assert rows_of(save(start + written(rows, None))) == rows


@pytest.mark.parametrize("edge", [1024, 1024 + 2048])
@pytest.mark.parametrize("shift", range(4))
def test_a_first_accent_may_straddle_a_block_s_edge(save, rows_of, small_blocks, edge, shift):
    rows = [("a", "x")] * 100
    rows += [("b" * (edge - shift - len(written(rows))) + "’é", "x"), ("c", "y")]
    assert rows_of(save(written(rows))) == rows


@pytest.mark.parametrize("encoding", ["utf-8", "ascii", "cp932", "utf-16", "utf-32"])
def test_a_named_encoding_always_works(save, encoding):
    misfit = {"utf-16": b"\0\xdc", "utf-32": b"\xff" * 4, "cp932": b"\x81"}.get(encoding, b"\xff")
    unmarked = f"{encoding}-le" if encoding in ("utf-16", "utf-32") else encoding
    content = "text,label\none,a\ntwo".encode(unmarked) + misfit + " more,b\n".encode(unmarked)
    corpus = read(save(content), encoding=encoding)
    assert list(corpus.texts) == ["one", "two\ufffd more"]
    assert f"not valid {encoding} are replaced: 1, from line 3" in corpus.notes[0]


@pytest.mark.parametrize(
    ("first", "is_header"),
    [
        (("Complaint", "Team"), True),
        (("tweet_text", "abuse_type"), True),
        (("v2", "v1"), True),
        (("beschwerde", "abteilung"), True),
        (("Refund", "billing"), False),
        (("This one text is of a class of its own.", "other"), False),
    ],
)
def test_a_first_row_that_is_certain(save, rows_of, first, is_header):
    assert rows_of(save(written(ROWS, first))) == (ROWS if is_header else [first, *ROWS])


@pytest.mark.parametrize(
    "first",
    [("card was declined", "fraud"), ("Say what went wrong here", "Team that dealt with it")],
)
def test_a_first_row_that_is_not_certain_is_a_question(save, rows_of, first):
    path = save(written(ROWS, first))
    with pytest.raises(InputError, match=r"--header or --no-header:\n  1  .*\n  2  "):
        read(path)
    assert rows_of(path, header=True) == ROWS
    assert rows_of(**read(path, header=False).origin) == [first, *ROWS]


@pytest.mark.parametrize("index", [False, True])
def test_the_numbers_that_pandas_gives_are_a_header(save, index):
    frame = pd.DataFrame([(text, n % 2) for n, (text, _) in enumerate(ROWS)])
    assert read(save(frame.to_csv(index=index))).summary()["classes"] == {"0": 3, "1": 3}


@pytest.mark.parametrize("odd", ["'one, two',b\n", '"say \\"no\\", twice",b\n'])
def test_other_quoting_deep_in_a_file_is_never_read_as_something_else(
    save, rows_of, small_blocks, odd
):
    plain = "plain,a\n" * 3000
    assert rows_of(save(f"text,label\n{odd}{plain}"))[0][0] in ("one, two", 'say "no", twice')
    with pytest.raises(InputError, match=r"line 3,002 .*quote"):
        read(save(f"text,label\n{plain}{odd}"))
