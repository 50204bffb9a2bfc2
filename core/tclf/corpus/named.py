"""The public corpora of Carvalho and Guedes (2020), fetched once by name."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tclf.base.errors import InputError
from tclf.corpus.opening import open_table
from tclf.corpus.stream import read_text
from tclf.corpus.table import DataTable, Request

_HOST = "https://raw.githubusercontent.com"
_AUTHORS = f"{_HOST}/LaCAfe/TF-IDFC-RF/d3bfa8c0325949f467a529db6b8f9eab63fd5a61"
_NLTK = f"{_HOST}/nltk/nltk_data/5db857e6f7df11eabb5e5665836db9ec8df07e28/packages/corpora"
CORPORA = {
    "polarity": (
        f"{_NLTK}/movie_reviews.zip",
        "a41211ae685019137410268134db6a1a14428c89b671eb83056151a878539008",
    ),
    "subjectivity": (
        f"{_AUTHORS}/subjectivity-raw.arff.csv",
        "5fb5f0ebaca5e9d47b4bae2819931f374ed2783e400912d111503087f85e9b1b",
    ),
    "mr": (
        f"{_AUTHORS}/movie-review-raw.arff.csv",
        "f1b0e604afb670f69bc73353e0d73a362bd05d50f65fc7e841efe97eebdb0752",
    ),
    "sarcasm": (
        f"{_AUTHORS}/amazon-sarcarsm-limpo3-raw.arff.csv",
        "ac5749f8fa96fafe11541886a9827b6709239a4a406407ed21b3dce9fd17649a",
    ),
}
"""Each corpus's address and SHA-256."""
_IN_ENGLISH = {"objetivas": "objective", "subjetivas": "subjective"}


@contextmanager
def open_named(name: str) -> Iterator[DataTable]:
    path = fetch(name)
    if path.suffix == ".zip":
        with open_table(path, Request()) as table:
            table.notes.clear()
            yield table
        return
    # Backslash escapes stay in the text, as they did when the paper's tables were made.
    pairs = (line.rsplit("##,##", 1) for line in read_text(path).split("\n")[1:] if line)
    rows = ((text[1:-1], _IN_ENGLISH.get(label, label)) for text, label in pairs)
    yield DataTable.of_rows("public corpus", ["text", "label"], rows)


def location(name: str) -> Path:
    """Where the corpus is kept, once it has been fetched."""
    return _cache() / CORPORA[name][0].rpartition("/")[2]


def fetch(name: str) -> Path:
    import hashlib

    url, checksum = CORPORA[name]
    path = location(name)
    remedy = f"Download {url} and save it as {path}."
    if path.is_file():
        # Checked here, because pooch would overwrite a different file of the user's.
        if hashlib.sha256(path.read_bytes()).hexdigest() != checksum:
            raise InputError(f"{path} is not the {name} corpus: its checksum is wrong. {remedy}")
        return path
    import pooch

    logging.getLogger("tclf").info(f"Downloading {name} to {path}.")
    pooch.get_logger().setLevel(logging.WARNING)
    try:
        pooch.retrieve(url, f"sha256:{checksum}", path.name, path.parent)
    except OSError as error:
        cause = error.strerror or type(error).__name__
        raise InputError(f"Could not download {name} ({cause}). {remedy}") from None
    except ValueError:
        raise InputError(f"The download of {name} has the wrong checksum. {remedy}") from None
    return path


def _cache() -> Path:
    if folder := os.environ.get("TCLF_DATA"):
        return Path(folder).expanduser()
    import pooch

    return Path(pooch.os_cache("tclf"))
