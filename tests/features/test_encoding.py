import threading
from pathlib import Path

import numpy as np
import pytest

import tclf
from tclf.base.registry import Registry
from tclf.corpus.texts import Texts
from tclf.features.encoder import as_encoder
from tclf.features.encoding import encode
from tclf.features.specs import choose
from tclf.features.vector_cache import VectorCache, encoder_key
from tclf.testing import outcomes

PLUGIN = """
from functools import partial
from pathlib import Path
import numpy as np
import tclf

class Holder:
    def __init__(self, function):
        self.function = function

    def call(self, texts):
        return self.function(texts)

SCALE = float(Path("scale.txt").read_text())

def lengths(texts):
    with open("seen.txt", "a") as seen:
        print(*texts, sep="\\n", file=seen)
    return np.array([[len(text) * SCALE, 0] for text in texts])

@tclf.hookimpl
def tclf_encoders():
    return {"lengths": lengths}
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TCLF_CACHE", "cache")
    Path("mine.py").write_text(PLUGIN)
    Path("scale.txt").write_text("1")


def run(texts):
    """Each text's vector, and the texts that reached the encoder."""
    Path("seen.txt").write_text("")
    spec = choose("encoders", "lengths", Registry(["mine.py"]))
    cache = VectorCache(encoder_key(spec.component, spec.entries[0]))
    vectors = encode(spec.component, Texts.of(texts), cache, 1)
    return vectors[:, 0].tolist(), Path("seen.txt").read_text().split()


def test_each_text_is_encoded_once_and_never_stored():
    assert run(["secret", "bb", "secret"]) == ([[6, 0], [2, 0], [6, 0]], ["secret", "bb"])
    assert run(["ccc", "bb", "Secret"]) == ([[3, 0], [2, 0], [6, 0]], ["ccc", "Secret"])
    [file] = Path("cache").rglob("*.sqlite")
    assert b"secret" not in file.read_bytes()


@pytest.mark.parametrize("form", ["lengths", "partial(lengths)", "Holder(lengths).call"])
def test_new_code_or_new_weights_are_not_answered_from_the_cache(form):
    plugin = PLUGIN.replace(": lengths}", f": {form}}}")
    Path("mine.py").write_text(plugin)
    run(["bb"])
    assert run(["bb"]) == ([[2, 0]], [])
    Path("mine.py").write_text(plugin.replace(", 0]", ", 1]"))
    assert run(["bb"])[0] == [[2, 1]]
    Path("scale.txt").write_text("10")
    assert run(["bb"])[0] == [[20, 1]]


def test_a_damaged_or_unwanted_cache_costs_only_time(caplog, monkeypatch):
    run(["bb"])
    next(Path("cache").rglob("*.sqlite")).write_bytes(b"damaged" * 500)
    assert run(["bb"]) == ([[2, 0]], ["bb"])
    assert caplog.text.count("without the cache") == 1
    monkeypatch.setenv("TCLF_CACHE", "mine.py")
    assert run(["bb"]) == ([[2, 0]], ["bb"])
    monkeypatch.setenv("TCLF_CACHE", "off")
    assert run(["bb"]) == run(["bb"]) == ([[2, 0]], ["bb"])


def test_runs_that_share_a_cache_agree(caplog):
    class Numbers(tclf.Encoder):
        threaded = True

        def __call__(self, texts):
            return [[int(text)] for text in texts]

    def work(seed):
        numbers = np.random.default_rng(seed).integers(0, 900, 700)
        vectors = encode(Numbers(), Texts.of(map(str, numbers)), VectorCache("shared"), 2)
        agreed.append(np.array_equal(vectors.ravel(), numbers))

    agreed = []
    threads = [threading.Thread(target=work, args=(seed,)) for seed in range(6)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    work(0)
    assert agreed == [True] * 7 and not caplog.text


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda texts: [len(text) for text in texts], r"shape \(256,\)"),
        (lambda texts: np.ones((1, 3)), "a row of numbers for each text"),
        (lambda texts: np.full((len(texts), 2), np.nan), "NaN or infinity for '0'"),
        (lambda texts: np.ones((len(texts), len(texts))), "must not depend on the texts"),
        (lambda texts: 1 / 0, "failed: ZeroDivisionError"),
    ],
)
def test_a_faulty_encoder_is_named(function, message):
    with pytest.raises(tclf.InputError, match=message):
        encode(as_encoder(function), Texts.of(map(str, range(257))), VectorCache(None), 1)


def test_the_checks_catch_an_encoder_that_looks_at_its_batch(cli):
    def centred(texts):
        lengths = np.array([[len(text)] for text in texts])
        return lengths - lengths.mean()

    failed = [one.check for one in outcomes(as_encoder(centred)) if one.status == "failed"]
    assert failed == ["gives a text the same vector alone as in a batch"]
    checked = cli("plugins", "check", "--plugin", "mine.py")
    assert checked.code == 0 and "lengths (encoder)" in checked.out
    assert "lengths" in cli("plugins", "list", "--plugin", "mine.py").out.split("Encoders")[1]
