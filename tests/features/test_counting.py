import os
import pickle
import random
import threading
from collections import Counter

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer

import tclf
from tclf.base.component import clone
from tclf.corpus.texts import TextChunk, Texts
from tclf.features import strings, tallies, workers
from tclf.features.tokenizer import as_tokenizer, parse_ngrams


@pytest.fixture(scope="module")
def texts():
    """Over two batches of words of many lengths, which often differ only near their ends."""
    rng = random.Random(0)
    words = [
        "x" * rng.choice([0, 0, 5, 9, 14, 300]) + "".join(rng.choices("ab\x00é中😀", k=size))
        for size in rng.choices(range(1, 7), k=3000)
    ]
    return [" ".join(rng.choices(words, k=rng.randrange(20))) for _ in range(1500)]


def assert_identical(first, second):
    assert first[1].terms() == second[1].terms()
    for name in ("indptr", "indices", "data"):
        np.testing.assert_array_equal(getattr(first[0], name), getattr(second[0], name))


def test_counts_are_exact_with_sorted_columns_and_entries_in_order_of_appearance(texts):
    counts, vocabulary = tclf.count_terms(texts, "whitespace")
    terms = vocabulary.terms()
    assert terms == sorted({word for text in texts for word in text.split()})
    assert (counts.dtype, counts.indices.dtype, counts.indptr.dtype) == ("f4", "i4", "i4")
    assert counts.shape == (len(texts), len(terms))
    for text, start, end in zip(texts, counts.indptr, counts.indptr[1:], strict=False):
        row = zip(counts.indices[start:end], counts.data[start:end], strict=True)
        assert [(terms[column], n) for column, n in row] == list(Counter(text.split()).items())


def test_long_terms_whose_short_hashes_collide_stay_apart():
    # Slots keep 24 bits of hash, so these terms make some thousands of colliding pairs.
    words = [f"samehead{number:09}" for number in range(300_000)]
    counts, vocabulary = tclf.count_terms([" ".join(reversed(words))], "whitespace")
    assert vocabulary.terms() == words
    assert (counts.data == 1).all()


def test_jobs_chunks_and_the_general_path_change_nothing(texts):
    def elsewhere(function, chunks):
        function = pickle.loads(pickle.dumps(function))
        return (pickle.loads(pickle.dumps(function(chunk))) for chunk in chunks)

    spec = "whitespace:ngrams=1-2"
    expected = tclf.count_terms(texts, spec, jobs=1)
    chunked = Texts(TextChunk.of(texts[start : start + 77]) for start in range(0, len(texts), 77))
    assert_identical(tclf.count_terms(texts, spec, jobs=3), expected)
    assert_identical(tclf.count_terms(chunked, spec, spread=elsewhere), expected)
    function = as_tokenizer(str.split).set_params(ngrams="1-2")
    assert_identical(tclf.count_terms(texts, function), expected)


def test_the_matrix_outgrows_a_forecast_made_from_empty_texts(texts):
    chunked = Texts(map(TextChunk.of, [[""] * 50, ["a"] * 900, texts[:50]]))
    counts, _ = tclf.count_terms(chunked, "whitespace")
    assert counts.sum(axis=1).A1.tolist() == [len(text.split()) for text in chunked]


def test_a_slow_lambda_runs_in_other_processes(texts, monkeypatch):
    monkeypatch.setattr(workers, "PROCESS_SECONDS", 0)
    counts, vocabulary = tclf.count_terms(texts, lambda text: [str(os.getpid())], jobs=2)
    assert len(vocabulary) > 1
    assert counts.sum(axis=1).A1.tolist() == [1] * len(texts)


def test_a_function_that_cannot_be_sent_stays_in_this_process(texts, monkeypatch):
    monkeypatch.setattr(workers, "PROCESS_SECONDS", 0)
    lock = threading.Lock()
    counts, vocabulary = tclf.count_terms(texts, lambda text: [str(lock.locked())], jobs=2)
    assert (vocabulary.terms(), counts.sum()) == (["False"], len(texts))


def test_a_function_may_give_empty_tokens_and_tokens_with_spaces():
    def fields(text):
        return text.split(",")

    texts = ["a b,,a,b", "", "é,a b"]
    counts, vocabulary = tclf.count_terms(texts, as_tokenizer(fields).set_params(ngrams=[1, 2]))
    vectorizer = CountVectorizer(tokenizer=fields, token_pattern=None, ngram_range=(1, 2))
    assert (counts != vectorizer.fit_transform(texts)).nnz == 0
    assert vocabulary.terms() == list(vectorizer.get_feature_names_out())


@pytest.mark.parametrize("spec", ["word:ngrams=1-2", "char", "char:within_words=true", "stem"])
@pytest.mark.parametrize("empty", [[], [""], [" ", None]])
def test_no_terms_at_all(spec, empty):
    counts, vocabulary = tclf.count_terms(empty, spec)
    assert counts.shape == (len(empty), 0)
    assert vocabulary.terms() == []
    assert vocabulary.count(["new words"]).shape == (1, 0)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda text: 1 / 0, "failed on the text 'some text': ZeroDivisionError"),
        (str.lower, "lower failed .* must return a list of strings, not 'some text'"),
        (lambda text: None, "must return a list of strings, not None"),
        (lambda text: [1], "tokens must be strings, not 1"),
        (7, "must be a function"),
    ],
)
def test_a_faulty_tokenizer_is_named(function, message):
    with pytest.raises(tclf.InputError, match=message):
        tclf.count_terms(["some text"], function)


def test_too_many_entries_are_refused(monkeypatch):
    monkeypatch.setattr(tallies, "MOST_ENTRIES", 3)
    with pytest.raises(tclf.InputError, match="limit of 3 entries"):
        tclf.count_terms(["a b", "c d"])


def test_a_matrix_that_will_not_fit_is_refused_early(monkeypatch):
    monkeypatch.setenv("TCLF_MEMORY_GB", "0.1")
    chunk = TextChunk.of(["a b c d e f g h i j"] * 100_000)
    with pytest.raises(tclf.InputError, match=r"Counting needs about 7\.5 GB"):
        tclf.count_terms(Texts([chunk] * 1000, spool=False))


def test_a_wrapped_function_survives_cloning_without_being_a_parameter():
    wrapped = as_tokenizer(lambda text: text.upper().split())
    twin = clone(wrapped).set_params(ngrams=2, stop_words=["b"])
    assert as_tokenizer(twin) is twin
    assert twin.get_params() == {"ngrams": 2, "stop_words": ["b"]}
    assert (wrapped("a b c"), twin("a b c")) == (["A", "B", "C"], ["A C"])


def test_a_subclass_describes_characters_and_each_word_is_refined_once():
    asked = []

    class Tags(tclf.Tokenizer):
        def normalise(self, text):
            return text.upper().replace("&", "AND")

        def kind(self, character):
            return "letter" if character.isalpha() or character == "#" else "gap"

        def refine(self, tokens):
            asked.extend(tokens)
            return [token[:4] for token in tokens]

    counts, vocabulary = tclf.count_terms(["#tagged, r&d; straße"] * 30_000, Tags(), jobs=1)
    assert vocabulary.terms() == ["#TAG", "RAND", "STRA"]
    assert counts.sum() == 90_000
    assert asked == ["#TAGGED", "RANDD", "STRASSE"]


def test_a_changed_parameter_takes_effect_but_not_in_an_existing_vocabulary():
    word = tclf.create("tokenizers", "word")
    _, vocabulary = tclf.count_terms(["a b"], word)
    assert word("a b") == ["a", "b"]
    assert word.set_params(ngrams=2)("a b") == ["a b"]
    assert vocabulary.count(["a b"]).sum() == 2


def test_ngram_ranges():
    given = [None, 2, "3", "1-2", [2, 5], (1, 1)]
    assert list(map(parse_ngrams, given)) == [None, (2, 2), (3, 3), (1, 2), (2, 5), (1, 1)]
    for wrong in (0, "2-1", "1-11", "1-2-3", 1.5, "", ()):
        with pytest.raises(tclf.InputError, match="ngrams must be"):
            parse_ngrams(wrong)


def test_a_replacer_gives_the_same_answers_from_the_table_that_it_keeps():
    replace = strings.Replacer(lambda words: [word[:-1].upper() for word in words])
    for seed in range(3):
        numbers = np.random.default_rng(seed).integers(0, 5000 * (seed + 1), 12_000)
        words = [f"é{number}" for number in numbers]
        assert replace(strings.Strings.of(words)).decode() == [w[:-1].upper() for w in words]
