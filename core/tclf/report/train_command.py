"""The `tclf train` command that makes a model of one row of a comparison."""

import shlex
from collections.abc import Iterable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

from tclf.workflows.config import READ_OPTIONS
from tclf.workflows.experiment import Experiment
from tclf.workflows.results import CorpusResult, Row

_PLAIN_SETTINGS = ("min_df", "order", "norm", "pooling", "class_weight", "group_column", "seed")


def train_command(
    result: CorpusResult,
    row: Row,
    experiment: Experiment,
    plugins: Iterable[Path | str] | None = None,
    stop_words_file: Path | None = None,
) -> str:
    """Quoted for a shell; empty if the row was built from an object that has no name.

    Stop words are spelled out unless their file is given.
    """
    cell, origin = row.cell, result.corpus.origin
    if cell is None or not all(choice.spec for choice in cell.choices):
        return ""
    defaults = {setting.name: setting.default for setting in fields(Experiment)}
    also = [part for part in experiment.tune if part != "classifier"]
    options: dict[str, Any] = {
        **{name: origin.get(name) for name in READ_OPTIONS},
        "scheme": cell.scheme.spec,
        "classifier": cell.classifier.spec,
        "tokenizer": None if cell.tokenizer.spec == "word" else cell.tokenizer.spec,
        "ngrams": experiment.ngrams and "{}-{}".format(*experiment.ngrams),
        "stop_words": stop_words_file,
        "stop_list": None if stop_words_file else " ".join(experiment.stop_words) or None,
        "selector": cell.selector and cell.selector.spec,
        "features": _cut("features", cell.features, cell.candidates.values()),
        "threshold": _cut("threshold", cell.threshold, cell.candidates.values()),
        "positive": experiment.positive_in(row.corpus),
        **{
            name: value
            for name in (*_PLAIN_SETTINGS, *["metric"] * bool(experiment.tune))
            if (value := getattr(experiment, name)) != defaults[name]
        },
    }
    # A cut is tuned only where this cell has one; the other kind belongs to other rows.
    also = [part for part in also if part == "scheme" or options[part]]
    tuning = "tune_also" if "classifier" in experiment.tune else "tune_only"
    options[tuning] = ",".join(also) or None

    source = origin.get("source", "DATA")
    words = ["tclf", "train", f"./{source}" if source[1:] and source[0] == "-" else source]
    for name, value in options.items():
        if value is not None:
            text = ",".join(value) if isinstance(value, list | tuple) else str(value)
            words += ["--" + name.replace("_", "-"), text]
    words += ["--tune"] * ("classifier" in experiment.tune and not also)
    words += ["--split-duplicates"] * (not experiment.group_duplicates)
    words += [word for plugin in plugins or () for word in ("--plugin", str(plugin))]
    return shlex.join([*words, "-o", "model.tclf"])


def _cut(name: str, fixed: float | None, candidates: Iterable[Mapping[str, Any]]) -> str | None:
    """The cell's cut or, if that is tuned, the values that it is chosen from."""
    tried = dict.fromkeys(settings[name] for settings in candidates if name in settings)
    values = tried or [fixed] * (fixed is not None)
    return ",".join("all" if value is None else str(value) for value in values) or None
