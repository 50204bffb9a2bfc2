"""Noticing where a run differs from the earlier one that it is meant to repeat."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from tclf.base.errors import InputError
from tclf.workflows.results import Results

COPIED_PLUGINS = "rerun-plugins"
"""The folder, in a report's, that holds the plugin files that ran."""


def require_plugin_files(earlier: Mapping[str, Any], given: Sequence[Path], path: Path) -> None:
    """A results file may come from anyone, so the code that it names runs only on request."""
    used = [name for name, version in earlier["versions"].items() if not version]
    if missing := {Path(file).name for file in used} - {file.name for file in given}:
        name = min(missing)
        copies = sorted((path.parent / COPIED_PLUGINS).rglob(name))
        raise InputError(
            f"That run used the plugin file {name}, and a results file never loads code. If you "
            f"trust it, add --plugin {copies[0] if copies else name}."
        )


def differences(earlier: Mapping[str, Any], results: Results) -> Iterator[str]:
    """In data, code and libraries."""
    before = {record["name"]: record for record in earlier["corpora"]}
    for result in results.corpora:
        then, now = before.get(result.name, {}), result.provenance
        if then and then["fingerprint"] != now["fingerprint"]:
            yield f"the data of {result.name}"
        tests = [side["test"]["fingerprint"] for side in (then, now) if "test" in side]
        if len(set(tests)) > 1:
            yield f"the test data of {result.name}"
    for name, code in results.code.items():
        if earlier["code"].get(name, code) != code:
            yield f"the code of {name}"
    for name, version in results.versions.items():
        if (old := earlier["versions"].get(name, version)) != version:
            yield f"{name} ({old}, now {version})"
