"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_ci_runs_the_readmes_test_command():
    command = (ROOT / ".ci" / "run").read_text().splitlines()[-1]
    assert f"{command}\n" in blocks(PAGES[0], "sh")


@pytest.mark.parametrize("name", ["audit.md", "comparing.md", "evaluating.md", "models.md"])
def test_examples_run(name, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = ROOT / "docs" / name
    commands = re.findall(r"(?:^|\| )tclf (.*)", "".join(blocks(page, "sh")), re.MULTILINE)
    for config in blocks(page, "toml"):
        Path("experiment.toml").write_text(config)
        commands.append("compare --config experiment.toml")
    assert len(commands) >= 3
    for command in commands:
        result = cli(*shlex.split(command), stdin=b"a text\n")
        assert (result.code, bool(result.out)) == (0, True), result.err
    exec("".join(blocks(page, "python")), {})
