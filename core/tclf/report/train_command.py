"""The `tclf train` command that makes a model of one row of a comparison."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tclf.features.preparation import Terms
from tclf.learning.setup import Setup
from tclf.workflows.datasets import READ_OPTIONS, Dataset
from tclf.workflows.experiment import COMPARE_DEFAULTS, Experiment
from tclf.workflows.results import Results, Row

_FOR_ANY_MODEL = ("group_column", "time_column", "date_order", "seed")
_FOR_TERMS = ("min_df", "order", "local", "norm", "pooling", "class_weight")


def train_commands(
    results: Results, plugins: Sequence[Path], stop_words_file: Path | None
) -> list[str]:
    """Advice for each corpus whose leader has a command."""
    advice = []
    for result in results.corpora:
        ranked = result.ranked(results.experiment.metric)
        whole = [row for row in ranked if row.train_size is None]
        if whole and result.dataset:
            command = train_command(result.dataset, whole[0], plugins, stop_words_file)
            if command:
                advice.append(f"To train the leader on {result.name}:\n  {command}")
    return advice


def train_command(
    dataset: Dataset,
    row: Row,
    plugins: Sequence[Path | str] = (),
    stop_words_file: Path | None = None,
) -> str:
    """Quoted for a shell; empty if no command gives it, as for an object that has no name.

    Stop words are spelled out unless their file is given.
    """
    setup, origin, experiment = row.setup, dataset.corpus.origin, dataset.experiment
    if setup is None or experiment.label_map or not all(s.text for s in setup.specs.values()):
        return ""
    options: dict[str, Any] = {name: origin.get(name) for name in READ_OPTIONS}
    options["no_header"] = origin.get("header") is False
    if isinstance(setup.preparation, Terms):
        options |= _term_options(setup, experiment, dataset.corpus.name)
    elif row.scheme == "auto":
        options |= {"auto": True, "metric": experiment.metric}
    elif "encoder" in setup.specs:
        options |= {"auto": True, "encoder": setup.specs["encoder"].text}
    else:
        return ""
    options["stop_words"] = stop_words_file
    options["stop_list"] = None if stop_words_file else " ".join(experiment.stop_words) or None
    options |= _changed(experiment, _FOR_ANY_MODEL)
    options["split_duplicates"] = not experiment.group_duplicates

    sources = origin.get("source", "DATA")
    words = ["tclf", "train"]
    for source in sources if isinstance(sources, list) else [sources]:
        looks_like_an_option = source.startswith("-") and source != "-"
        words.append(f"./{source}" if looks_like_an_option else source)
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if value is True:
            words.append(flag)
        elif value is not None and value is not False:
            words += [flag, _joined(value)]
    for name, values in experiment.grid.items():
        if name.lower() in map(str.lower, setup.tuned):
            words += ["--grid", f"{name}={_joined(values)}"]
    for plugin in plugins:
        words += ["--plugin", str(plugin)]
    return shlex.join([*words, "-o", "model.tclf"])


def _term_options(setup: Setup, experiment: Experiment, corpus: str) -> dict[str, Any]:
    texts = {axis: spec.text for axis, spec in setup.specs.items()}
    options: dict[str, Any] = {
        "scheme": texts["scheme"],
        "classifier": texts["classifier"],
        "tokenizer": None if texts["tokenizer"] == "word" else texts["tokenizer"],
        "ngrams": experiment.ngrams and "{}-{}".format(*experiment.ngrams),
        "selector": texts.get("selector"),
        "features": _cut("features", setup),
        "threshold": _cut("threshold", setup),
        "positive": experiment.positive_in(corpus),
        **_changed(experiment, _FOR_TERMS),
    }
    options |= {axis: setup.axes[axis] for axis in ("ngrams", *_FOR_TERMS) if axis in setup.axes}
    if setup.variants:
        options |= _changed(experiment, ["metric", "average"])
    # A cut is tuned only where this setup has one; the other kind belongs to other rows.
    parts = [part for part in experiment.tune if part != "classifier"]
    also = [part for part in parts if part == "scheme" or options[part]]
    if "classifier" not in experiment.tune:
        return options | {"tune_only": also or None}
    return options | ({"tune_also": also} if also else {"tune": True})


def _changed(experiment: Experiment, names: Sequence[str]) -> dict[str, Any]:
    values = {name: getattr(experiment, name) for name in names}
    return {name: value for name, value in values.items() if value != COMPARE_DEFAULTS[name]}


def _cut(kind: str, setup: Setup) -> list[Any] | None:
    """The setup's cut or, if that is tuned, the values that it is chosen from."""
    if kind not in setup.tuned:
        return None if setup.axes[kind] is None else [setup.axes[kind]]
    tried = dict.fromkeys(variant.tuned[kind] for variant in setup.variants or [setup])
    return ["all" if value is None else value for value in tried]


def _joined(value: Any) -> str:
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
