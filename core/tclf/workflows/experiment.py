"""Everything that decides a comparison's scores, apart from the data."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any, Literal

from tclf.base.component import Count, check_value
from tclf.base.errors import unknown_name
from tclf.features.pooling import Pooling
from tclf.features.specs import parse_value
from tclf.features.tokenizer import parse_ngrams
from tclf.features.weighting import Norm
from tclf.validation.metrics import Metric

Folds = Annotated[int, "a whole number, 2 or more", lambda value: value >= 2]
Share = Annotated[float, "a share between 0 and 1", lambda value: 0 < value < 1]
Seed = Annotated[int, "a whole number from 0 to 4294967295", lambda value: 0 <= value < 2**32]
Tunable = Literal["classifier", "features", "threshold", "scheme"]
Order = Literal["weight-select-normalise", "weight-normalise-select"]


@dataclass(frozen=True)
class Experiment:
    """The keys of an experiment file, the keywords of `tclf.compare`, and the command's options.

    Lists may be given as comma-separated strings. Components are names with inline parameters,
    objects, or a dict of either by the label to show.
    """

    schemes: Any = "all"
    classifiers: Any = "linear-svm"
    tokenizers: Any = "word"
    ngrams: Any = None
    """A range such as "1-2" or (1, 2). None leaves each tokenizer its own."""
    min_df: Count = 1
    stop_words: Any = ()
    """Words, or the path of a file of them."""
    selectors: Any = None
    """None means chi2 for `features`, and weight-threshold for `thresholds`."""
    features: Any = ()
    """Numbers of terms to keep; None or "all" keeps them all."""
    thresholds: Any = ()

    order: Order = "weight-select-normalise"
    norm: Norm | None = None
    pooling: Pooling | None = None
    """None means max, or per-class for multi-label data."""
    positive: Any = None
    """A label, or a table of them by corpus name."""
    class_weight: Literal["balanced"] | None = None
    scheme_settings: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """Parameters by scheme name, which apply without changing the scheme's label."""

    folds: Folds = 5
    repeats: Count = 1
    shuffle: bool = True
    holdout: Share | None = None
    """The share to test on, in place of folds."""
    fold_column: str | None = None
    group_column: str | None = None
    group_duplicates: bool = True
    seed: Seed = 0

    metric: Metric = "macro-f1"
    baseline: str | None = None
    """The scheme that the verdict measures the leader against. None means tfidf, if it ran."""
    tune: Any = ()
    """What to choose inside each training fold: see `Tunable`. True means the classifier's part."""

    def __post_init__(self) -> None:
        tune = ("classifier",) * self.tune if isinstance(self.tune, bool) else self.tune
        parsed = {
            "ngrams": parse_ngrams(self.ngrams),
            "stop_words": read_stop_words(self.stop_words),
            "features": _numbers("features", self.features, Count),
            "thresholds": _numbers("thresholds", self.thresholds, float),
            "tune": tuple(_items(tune)),
        }
        for name, value in parsed.items():
            object.__setattr__(self, name, value)
        for setting in fields(self):
            check_value(setting.name.replace("_", "-"), getattr(self, setting.name), setting.type)
        for name in self.tune:
            check_value("tune", name, Tunable)

    def positive_in(self, corpus: str) -> Any:
        return self.positive.get(corpus) if isinstance(self.positive, Mapping) else self.positive

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> "Experiment":
        """From keys written with dashes or underscores."""
        settings = {key.replace("-", "_"): value for key, value in settings.items()}
        if unknown := settings.keys() - SETTINGS:
            raise unknown_name("setting", min(unknown), SETTINGS)
        return cls(**settings)


SETTINGS = {setting.name for setting in fields(Experiment)}


def read_stop_words(value: Any) -> tuple[str, ...]:
    if isinstance(value, str | Path):
        from tclf.corpus.decoding import read_text

        value = read_text(Path(value)).split()
    return tuple(sorted(set(value or ())))


def _items(value: Any) -> list[Any]:
    if isinstance(value, str):
        return [item.strip() for item in value.split(",") if item.strip()]
    return list(value) if isinstance(value, Iterable) else [] if value is None else [value]


def _numbers(name: str, value: Any, annotation: Any) -> tuple[Any, ...]:
    numbers = [None if item in (None, "all") else parse_value(str(item)) for item in _items(value)]
    for number in numbers:
        if number is not None:
            check_value(f"each of {name}", number, annotation)
    return tuple(dict.fromkeys(numbers))
