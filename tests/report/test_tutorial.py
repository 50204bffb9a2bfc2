"""docs/tutorial.md, on two small corpora and an encoder that needs no download."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import tclf
from tutorial import COMPARE, FILES, PAGE, PDFLATEX

ENCODER = """
import tclf

@tclf.hookimpl
def tclf_encoders():
    return {"letters": lambda texts: [[text.count(c) for c in "aeiourstl"] for text in texts]}
"""


@pytest.fixture(autouse=True)
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, source in FILES.items():
        Path(name).write_text(source)


def test_the_scheme_passes_its_checks(cli):
    done = cli("plugins", "check", "--plugin", "refit.py")
    assert done.code == 0 and "  ok " in done.out


def test_one_command_gives_a_document_that_compiles(cli):
    Path("letters.py").write_text(ENCODER)
    corpora = 'corpora = [{data = "sample", name = "a"}, {data = "sample", name = "b"}]\nfolds = 2'
    reduced = re.sub("corpora = .*", corpora, FILES["paper.toml"]).replace("minilm", "letters")
    Path("paper.toml").write_text(reduced.replace("400", "200"))
    done = cli(*COMPARE, "--plugin", "letters.py", "--jobs", 1)
    assert done.code == 0, done.err

    results = tclf.load_results("paper")
    assert {row.status for one in (results, *results.studies.values()) for row in one.rows} == {
        "ok"
    }
    assert len(results.rows) == 2 * 7
    source = Path("paper/report.tex").read_text()
    labels = re.findall(r"\\label\{(.*?)\}", source)
    promised = re.findall(r"`((?:tab|fig):\S+)`", PAGE)
    assert len(promised) >= 6 and set(promised) <= set(labels) and len(set(labels)) == len(labels)

    if not shutil.which("pdflatex"):
        pytest.skip("the rest needs pdflatex")
    made = subprocess.run(PDFLATEX, cwd="paper", capture_output=True, text=True, errors="replace")
    assert made.returncode == 0, made.stdout
    assert "too large" not in made.stdout and "Overfull" not in made.stdout
    assert Path("paper/report.pdf").read_bytes().startswith(b"%PDF")


def test_an_encoder_pays_for_encoding_even_from_the_cache(cli):
    slow = "lambda texts: time.sleep(len(texts) / 2000) or "
    Path("slow.py").write_text("import time\n" + ENCODER.replace("lambda texts: ", slow))
    options = "--plugin slow.py --encoders letters --schemes tf --folds 2 --format json"
    for _ in range(2):
        row = json.loads(cli("compare", *options.split()).out)["results"][-1]
        # Each side of a split has about 300 texts, which sleep for 0.15 s at least.
        assert row["scheme"] == "letters" and min(row["fit_seconds"], row["predict_seconds"]) > 0.1
