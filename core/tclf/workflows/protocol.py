"""A paper's experiment, with the user's choice of corpora, schemes and classifiers."""

from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

from tclf.base.errors import InputError, unknown_name
from tclf.base.registry import Kind, Registry
from tclf.features.specs import choose_many, expand
from tclf.workflows.experiment import Experiment
from tclf.workflows.paper import Paper


def experiment_of(
    paper: Paper, registry: Registry, schemes: str | None, classifiers: str | None
) -> Experiment:
    """`schemes` join the paper's. `classifiers` replace them, but its labels keep their meaning."""
    experiment = paper.experiment
    if schemes is not None:
        own = _specs("weightings", experiment.schemes, registry)
        added = _specs("weightings", schemes, registry)
        experiment = replace(experiment, schemes=own | added | own)
    if classifiers is not None:
        own, chosen = _specs("classifiers", experiment.classifiers, registry), {}
        for label in expand("classifiers", classifiers, registry):
            name, colon, settings = label.partition(":")
            chosen[label] = own.get(name, name) + colon + settings
        experiment = replace(experiment, classifiers=_specs("classifiers", chosen or (), registry))
    return experiment


def corpora_of(
    paper: Paper, data: list[str], tests: list[str], names: str | None
) -> list[dict[str, Any]]:
    """The paper's corpora that `names` picks, then the user's. With neither, all the paper's."""
    if tests and len(tests) != len(data):
        raise InputError("Give --test once for each DATA.")
    own = {Path(str(entry["data"])).name: entry for entry in paper.experiment.corpora}
    picked = dict.fromkeys(filter(None, map(str.strip, (names or "").split(","))))
    if unknown := picked.keys() - own.keys():
        raise unknown_name("corpus of the paper", min(unknown), own)
    given = [{"data": source, "test": test} for source, test in zip_longest(data, tests)]
    chosen = [own[name] for name in picked] + given
    return chosen or list(paper.experiment.corpora) or [{"data": "sample"}]


def _specs(kind: Kind, stated: Any, registry: Registry) -> dict[str, str]:
    """By label. A mistyped name is refused here, before any corpus is downloaded."""
    return {spec.label: spec.text for spec in choose_many(kind, stated, registry)}
