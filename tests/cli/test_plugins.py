import csv
import io
import json
from importlib.metadata import version
from pathlib import Path

import pytest

from tclf.base.registry import KINDS

MINE = '''
import tclf

class Mine(tclf.Weighting):
    """Mine \\x1b[31m& yours."""

    smoothing: float = 1.0
    ceiling: object = float("inf")

    def term_weights(self, stats):
        return stats.tp / (stats.fp + self.smoothing)

@tclf.hookimpl
def tclf_weightings():
    return {"mine": Mine()}
'''


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    Path("mine.py").write_text(MINE)
    Path("broken.py").write_text("import no_such_library")


@pytest.mark.parametrize("command", [["plugins"], ["plugins", "list"]])
def test_json_lists_providers_and_failures(cli, command):
    result = cli(*command, "--format", "json", "--plugin", "mine.py", "--plugin", "broken.py")
    listed = json.loads(result.out, parse_constant=pytest.fail)
    assert result.code == 0 and listed.keys() == {*KINDS, "failures"}
    schemes = {item["name"]: item for item in listed["weightings"]}
    assert schemes["mine"]["provider"] == "mine.py"
    assert schemes["tf-igm"]["version"] == version(schemes["tf-igm"]["provider"])
    assert schemes["tf-igm"]["parameters"]["lam"] == 7
    (chi2,) = [item for item in listed["selectors"] if item["name"] == "chi2"]
    for fact in ("description", "formula", "citation"):
        assert chi2[fact] == schemes["tf-chi2"][fact] != ""
    assert [failure["provider"] for failure in listed["failures"]] == ["broken.py"]


def test_the_list_fits_the_terminal_and_names_a_fault_once(cli):
    result = cli("plugins", "--plugin", "mine.py", "--plugin", "broken.py")
    assert max(map(len, result.out.splitlines())) <= 80 and "\x1b" not in result.out
    for part in ("From tclf-text", "From mine.py", "smoothing=1.0", "lam=7.0", "Lan, Tan"):
        assert part in result.out
    assert (result.out + result.err).count("no_such_library") == 1


def test_other_formats(cli):
    rows = csv.DictReader(io.StringIO(cli("plugins", "--format", "csv").out))
    assert {row["kind"] for row in rows if row["name"] == "bns"} == {"scheme", "selector"}
    assert r"\& yours" in cli("plugins", "--format", "latex", "--plugin", "mine.py").out


def test_check_takes_parameters_and_exits_1_on_failure(cli):
    assert cli("plugins", "check", "mine", "--plugin", "mine.py").code == 0
    result = cli("plugins", "check", "mine:smoothing=0", "--plugin", "mine.py")
    assert result.code == 1 and "FAILED" in result.out and "'good fun'" in result.out


def test_check_covers_every_kind_that_has_the_name(cli):
    result = cli("plugins", "check", "bns,word,complement-*")
    assert result.code == 0
    assert [line for line in result.out.splitlines() if not line.startswith(" ")] == [
        "bns (scheme)",
        "bns (selector)",
        "word (tokenizer)",
        "complement-nb (classifier)",
    ]


@pytest.mark.parametrize("name", [[], ["mine"]])
def test_check_fails_for_a_file_that_does_not_load(cli, name):
    result = cli("plugins", "check", *name, "--plugin", "broken.py")
    assert result.code == 1 and "no_such_library" in result.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check"], "Give a NAME"),
        (["check", "tf-idf"], "Did you mean tfidf"),
        (["check", "tf-igm:lam=x"], "must be a number"),
        (["--plugin", "mine.py", "list"], "after `list`"),
        (["new", "../out"], "cannot name a plugin"),
        (["new", "two words"], "cannot name a plugin"),
        (["new", "tfidf"], "already provided"),
        (["new", "all"], "in use"),
        (["new", "text"], "in use"),
        (["new", "plugins"], "in use"),
    ],
)
def test_bad_usage_exits_2_and_writes_nothing(cli, arguments, message):
    result = cli("plugins", *arguments)
    assert result.code == 2 and message in result.err
    assert sorted(path.name for path in Path().iterdir()) == ["broken.py", "mine.py"]


def test_new_writes_a_plugin_that_passes_and_never_overwrites(cli):
    result = cli("plugins", "new", "My-idea")
    assert result.code == 0 and all(Path(line).is_file() for line in result.out.splitlines())
    module = Path("My-idea/tclf_my_idea.py")
    assert cli("plugins", "check", "My-idea", "--plugin", module).code == 0
    module.write_text("my work")
    again = cli("plugins", "new", "My-idea")
    assert again.code == 2 and "already exists" in again.err
    assert module.read_text() == "my work"
