"""Experiment files: the settings of `Experiment`, and the corpora to run them on."""

import json
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tclf.base.errors import InputError, unknown_name
from tclf.corpus.corpus import Corpus
from tclf.corpus.decoding import read_text
from tclf.corpus.reading import read, sample
from tclf.report.folder import FORMAT_VERSION
from tclf.workflows.experiment import Experiment

READ_OPTIONS = ("text", "label", "label_separator", "sheet", "encoding", "delimiter")


@dataclass(frozen=True)
class Source:
    data: str
    test: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    """Those of `tclf.read`."""


@dataclass(frozen=True)
class Config:
    settings: Mapping[str, Any] = field(default_factory=dict)
    sources: tuple[Source, ...] = ()

    @classmethod
    def load(cls, path: Path) -> "Config":
        text = read_text(path)
        try:
            if path.suffix == ".json":
                return cls._of_results(json.loads(text))
            return cls.of(tomllib.loads(text), path.parent)
        except ValueError as error:
            raise InputError(f"In {path}: {error}") from None

    @classmethod
    def _of_results(cls, results: Any) -> "Config":
        """The run that wrote a results.json. Its paths are as they were typed."""
        try:
            if results["format_version"] > FORMAT_VERSION:
                raise InputError("a newer tclf wrote this; upgrade to run it again.")
            sources = []
            for corpus in results["corpora"]:
                options = {k: v for k, v in corpus["origin"].items() if k in READ_OPTIONS}
                test = corpus["test"]["origin"]["source"] if "test" in corpus else None
                sources.append(Source(corpus["origin"]["source"], test, options))
            return cls(results["settings"], tuple(sources))
        except (KeyError, TypeError):
            raise InputError("this is not a results.json of a run on files.") from None

    @classmethod
    def of(cls, table: Mapping[str, Any], folder: Path) -> "Config":
        """Paths in the table are taken from `folder`."""
        settings = _underscored(table)
        settings.pop("paper", None)  # For `tclf reproduce`.
        corpora = settings.pop("corpora", [])
        if isinstance(settings.get("stop_words"), str):
            settings["stop_words"] = folder / settings["stop_words"]
        Experiment.of(settings)
        items = corpora if isinstance(corpora, list) else [corpora]
        return cls(settings, tuple(_source(item, folder) for item in items))


def read_sources(
    sources: tuple[Source, ...], experiment: Experiment, options: Mapping[str, Any]
) -> tuple[list[Corpus], list[Corpus]]:
    """The corpora, and their test data if they have any. With no source, the bundled sample."""
    keep = [column for column in (experiment.fold_column, experiment.group_column) if column]
    given = {name: value for name, value in options.items() if value is not None}
    corpora = [read(source.data, keep=keep, **{**source.options, **given}) for source in sources]
    tests = [read(source.test, **{**source.options, **given}) for source in sources if source.test]
    return corpora or [sample()], tests


def _source(item: Any, folder: Path) -> Source:
    options = _underscored(item) if isinstance(item, Mapping) else {"data": item}
    if unknown := options.keys() - {"data", "test", *READ_OPTIONS}:
        raise unknown_name("corpus key", min(unknown), ["data", "test", *READ_OPTIONS])
    if "data" not in options or not all(isinstance(value, str) for value in options.values()):
        raise InputError(
            'each of corpora is a path, or a table such as {data = "a.csv"} of text values.'
        )
    data, test = options.pop("data"), options.pop("test", None)
    # A bare word that names no file there may be a named corpus.
    named = data.isalpha() and not (folder / data).exists()
    return Source(data if named else str(folder / data), test and str(folder / test), options)


def _underscored(table: Mapping[str, Any]) -> dict[str, Any]:
    return {key.replace("-", "_"): value for key, value in table.items()}
