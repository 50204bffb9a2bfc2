import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tclf import InputError, read

DOCS = Path(__file__).parents[2] / "docs" / "data.md"
EXPORT = "#helpdesk-export\nbilling => I was charged twice\n => A new one\nlogin => No way in\n"


def test_the_documented_reader(save, cli):
    blocks = re.findall(r"```python\n(.*?)```", DOCS.read_text("utf-8"), re.DOTALL)
    plugin = save(next(block for block in blocks if "tclf_readers" in block), "helpdesk.py")
    corpus = read(save(EXPORT, "week.txt"), plugins=[plugin])
    assert (corpus.labels.decode(), corpus.rows.tolist()) == (["billing", "login"], [1, 3])
    assert "(helpdesk; " in cli("inspect", "-", "--plugin", plugin, stdin=EXPORT.encode()).err
    assert read(save("text,label\na,b\n"), plugins=[plugin]).layout["format"] == "CSV"


@pytest.mark.parametrize(
    ("body", "message"), [("1 / 0", "failed: ZeroDivisionError"), ("[]", "must return")]
)
def test_a_faulty_reader_is_named(save, body, message):
    hook = f"@tclf.hookimpl\ndef tclf_readers():\n    return {{'mine': lambda source: {body}}}"
    with pytest.raises(InputError, match=f"the reader 'mine' {message}"):
        read(save(EXPORT), plugins=[save(f"import tclf\n{hook}", "mine.py")])


def test_a_small_file_loads_no_slow_library_and_no_scheme(save):
    path = save("text,label\ncafé,a\nthé,b\n")
    code = "import sys, tclf; tclf.read(sys.argv[1]); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code, path], text=True).split())
    assert "tclf_plugins.readers.arff" in loaded
    assert not {"numba", "scipy", "pyarrow", "chardet", "tclf_plugins.lan2009"} & loaded


@pytest.mark.skipif(sys.platform != "linux", reason="needs ulimit -v")
def test_running_out_of_memory_is_a_short_message(save):
    path = save("[" + "[[]]," * 3_000_000 + "{}]", "large.json")
    script = 'ulimit -v 400000; exec "$0" -m tclf inspect "$1"'
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "TCLF_MEMORY_GB": "100"}
    command = ["sh", "-c", script, sys.executable, path]
    result = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert result.returncode == 2
    assert result.stderr.startswith("Error: Out of memory") and result.stderr.count("\n") == 1


def test_a_reader_of_one_s_own_comes_before_those_of_workbooks_and_parquet(save):
    table = "source.table('mine', ['text', 'label'], [(source.suffix, 'a')])"
    hook = f"@tclf.hookimpl\ndef tclf_readers():\n    return {{'mine': lambda source: {table}}}"
    path, plugin = save(b"PAR1\x15", "a.parquet"), save(f"import tclf\n{hook}", "mine.py")
    assert list(read(path, plugins=[plugin]).texts) == [".parquet"]
