"""The runtime defines terms and scores, and the kernels must give exactly the same."""

import ast
import sys
from pathlib import Path

import numpy as np
import pytest

import tclf
import tclf.runtime
from model.tickets import LABELS, NEW, TAGS, TEXTS
from runtime.odd_texts import odd_texts
from tclf.corpus.texts import Texts
from tclf.features.excerpts import excerpts
from tclf.features.tokenizer import as_tokenizer
from tclf.model.accelerating import judge_compiled
from tclf.runtime.counts import KnownTerms
from tclf.runtime.model import PortableModel
from tclf.runtime.terms import excerpt

ODD = odd_texts(600, seed=0)


class Spelled(tclf.Tokenizer):
    """Rules of another author's, in which an ASCII character becomes several."""

    def normalise(self, text):
        return text.lower().replace("$", " usd ")


@pytest.mark.parametrize(
    "tokenizer",
    [
        "word",
        "word:punctuation=true:ngrams=1-3",
        "stem:ngrams=2",
        "sklearn",
        "whitespace",
        "char:ngrams=1-4",
        "char:within-words=true:ngrams=4-5",
        Spelled(),
        str.split,
    ],
    ids=str,
)
def test_the_kernels_find_the_same_terms_in_the_same_order(tokenizer):
    tokenizer = tclf.create("tokenizers", tokenizer) if isinstance(tokenizer, str) else tokenizer
    tokenizer = as_tokenizer(tokenizer).set_params(stop_words=["The"])
    finder = tokenizer.finder()
    for text in ODD:
        [terms], places = finder.located([text])
        assert terms == finder.terms(text) == tokenizer(text), ascii(text)
        assert len(places) == len(terms)
        assert all(0 <= start < end <= len(text) for start, end in places), ascii(text)
    some = ODD[:60]
    starts = np.cumsum([0, *map(len, some[:-1])])
    alone = [finder.located([text])[1] + start for text, start in zip(some, starts, strict=True)]
    assert np.array_equal(finder.located(some)[1], np.vstack(alone))


@pytest.mark.parametrize("size", [1, 2, 5, 16, -1, -2, -5, -16])
def test_the_kernels_cut_the_same_excerpts(size):
    assert [excerpt(text, size) for text in ODD] == list(excerpts(Texts.of(ODD), size))


@pytest.mark.parametrize(
    ("settings", "labels"),
    [
        ({"ngrams": "1-2"}, LABELS),
        ({"scheme": "bm25", "norm": "none", "classifier": "complement-nb"}, LABELS),
        ({"scheme": "tf-rf:local=augmented", "pooling": "per-class", "norm": "l1"}, LABELS),
        ({"tokenizer": "char", "scheme": "tfidf:local=log"}, [n % 2 for n in range(len(TEXTS))]),
        ({"pooling": "per-class", "scheme": "nb-ratio"}, [n % 37 for n in range(len(TEXTS))]),
        ({"scheme": "smart:triple=Ltc"}, TAGS),
    ],
    ids=["bigrams", "bayes", "per-class", "2 classes", "37 classes", "multi-label"],
)
def test_the_kernels_give_the_same_scores_to_the_last_bit(settings, labels):
    seen = [text + odd for text, odd in zip(TEXTS, odd_texts(len(TEXTS), 1), strict=True)]
    model = tclf.TextClassifier(**settings).fit(seen, labels).model_
    texts = ODD + NEW[:100]
    [compiled] = judge_compiled(model, Texts.of(texts), jobs=1)
    [defined] = PortableModel.judge_in_parts(model, texts)
    assert np.array_equal(defined.scores, compiled.scores)
    assert np.array_equal(defined.unknown, compiled.unknown)
    for row in range(0, len(texts), 20):
        [alone] = PortableModel.judge_in_parts(model, [texts[row]])
        assert np.array_equal(alone.scores[0], compiled.scores[row])


def test_searching_for_terms_finds_what_the_index_does():
    terms = sorted(set(ODD))
    packed = b"".join(term.encode() + b"\xff" for term in terms)
    for column in range(0, len(terms), 7):
        known = KnownTerms(packed)
        assert list(known.columns([terms[column], terms[column] + "\0\0"])) == [column, None]
        assert "index" not in vars(known)
    assert list(known.columns(terms)) == list(range(len(terms)))


def located(tokenizer, text):
    tokenizer = tclf.create("tokenizers", tokenizer) if isinstance(tokenizer, str) else tokenizer
    finder = as_tokenizer(tokenizer).finder()
    [terms], places = finder.located([text])
    pairs = zip(places, terms, strict=True)
    return [(text[start:end], term) for (start, end), term in pairs]


def test_terms_are_located_in_the_text_as_written():
    assert located("word", "Ｓtraße, CAFE\u0301 北京人👍🏽") == [
        ("Ｓtraße", "strasse"),
        ("CAFE\u0301", "café"),
        ("北京", "北京"),
        ("京人", "京人"),
        ("👍🏽", "👍🏽"),
    ]
    assert located("char:ngrams=3", "Éa \n B") == [("Éa", "éa "), ("a \n B", "a b")]
    stem = tclf.create("tokenizers", "stem:ngrams=2").set_params(stop_words=["the"])
    assert located(stem, "Walking the dogs!") == [("Walking the dogs", "walk dog")]


def test_a_functions_tokens_are_located_where_they_can_be_found():
    def tokens(text):
        return ["<start>", *text.lower().split()]

    assert located(tokens, "İ é  Bb")[-2:] == [("é", "é"), ("Bb", "bb")]
    assert located(tokens, "a A") == [("a A", "<start>"), ("a", "a"), ("A", "a")]


def test_the_runtime_imports_only_what_an_export_has():
    imported = set()
    for path in Path(tclf.runtime.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.level == 0:
                imported.add(node.module.partition(".")[0])
            elif isinstance(node, ast.ImportFrom) and node.level > 1:
                imported |= {f"{node.module}.{alias.name}" for alias in node.names}
    assert imported - sys.stdlib_module_names == {"numpy", "regex", "base.errors.InputError"}
