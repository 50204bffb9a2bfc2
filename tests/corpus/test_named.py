import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from tclf import InputError, read
from tclf.corpus import named
from tclf.corpus.reading import sample

CONTENT = b"text##,##y\n'it\\'s fine\\n'##,##subjetivas\n'he left'##,##objetivas\n"
ROWS = [("it\\'s fine\\n", "subjective"), ("he left", "objective")]


@pytest.fixture
def server(save, tmp_path, monkeypatch):
    """Serves the only named corpus on loopback, with an empty cache."""
    handler = partial(SimpleHTTPRequestHandler, directory=save(CONTENT, "web/s.csv").parent)
    server = HTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    entry = f"http://127.0.0.1:{server.server_port}/s.csv", hashlib.sha256(CONTENT).hexdigest()
    monkeypatch.setattr(named, "CORPORA", {"subjectivity": entry})
    monkeypatch.setenv("TCLF_DATA", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.chdir(tmp_path)
    yield server
    stop(server)


def stop(server):
    server.shutdown()
    server.server_close()


def test_a_corpus_is_downloaded_once(server, rows_of):
    assert rows_of("subjectivity") == ROWS
    stop(server)
    assert rows_of("subjectivity") == ROWS


def test_a_file_of_that_name_comes_first(server, save, rows_of):
    save("text,label\nmine,x\n", "subjectivity")
    assert rows_of("subjectivity") == [("mine", "x")]


def test_offline_the_message_says_which_file_to_put_where(server):
    stop(server)
    with pytest.raises(InputError, match=r"Download http.*s\.csv and save it as .*cache.s\.csv"):
        read("subjectivity")


def test_a_wrong_download_is_not_kept(server, save, tmp_path):
    save("other", "web/s.csv")
    with pytest.raises(InputError, match=r"wrong checksum.*save it as"):
        read("subjectivity")
    assert not list((tmp_path / "cache").iterdir())


def test_a_different_file_in_the_cache_is_left_alone(server, save):
    path = save("mine", "cache/s.csv")
    with pytest.raises(InputError, match="checksum is wrong"):
        read("subjectivity")
    assert path.read_text() == "mine"


def test_an_unknown_name_lists_the_known(server):
    with pytest.raises(InputError, match="named corpora are subjectivity"):
        read("subjektivity")


@pytest.mark.parametrize(
    ("name", "classes"),
    [
        ("polarity", {"neg": 1000, "pos": 1000}),
        ("subjectivity", {"objective": 5000, "subjective": 5000}),
        ("mr", {"neg": 5331, "pos": 5331}),
        ("sarcasm", {"ironic": 438, "regular": 818}),
    ],
)
def test_the_real_files(named, monkeypatch, tmp_path, name, classes):
    monkeypatch.setattr("pooch.retrieve", None)
    monkeypatch.chdir(tmp_path)
    corpus = read(name)
    assert (corpus.name, corpus.summary()["classes"], corpus.notes) == (name, classes, [])


def test_the_sample_says_what_it_is():
    corpus = sample()
    assert corpus.name == "sample"
    assert "model-written and model-labelled" in corpus.notes[0]
    assert read(**corpus.origin).fingerprint == corpus.fingerprint
