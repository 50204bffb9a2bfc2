import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tclf
from tclf.features.matrices import submatrix
from tclf.features.vocabulary import Vocabulary


@pytest.fixture(scope="module")
def texts():
    rng = random.Random(0)
    return ["".join(rng.choices("abcÉé中文\u0301  ,", k=rng.randrange(400))) for _ in range(1200)]


def entries(matrix):
    return matrix.shape, matrix.indptr.tolist(), matrix.indices.tolist(), matrix.data.tolist()


@pytest.mark.parametrize("tokenizer", ["word:ngrams=1-2", "char:ngrams=2-3", "stem", str.split])
def test_counting_some_columns_equals_cutting_the_matrix(texts, tokenizer):
    counts, vocabulary = tclf.count_terms(texts, tokenizer)
    columns = np.flatnonzero(np.random.default_rng(0).random(len(vocabulary)) < 0.5)
    kept = vocabulary.take(columns)
    assert kept.terms() == vocabulary.terms(columns)
    assert entries(kept.count(texts, jobs=2)) == entries(submatrix(counts, columns=columns))
    assert entries(kept.count(texts[7:8])) == entries(submatrix(counts, np.array([7]), columns))


def test_threads_share_a_new_vocabulary(texts):
    counts, vocabulary = tclf.count_terms(texts[:200], "stem:ngrams=1-2")
    fresh = pickle.loads(pickle.dumps(vocabulary))
    with ThreadPoolExecutor(4) as pool:
        rows = list(pool.map(lambda text: fresh.count([text]), texts[:200]))
    assert list(map(entries, rows)) == [entries(counts[row]) for row in range(200)]


def test_arrays_hold_the_plain_terms_and_may_be_read_only():
    _, vocabulary = tclf.count_terms(["é b aa"])
    arrays = vocabulary.to_arrays()
    assert arrays["bytes"].tobytes() == "aabé".encode()
    assert arrays["offsets"].tolist() == [0, 2, 3, 5]
    frozen = {name: np.frombuffer(array.tobytes(), array.dtype) for name, array in arrays.items()}
    loaded = Vocabulary.from_arrays(vocabulary.tokenizer, frozen)
    assert loaded.count(["É new é aa"]).toarray().tolist() == [[1, 0, 2]]


@pytest.mark.parametrize(
    ("data", "offsets", "message"),
    [
        (b"ab", [0, 1, 9], "offsets"),
        (b"ab", [0, 9, 2], "offsets"),
        (b"ab", [-1, 1, 2], "offsets"),
        (b"ab", np.zeros(0, int), "offsets"),
        (b"ab", [0.0, 2.0], "type"),
        (b"ab", [[0, 2]], "type"),
        (b"a\xff", [0, 1, 2], "UTF-8"),
        ("é".encode(), [0, 1, 2], "inside a character"),
        (b"aa", [0, 1, 2], "repeated"),
    ],
)
def test_damaged_arrays_are_refused(data, offsets, message):
    arrays = {"bytes": np.frombuffer(data, np.uint8), "offsets": np.array(offsets)}
    with pytest.raises(tclf.InputError, match=f"damaged.*{message}"):
        Vocabulary.from_arrays(str.split, arrays)
