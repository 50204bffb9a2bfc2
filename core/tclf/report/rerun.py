"""rerun.toml and the plugin files that it names, with which a stranger can repeat a run."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import tomli_w

from tclf.workflows.datasets import READ_OPTIONS
from tclf.workflows.experiment import COMPARE_DEFAULTS
from tclf.workflows.repeating import COPIED_PLUGINS
from tclf.workflows.results import CorpusResult, Results

_HEADING = """\
# Repeats this run: tclf compare --config rerun.toml --out FOLDER
# It runs the plugin files that it names, so read them first if they are not yours.

"""


def rerun_files(results: Results, folder: Path) -> Iterator[tuple[str, bytes]]:
    """No experiment file if the run had data or components from Python, which no file can name."""
    for name, code in results.plugin_files.items():
        yield f"{COPIED_PLUGINS}/{name}", code
    if not _can_be_named(results):
        return
    table = {
        "earlier": "results.json",
        "plugins": [f"{COPIED_PLUGINS}/{name}" for name in results.plugin_names],
        **_settings(results.rerun, folder),
        "corpora": [_corpus(result, folder) for result in results.corpora],
    }
    yield "rerun.toml", (_HEADING + tomli_w.dumps(_for_toml(table))).encode()


def _can_be_named(results: Results) -> bool:
    sources = [
        side["origin"].get("source")
        for result in results.corpora
        for side in (result.provenance, result.provenance.get("test"))
        if side
    ]
    setups = [row.setup for row in results.rows if row.setup]
    are_named = all(spec.text for setup in setups for spec in setup.specs.values())
    is_whole = all(sources) and "-" not in sources and bool(setups) and are_named
    return is_whole and all(map(_can_be_named, results.studies.values()))


def _settings(settings: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """Those that are not at their defaults."""
    changed = {
        name: value
        for name, value in settings.items()
        if value not in (COMPARE_DEFAULTS[name], (), {})
    }
    if files := changed.get("predictions"):
        changed["predictions"] = {name: _from(folder, path) for name, path in files.items()}
    return {name.replace("_", "-"): value for name, value in changed.items()}


def _corpus(result: CorpusResult, folder: Path) -> dict[str, Any]:
    origin, own = result.provenance["origin"], dict(result.provenance.get("settings", {}))
    entry = {"name": result.name, "data": _from(folder, origin["source"])}
    if test := result.provenance.get("test"):
        entry["test"] = _from(folder, test["origin"]["source"])
    if "predictions" in own:
        own |= _settings({"predictions": own["predictions"]}, folder)
    return entry | {key: origin[key] for key in READ_OPTIONS if key in origin} | own


def _from(folder: Path, source: Any) -> Any:
    """A path as seen from the folder, so that the two can move together. Names stay as they are."""
    if isinstance(source, list):
        return [_from(folder, one) for one in source]
    if not Path(source).exists():
        return source
    return Path(os.path.relpath(Path(source).resolve(), folder.resolve())).as_posix()


def _for_toml(value: Any) -> Any:
    """TOML has no null: a key without a value is left out, and in a list it means "all"."""
    if isinstance(value, Mapping):
        return {str(key): _for_toml(one) for key, one in value.items() if one is not None}
    if isinstance(value, list | tuple):
        return ["all" if one is None else _for_toml(one) for one in value]
    if hasattr(value, "tolist"):
        return _for_toml(value.tolist())
    return value if isinstance(value, str | int | float) else str(value)
