import pytest

from tclf import read
from tclf.corpus import stream


@pytest.fixture
def save(tmp_path):
    """Writes text as UTF-8, or bytes, under a name that may hold folders. Gives the path."""

    def save(content, name="tickets.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def rows_of():
    """Reads a source as pairs of text and label."""

    def rows_of(source, **options):
        corpus = read(source, **options)
        return list(zip(corpus.texts, corpus.labels.decode(), strict=True))

    return rows_of


@pytest.fixture
def small_blocks(monkeypatch):
    """Makes a file of some kilobytes take the paths of a large one."""
    monkeypatch.setattr(stream, "BLOCK_BYTES", 2048)
