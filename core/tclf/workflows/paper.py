"""A paper is an experiment file with a `[paper]` table, kept beside a plugin's module."""

import csv
import logging
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any, Literal

from tclf.base.component import check_value
from tclf.base.errors import InputError, describe, unknown_name
from tclf.base.registry import Registry
from tclf.corpus.corpus import Corpus
from tclf.corpus.stream import read_text
from tclf.validation.metrics import METRICS
from tclf.workflows.config import load_experiment
from tclf.workflows.experiment import Experiment

Metrics = Annotated[
    Any,
    f"a list from {', '.join(METRICS)}",
    lambda value: isinstance(value, list) and all(name in METRICS for name in value),
]
Sizes = Annotated[Any, "a table of sizes by corpus", lambda value: isinstance(value, Mapping)]
Errata = Annotated[
    Any,
    "a list of tables, each with a note",
    lambda value: (
        isinstance(value, list) and all(isinstance(one, Mapping) and "note" in one for one in value)
    ),
]


@dataclass(frozen=True)
class Paper:
    """The fields after `path` and `experiment` are the keys of the `[paper]` table."""

    path: Path
    experiment: Experiment
    title: str = ""
    note: str = ""
    layout: Literal["sweep", "selection"] = "sweep"
    also: Metrics = field(default_factory=list)
    """Metrics to show under the experiment's own."""
    published: str | None = None
    """A CSV file of percentages: corpus, classifier, features, and a column for each scheme."""
    documents: Sizes = field(default_factory=dict)
    """The size of each of the paper's corpora, which tells it from a user's of the same name."""
    errata: Errata = field(default_factory=list)
    """Published figures that are known to be wrong: values of their rows' fields, and a note."""

    @classmethod
    def load(cls, path: Path) -> "Paper":
        experiment = load_experiment(path)
        table = tomllib.loads(read_text(path)).get("paper", {})
        known = {key.name: key.type for key in fields(cls)[2:]}
        try:
            if not isinstance(table, dict):
                raise InputError("paper must be a table.")
            for key, value in table.items():
                if key not in known:
                    raise unknown_name("key of [paper]", key, known)
                check_value(key, value, known[key])
        except InputError as error:
            raise InputError(f"In {path}: {error}") from None
        return cls(path, experiment, **table)

    def used(self, corpus: Corpus) -> bool:
        """Whether what the file says under this corpus's name is about this corpus."""
        return bool(self.documents.get(corpus.name, len(corpus)) == len(corpus))

    def has_test_picks(self, experiment: Experiment) -> bool:
        return self.layout == "selection" and bool(experiment.tune)

    def figures(self) -> dict[tuple[str, str, int | None, str], float]:
        """The published scores as fractions, by corpus, classifier, features and scheme."""
        if self.published is None:
            return {}
        path, figures = self.path.parent / self.published, {}
        lines = csv.DictReader(read_text(path).splitlines())
        try:
            for line in lines:
                names, features = (line.pop("corpus"), line.pop("classifier")), line.pop("features")
                count = None if features == "all" else int(features)
                for scheme, text in line.items():
                    if text:
                        figures[*names, count, scheme] = round(float(text) / 100, 10)
        except (KeyError, TypeError, ValueError):
            raise InputError(
                f"In {path}, line {lines.line_num}: expected corpus, classifier, features (a "
                "number, or all), and then a percentage for each scheme."
            ) from None
        return figures

    def erratum(self, corpus: str, axes: Mapping[str, Any]) -> str | None:
        row = {"corpus": corpus, **axes}
        for erratum in self.errata:
            if all(row.get(key) == erratum[key] for key in erratum.keys() - {"note"}):
                return str(erratum["note"])
        return None


def installed_papers(registry: Registry) -> dict[str, Paper]:
    """Beside `smith2020.py`: `smith2020.toml` and `smith2020-*.toml`. The first keeps a name."""
    papers: dict[str, Paper] = {}
    for provider, plugin in registry.plugins.items():
        if not (file := getattr(plugin, "__file__", None)):
            continue
        folder, stem = Path(file).parent, Path(file).stem
        stem = folder.name if stem == "__init__" else stem
        for path in [*folder.glob(f"{stem}.toml"), *sorted(folder.glob(f"{stem}-*.toml"))]:
            try:
                if "paper" in tomllib.loads(read_text(path)):
                    papers.setdefault(path.stem, Paper.load(path))
            except (InputError, OSError, tomllib.TOMLDecodeError) as error:
                cause = describe(error)
                logging.getLogger("tclf").warning("Plugin %s, %s: %s", provider, path.name, cause)
    return papers


def find_paper(name: str, registry: Registry) -> Paper:
    if name.endswith(".toml"):
        return Paper.load(Path(name))
    papers = installed_papers(registry)
    if name not in papers:
        raise InputError(f"Unknown paper {name!r}. Choose from: {', '.join(papers) or 'none'}.")
    return papers[name]
