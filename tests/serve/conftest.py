import re
import subprocess
import sys
from types import SimpleNamespace

import pytest

import tclf
from model.tickets import LABELS, TEXTS

MARKED_UP_LABEL = "<img src=x onerror=\"document.title='run'\">billing"


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """A real `tclf serve` on a free port of this machine."""
    folder = tmp_path_factory.mktemp("service")
    labels = [MARKED_UP_LABEL if label == "billing" else label for label in LABELS]
    tclf.TextClassifier().fit(TEXTS, labels).save(folder / "m.tclf")
    command = [sys.executable, "-m", "tclf", "serve", folder / "m.tclf", "--port", "0"]
    command += ["--max-request", "0.5", "--max-texts", "50"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        try:
            url = next(
                re.search(r"http://\S+", line)[0] for line in process.stdout if "Serving" in line
            )
            yield SimpleNamespace(
                url=url, model=folder / "m.tclf", log=process.stdout, marked_up=MARKED_UP_LABEL
            )
        finally:
            process.terminate()
