import contextlib
import io
import logging
import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from tclf.cli import main
from tclf.corpus import named as named_corpora

SHARED = Path(__file__).resolve().parents[2] / "shared"


def pytest_addoption(parser):
    parser.addoption("--fetch", action="store_true", help="download the named corpora if need be")


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the public corpora in ../shared")
    return SHARED


@pytest.fixture
def named(request, monkeypatch):
    """Lets a test read the named corpora: from TCLF_DATA, ../shared or the user's cache."""
    if "TCLF_DATA" not in os.environ and (SHARED / "data" / "downloads").is_dir():
        monkeypatch.setenv("TCLF_DATA", str(SHARED / "data" / "downloads"))
    at_hand = all(named_corpora.location(name).is_file() for name in named_corpora.CORPORA)
    if not at_hand and not request.config.getoption("--fetch"):
        pytest.skip("needs the named corpora: pass --fetch, or set TCLF_DATA")


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TCLF_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def cli(monkeypatch):
    """Runs the command in this process. Gives its exit code, output and notes."""

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["tclf", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin))))
        out, err, code = io.StringIO(), io.StringIO(), 0
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            try:
                main()
            except SystemExit as stop:
                code = stop.code
        return SimpleNamespace(code=code, out=out.getvalue(), err=err.getvalue())

    yield run
    log = logging.getLogger("tclf")
    log.handlers, log.propagate = [], True
