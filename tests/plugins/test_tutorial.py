"""The examples in docs/plugins.md and docs/encoders.md, taken from the pages themselves."""

import json
import re
import shlex
from pathlib import Path

import pytest

from tclf.base.registry import KINDS

ROOT = Path(__file__).parents[2]
PAGE = "".join((ROOT / "docs" / name).read_text("utf-8") for name in ("plugins.md", "encoders.md"))
FILES = dict(re.findall(r"Save\s+this\s+as\s+`(\S+)`:\n\n```python\n(.*?)```", PAGE, re.DOTALL))


@pytest.fixture(autouse=True)
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, source in FILES.items():
        Path(name).write_text(source)


def test_each_hook_has_an_example():
    hooks = re.findall(r"def tclf_(\w+)", "".join(FILES.values()))
    assert sorted(hooks) == sorted(KINDS)


@pytest.mark.parametrize("name", FILES)
def test_an_example_passes_its_checks_and_appears_in_a_comparison(name, cli):
    checked = cli("plugins", "check", "--plugin", name)
    assert checked.code == 0 and "  ok " in checked.out
    (command,) = re.findall(rf"^tclf (compare --plugin {name}.*)", PAGE, re.MULTILINE)
    compared = cli(*shlex.split(command), "--format", "json", "--jobs", 1)
    assert compared.code == 0, compared.err
    results = json.loads(compared.out)["results"]
    own = [row for row in results if any(str(v).startswith(name[:-3]) for v in row.values())]
    # The sample has six classes, so guessing scores far below this.
    assert own and all(row["metrics"]["accuracy"] > 0.5 for row in own)


def test_a_loose_file_gives_the_same_scores_in_worker_processes(cli, monkeypatch):
    monkeypatch.setattr("tclf.validation.runner.WORTH_PROCESSES", 0)
    plugins = [part for name in FILES for part in ("--plugin", name)]
    options = "--schemes purity --tokenizer shapes --selectors spread --features 300"
    command = "compare", *plugins, *options.split(), "--classifiers", "ridge", "--format", "json"
    alone, together = (json.loads(cli(*command, "--jobs", n).out)["results"] for n in (1, 2))
    assert alone[0]["status"] == "ok" and alone[0]["metrics"] == together[0]["metrics"]


def test_the_failure_shown_is_the_one_printed(cli):
    Path("purity.py").write_text(
        FILES["purity.py"].replace("(stats.tp + stats.fp + 1)", "stats.fp")
    )
    result = cli("plugins", "check", "purity", "--plugin", "purity.py")
    assert result.code == 1
    assert re.search(r"```text\n(.*?)```", PAGE, re.DOTALL)[1] in result.out


@pytest.mark.parametrize("name", ["tclf_cred.py", "pyproject.toml", "tests/test_cred.py"])
def test_the_page_shows_the_real_files_of_tclf_cred(name):
    assert (ROOT / "plugins" / "tclf-cred" / name).read_text("utf-8") in PAGE
