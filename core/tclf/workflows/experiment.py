"""Every setting, declared once for the options, experiment files and Python.

`--help` reads this module, so it imports nothing slow.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Annotated, Any, Literal

from tclf.base.choices import DateOrder, Metric, Norm, Pooling
from tclf.base.component import Count, Positive, check_value
from tclf.base.errors import InputError, naming, unknown_name
from tclf.workflows.setting_values import (
    axis_values,
    grid_values,
    items_of,
    ngram_ranges,
    numbers_of,
    read_stop_words,
    table_of,
    underscored,
)

Folds = Annotated[int, "a whole number, 2 or more", lambda value: value >= 2]
Fraction = Annotated[float, "a share between 0 and 1", lambda value: 0 < value < 1]
Seed = Annotated[int, "a whole number from 0 to 4294967295", lambda value: 0 <= value < 2**32]
Tunable = Literal["classifier", "features", "threshold", "scheme"]
Order = Literal["weight-select-normalise", "weight-normalise-select"]
Command = Literal["compare", "train"]

AXES: dict[str, Any] = {"min_df": Count, "local": str, "norm": Norm, "pooling": Pooling}
"""Settings that take one value or, as an axis of the grid, several; and what each may be."""
WAYS_TO_SPLIT = ("folds", "holdout", "fold_column")
_NOT_FOR_STUDIES = ("studies", "auto", "encoders", "pipelines", "predictions", "baseline")
_SAME = object()


@dataclass(frozen=True)
class Setting:
    """A field of `Experiment`, as users meet it."""

    default: Any
    help: str
    metavar: str | None = None
    only: Command | None = None
    singular: str | None = None
    """Its name in `train`, which takes one where `compare` takes several."""
    train_default: Any = _SAME
    option: str | None = None
    """In `compare`, where it is not the setting's name; empty if the command spells it itself."""
    name: str = ""
    """The field's, as is its `annotation`."""
    annotation: Any = Any


def setting(default: Any, help: str, metavar: str | None = None, **usage: Any) -> Any:
    return field(default=default, metadata={"setting": Setting(default, help, metavar, **usage)})


@dataclass(frozen=True)
class Experiment:
    """Lists may be given as comma-separated strings. Components are names with inline parameters,
    objects, or a dict of either by the label to show.
    """

    schemes: Any = setting(
        "all",
        "Such as tf-igm:lam=5. To compare: tfidf,tf-rf; tf-*; supervised; or tf-igm:lam=3,5,7.",
        "NAME",
        singular="scheme",
        train_default="tfidf",
    )
    classifiers: Any = setting("linear-svm", "", "NAME", singular="classifier")
    tokenizers: Any = setting("word", "", "NAME", singular="tokenizer", option="tokenizer")
    ngrams: Any = setting(None, "N-gram lengths.  [default: 1 for words, 2-5 for char]", "1-2")
    min_df: Any = setting(1, "Drop terms in fewer training texts.", "N")
    stop_words: Any = setting(None, "Words to leave out.", "FILE")
    selectors: Any = setting(
        None, "[default: chi2, or weight-threshold for a threshold]", "NAME", singular="selector"
    )
    features: Any = setting(None, "How many terms to keep.  [default: all]", "N")
    thresholds: Any = setting(
        None, "Keep the terms that score at least this.", "SCORE", singular="threshold"
    )
    order: Order = setting("weight-select-normalise", "When terms are dropped.", "ORDER")
    local: Any = setting(None, "The local factor, such as log.  [default: the scheme's]", "NAME")
    norm: Any = setting(None, "How rows are normalised: l2, l1 or none.  [default: l2]", "NAME")
    pooling: Any = setting(
        None, "How classes' weights combine: max, mean or per-class.  [default: max]", "NAME"
    )
    positive: Any = setting(None, "Weigh this class against the rest; no pooling.", "LABEL")
    class_weight: Literal["balanced"] | None = setting(
        None, "Give small classes as much say as large ones."
    )
    scheme_settings: Any = setting(None, "Parameters by scheme name.", only="compare", option="")
    studies: Any = setting(
        None, "Further comparisons, each with some settings changed.", only="compare", option=""
    )

    auto: bool = setting(False, "Search for the best setups, and blend them.")
    time: Positive | None = setting(None, "How long --auto may search.", "SECONDS", only="train")
    encoders: Any = setting(
        None,
        "Read meaning too: minilm, a model on the Hub, or a folder.",
        "NAME",
        singular="encoder",
    )
    distill: bool = setting(
        False, "Let the encoder label unlabelled rows, and save words alone.", only="train"
    )
    store_examples: bool = setting(
        False, "Keep training texts in the model, for explain to show the nearest.", only="train"
    )
    pipelines: Any = setting(
        None, "Classifiers of raw texts, from plugins.", "NAME", only="compare"
    )
    predictions: Any = setting(
        None, "Answers made elsewhere on the exported folds.", "NAME=FILE", only="compare"
    )
    train_sizes: Any = setting(
        None, "Draw learning curves through these sizes.", "100,500,all", only="compare"
    )

    folds: Folds = setting(5, "", "N")
    repeats: Count = setting(1, "Reshuffles.", "N")
    holdout: Fraction | None = setting(None, "Test on this share, in place of folds.", "SHARE")
    fold_column: str | None = setting(None, "Take the folds from this column.", "COLUMN")
    group_column: str | None = setting(
        None, "Texts with the same value stay in one fold.", "COLUMN"
    )
    time_column: str | None = setting(
        None, "Test only on later rows than are trained on.", "COLUMN"
    )
    date_order: DateOrder | None = setting(None, "For dates such as 01/02/2024.")
    group_duplicates: bool = setting(
        True, "Let copies and near-copies fall in different folds.", option="split-duplicates"
    )
    shuffle: bool = setting(True, "Deal the folds in row order.", option="no-shuffle")
    average: Literal["pooled", "folds"] = setting(
        "pooled", "Score each repeat's predictions together, or take the mean over folds."
    )
    seed: Seed = setting(0, "Seeds folds and classifiers.", "N")
    label_map: Any = setting(None, "Rename or merge classes.", "OLD=NEW", only="compare")
    id: str | None = setting(None, "Copy it to predictions.csv.", "COLUMN", only="compare")

    metric: Metric = setting("macro-f1", "What to rank and tune by.", train_default=None)
    baseline: str | None = setting(
        None, "Test every row against this one.  [default: tfidf]", "NAME", only="compare"
    )
    tune: Any = setting(False, "What to choose inside the training data.", option="")
    grid: Any = setting(None, "Tune, among these values of a parameter.", "C=0.1,1,10")
    precision: Fraction | None = setting(
        None, "Abstain as little as keeps this share of answers right.", "SHARE", only="train"
    )
    max_size: Positive | None = setting(None, "Fit the model file in this.", "MB", only="train")

    stated: Mapping[str, Any] = field(default_factory=dict)
    """The settings that the user gave, as they were given."""

    # An experiment file may also name these.
    corpora: tuple[dict[str, Any], ...] = ()
    """Entries for `Dataset.read`."""
    plugins: tuple[Path, ...] = ()
    earlier: Mapping[str, Any] | None = None
    """The content of the results file that it repeats."""

    def __post_init__(self) -> None:
        tune = self.tune
        if isinstance(tune, bool):
            tune = ["classifier"] if tune else []
        parsed = {
            "ngrams": ngram_ranges(self.ngrams),
            "stop_words": read_stop_words(self.stop_words),
            "features": numbers_of("features", self.features, Count),
            "thresholds": numbers_of("thresholds", self.thresholds, float),
            "train_sizes": numbers_of("train-sizes", self.train_sizes, Count),
            "tune": tuple(items_of(tune)),
            "scheme_settings": self.scheme_settings or {},
            "studies": table_of("studies", self.studies),
            "grid": {
                key: grid_values(key, one) for key, one in table_of("grid", self.grid).items()
            },
            "predictions": table_of("predictions", self.predictions),
            "label_map": table_of("label-map", self.label_map),
            **{name: axis_values(name, getattr(self, name), kind) for name, kind in AXES.items()},
        }
        for name, value in parsed.items():
            object.__setattr__(self, name, value)
        for declared in fields(self):
            name = declared.name
            check_value(name.replace("_", "-"), getattr(self, name), declared.type)
        for name in self.tune:
            check_value("tune", name, Tunable)
        if not isinstance(self.scheme_settings, Mapping):
            raise InputError("scheme-settings must be a table of parameters by scheme.")
        for name in self.studies:
            self.study(name)

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> "Experiment":
        """For `compare`, from keys written with dashes or underscores."""
        return cls().updated(settings)

    @classmethod
    def for_training(cls, settings: Mapping[str, Any]) -> "Experiment":
        """From the settings that the user changed, under their names in `train`."""
        given = {
            TRAIN_SETTINGS[name].name: value
            for name, value in settings.items()
            if value is not None
        }
        implied = {"auto": True} if given.get("encoders") else {}
        return cls(**{"schemes": "tfidf", **given, **implied}, stated=given)

    def updated(self, settings: Mapping[str, Any]) -> "Experiment":
        """A way to split that is among `settings` replaces this experiment's way."""
        settings = underscored(settings)
        if unknown := settings.keys() - COMPARE_DEFAULTS:
            raise unknown_name("setting", min(unknown), COMPARE_DEFAULTS)
        changes = dict(settings)
        if any(settings.get(way) for way in WAYS_TO_SPLIT):
            changes = {"holdout": None, "fold_column": None} | changes
        return replace(self, **changes, stated={**self.stated, **settings})

    def study(self, name: str) -> tuple["Experiment", list[str]]:
        """A study's settings, and the corpora that it names. It has only the rows that it lists."""
        settings = self.studies[name]
        if not isinstance(settings, Mapping) or "studies" in settings:
            raise InputError(f"studies.{name} must be a table of settings.")
        settings = dict(settings)
        corpora = items_of(settings.pop("corpora", None))
        unlisted = {key: COMPARE_DEFAULTS[key] for key in _NOT_FOR_STUDIES}
        with naming(f"In the study {name!r}"):
            return replace(self, **unlisted).updated(settings), corpora

    def values_of(self, axis: str) -> tuple[Any, ...]:
        """Of a setting that may be an axis: its values, or else its one value."""
        value = getattr(self, axis)
        is_one_range = axis == "ngrams" and value and isinstance(value[0], int)
        return value if isinstance(value, tuple) and not is_one_range else (value,)

    def positive_in(self, corpus: str) -> Any:
        return self.positive.get(corpus) if isinstance(self.positive, Mapping) else self.positive

    def columns(self) -> list[str]:
        """Those that must be read beside the text and the label."""
        names = self.fold_column, self.group_column, self.time_column, self.id
        return [name for name in dict.fromkeys(names) if name]


def settings_of(command: Command) -> dict[str, Setting]:
    """By their names in that command, and with their defaults there."""
    settings = {}
    for declared in fields(Experiment):
        one = declared.metadata.get("setting")
        if one is None or one.only not in (None, command):
            continue
        name, one = declared.name, replace(one, name=declared.name, annotation=declared.type)
        if command == "train":
            name = one.singular or name
            if one.train_default is not _SAME:
                one = replace(one, default=one.train_default)
        settings[name] = one
    return settings


COMPARE_DEFAULTS = {name: one.default for name, one in settings_of("compare").items()}
TRAIN_SETTINGS = settings_of("train")
