"""Experiment files: the settings of `Experiment`, and the corpora to run them on."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tclf.base.errors import InputError
from tclf.corpus.decoding import read_text
from tclf.workflows.datasets import READ_OPTIONS, entry_of
from tclf.workflows.experiment import Experiment, underscored
from tclf.workflows.results_file import read_results


@dataclass(frozen=True)
class Config:
    settings: Mapping[str, Any] = field(default_factory=dict)
    corpora: tuple[dict[str, Any], ...] = ()
    """Entries for `Dataset.read`."""
    plugins: tuple[Path, ...] = ()
    """The plugin files that an experiment file names. A results file never has any loaded."""
    earlier: Mapping[str, Any] | None = None
    """The results file that this repeats, if it does."""

    @classmethod
    def load(cls, path: Path) -> "Config":
        if path.suffix.lower() == ".json":
            return cls._of_results(read_results(path), path)
        text = read_text(path)
        try:
            return cls.of(tomllib.loads(text), path.parent)
        except ValueError as error:
            raise InputError(f"In {path}: {error}") from None

    @classmethod
    def of(cls, table: Mapping[str, Any], folder: Path) -> "Config":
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
        Experiment.of(settings)
        entries = tuple(_located(entry_of(item), folder) for item in corpora)
        files = tuple(folder / plugin for plugin in plugins)
        return cls(settings, entries, files, read_results(earlier) if earlier.is_file() else None)

    @classmethod
    def _of_results(cls, results: Mapping[str, Any], path: Path) -> "Config":
        """The run that wrote a results.json. Its paths are as they were typed."""
        try:
            entries = tuple(map(_entry_of_record, results["corpora"]))
        except KeyError:
            raise InputError(f"{path} is not a results.json of a run on files.") from None
        return cls(results["settings"], entries, earlier=results)


def _entry_of_record(record: Mapping[str, Any]) -> dict[str, Any]:
    origin = record["origin"]
    entry = {"data": origin["source"], "name": record["name"], **record.get("settings", {})}
    if "test" in record:
        entry["test"] = record["test"]["origin"]["source"]
    return entry | {key: origin[key] for key in READ_OPTIONS if key in origin}


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _located(entry: dict[str, Any], folder: Path) -> dict[str, Any]:
    for key in entry.keys() & {"data", "test", "name", *READ_OPTIONS}:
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
