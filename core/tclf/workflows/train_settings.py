"""Which settings of `train` go together, and how a model records them."""

import json
from typing import Any

import numpy as np

from tclf.base.errors import InputError
from tclf.workflows.experiment import TRAIN_SETTINGS, Experiment

_CHOSEN_BY_AUTO = (
    *("tokenizers", "ngrams", "min_df"),
    *("schemes", "local", "norm", "pooling", "positive"),
    *("selectors", "features", "thresholds", "order"),
    *("classifiers", "class_weight", "tune", "grid"),
)


def check_settings(experiment: Experiment) -> None:
    if experiment.time is not None and not experiment.auto:
        raise InputError("--time is the budget of --auto; add that, or leave it out.")
    if experiment.distill and not experiment.encoders:
        raise InputError("--distill needs a teacher. Add one, as in --encoder minilm.")
    if experiment.store_examples and (experiment.distill or not experiment.encoders):
        raise InputError(
            "--store-examples needs a model with an encoder: --encoder, not --distill."
        )
    chooser = "--encoder" if experiment.encoders else "--auto"
    for name, setting in TRAIN_SETTINGS.items():
        stated = experiment.stated.get(setting.name, setting.default)
        is_changed = repr(stated) != repr(setting.default)
        if experiment.auto and setting.name in _CHOSEN_BY_AUTO and is_changed:
            option = "--" + name.replace("_", "-")
            raise InputError(
                f"{chooser} chooses the setup itself. Leave out {option}, or {chooser}."
            )


def stated_settings(experiment: Experiment) -> dict[str, Any]:
    """As JSON holds them, under their names in `train`. An object is only named."""

    def plain(value: Any) -> Any:
        is_numpy = isinstance(value, np.generic | np.ndarray)
        return value.tolist() if is_numpy else getattr(value, "__name__", type(value).__name__)

    stated = dict(experiment.stated)
    if experiment.stop_words:  # The words themselves, and not the path of their file.
        stated["stop_words"] = experiment.stop_words
    named = {name: stated[one.name] for name, one in TRAIN_SETTINGS.items() if one.name in stated}
    return dict(json.loads(json.dumps(named, default=plain)))
