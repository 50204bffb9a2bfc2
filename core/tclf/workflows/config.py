"""Experiment files: the settings of `Experiment`, and the corpora to run them on."""

import tomllib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from tclf.base.errors import InputError
from tclf.corpus.stream import read_text
from tclf.workflows.datasets import READ_OPTIONS, entry_of
from tclf.workflows.experiment import Experiment
from tclf.workflows.results_file import read_results
from tclf.workflows.setting_values import underscored


def load_experiment(path: Path) -> Experiment:
    """From a TOML file, or from the results.json of the run to repeat."""
    if path.suffix.lower() == ".json":
        return _of_results(read_results(path), path)
    text = read_text(path)
    try:
        return _of_table(tomllib.loads(text), path.parent)
    except ValueError as error:
        raise InputError(f"In {path}: {error}") from None


def _of_table(table: Mapping[str, Any], folder: Path) -> Experiment:
    """Paths in the table are taken from `folder`."""
    settings = underscored(table)
    settings.pop("paper", None)  # For `tclf reproduce`.
    earlier = folder / str(settings.pop("earlier", ""))
    corpora, plugins = (_listed(settings.pop(key, [])) for key in ("corpora", "plugins"))
    if not all(isinstance(plugin, str) for plugin in plugins):
        raise InputError("plugins must be a list of file names.")
    _locate_files(settings, folder)
    if isinstance(studies := settings.get("studies"), Mapping):
        for name, study in studies.items():
            if isinstance(study, Mapping):
                settings["studies"][name] = _locate_files(underscored(study), folder)
    return replace(
        Experiment.of(settings),
        corpora=tuple(_located(entry_of(item), folder) for item in corpora),
        plugins=tuple(folder / plugin for plugin in plugins),
        earlier=read_results(earlier) if earlier.is_file() else None,
    )


def _of_results(results: Mapping[str, Any], path: Path) -> Experiment:
    """Its paths are as they were typed, and it names no plugin file to load."""
    try:
        entries = tuple(map(_entry_of_record, results["corpora"]))
    except KeyError:
        raise InputError(f"{path} is not a results.json of a run on files.") from None
    return replace(Experiment.of(results["settings"]), corpora=entries, earlier=results)


def _entry_of_record(record: Mapping[str, Any]) -> dict[str, Any]:
    origin = record["origin"]
    entry = {"data": origin["source"], "name": record["name"], **record.get("settings", {})}
    if "test" in record:
        entry["test"] = record["test"]["origin"]["source"]
    return entry | {key: origin[key] for key in READ_OPTIONS if key in origin}


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _located(entry: dict[str, Any], folder: Path) -> dict[str, Any]:
    if not isinstance(entry.get("header", True), bool):
        raise InputError(f"a corpus's header must be true or false, not {entry['header']!r}.")
    for key in entry.keys() & {"data", "test", "name", *READ_OPTIONS} - {"header"}:
        if not all(isinstance(value, str) for value in _listed(entry[key])):
            raise InputError(f"a corpus's {key} must be text, not {entry[key]!r}.")
    for key in entry.keys() & {"data", "test"}:
        paths = [_path(source, folder) for source in _listed(entry[key])]
        entry[key] = paths if isinstance(entry[key], list) else paths[0]
    return _locate_files(entry, folder)


def _path(source: str, folder: Path) -> str:
    """A bare word that names no file there may be a named corpus."""
    is_named = source.isalpha() and not (folder / source).exists()
    return source if is_named else str(folder / source)


def _locate_files(settings: dict[str, Any], folder: Path) -> dict[str, Any]:
    if isinstance(settings.get("stop_words"), str):
        settings["stop_words"] = folder / settings["stop_words"]
    if files := Experiment(predictions=settings.get("predictions")).predictions:
        settings["predictions"] = {name: str(folder / str(file)) for name, file in files.items()}
    return settings
