import os
import subprocess
import sys
import time

import pytest

from synthetic import write_csv
from tclf.base.progress import progress, show_with
from tclf.cli import console


@pytest.fixture
def lines(monkeypatch):
    monkeypatch.setattr(console, "SECONDS_BEFORE_A_LINE", 0.01)
    show_with(console._print_lines)
    yield
    show_with(None)


def test_a_log_file_gets_plain_lines_of_nested_work(lines, capsys):
    with progress("Comparing") as outer, progress("Encoding", 2000) as inner:
        outer(3, 40)
        inner.advance(1500)
        shown = ""
        while "1,500" not in shown:
            time.sleep(0.01)
            shown += capsys.readouterr().err
    last = shown.splitlines()[-1]
    assert last.startswith("Comparing: 3 of 40 after 0:00:")
    assert "; Encoding: 1,500 of 2,000 after 0:00:" in last


def test_output_is_utf8_under_another_code_page(tmp_path):
    data = write_csv(tmp_path / "d.csv", text=["a b", "c d"] * 3, label=["账单", "é"] * 3)
    command = [sys.executable, "-m", "tclf", "inspect", data]
    done = subprocess.run(
        command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"}
    )
    assert done.returncode == 0, done.stderr
    assert "账单" in done.stdout.decode()
