"""The cells of the grid that an experiment describes."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any

from tclf.base.component import clone, has_params
from tclf.base.errors import InputError
from tclf.base.labels import positive_number
from tclf.base.registry import Registry
from tclf.corpus.corpus import Corpus
from tclf.features.selection import USUAL_SELECTORS
from tclf.features.specs import Choice, choose, choose_many, parameter_key
from tclf.features.training import Recipe
from tclf.learning.classifier import Classifier
from tclf.learning.fitted import Job
from tclf.workflows.experiment import Experiment

TUNED_FEATURES = (1000, 3000, 10000, None)
TUNED_THRESHOLDS = (0.0, 0.01, 0.05, 0.1, 0.2, 0.35)
ESTIMATOR_TUNING = {
    "C": (0.1, 1.0, 10.0, 100.0),
    "alpha": (1e-5, 1e-4, 1e-3, 0.01, 0.1, 1.0),
    "n_neighbors": (1, 3, 5, 9, 15),
}
"""For scikit-learn's classifiers, which do not declare what to tune."""
ANY_SCALE = tuple(10.0**power for power in range(-6, 5))
"""For C and alpha where rows are not of unit length, and so may be of any size."""

Cut = tuple[int | None, float | None]
Settings = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Cell:
    tokenizer: Choice
    scheme: Choice
    selector: Choice | None
    features: int | None
    threshold: float | None
    classifier: Choice
    candidates: dict[Job, Settings]
    """What tuning chooses among, with the settings that tell them apart. Otherwise, one job."""

    @property
    def choices(self) -> list[Choice]:
        return list(filter(None, [self.tokenizer, self.scheme, self.selector, self.classifier]))

    @property
    def threaded(self) -> bool:
        classifier = self.classifier.component
        return isinstance(classifier, Classifier) and classifier.threaded

    @property
    def job(self) -> Job:
        """The first candidate, which stands for them all when work is divided."""
        return next(iter(self.candidates))


def build_cells(experiment: Experiment, registry: Registry, corpus: Corpus) -> list[Cell]:
    """Every combination. All names and parameters are checked here, before any work."""
    tune, first = experiment.tune, experiment.order == "weight-normalise-select"

    @cache
    def variants(choice: Choice, part: str, any_scale: bool = False) -> list[tuple[Settings, Any]]:
        return list(_variants(choice, any_scale)) if part in tune else [({}, choice.component)]

    cells = []
    for tokenizer, scheme, (selector, cuts), classifier in product(
        _tokenizers(experiment, registry),
        _schemes(experiment, registry, corpus),
        _selections(experiment, registry),
        _classifiers(experiment, registry),
    ):
        candidates = {}
        for (by_scheme, weighting), (by_cut, cut), (by_classifier, learner) in product(
            variants(scheme, "scheme"),
            cuts,
            variants(classifier, "classifier", scheme.component.row_norm() != "l2"),
        ):
            recipe = Recipe(
                weighting, selector.component if selector else None, cut[0], cut[1], first
            )
            candidates[Job(recipe, learner)] = by_scheme | by_cut | by_classifier
        features, threshold = (None, None) if cuts[0][0] else cuts[0][1]
        cells.append(Cell(tokenizer, scheme, selector, features, threshold, classifier, candidates))
    return cells


def _tokenizers(experiment: Experiment, registry: Registry) -> list[Choice]:
    defaults = {"ngrams": experiment.ngrams, "stop_words": experiment.stop_words or None}
    return choose_many("tokenizers", experiment.tokenizers, registry, defaults)


def _schemes(experiment: Experiment, registry: Registry, corpus: Corpus) -> list[Choice]:
    defaults = {
        "norm": experiment.norm,
        "pooling": experiment.pooling or ("per-class" if corpus.labels.multilabel else None),
        "positive": experiment.positive_in(corpus.name),
    }
    schemes = choose_many("weightings", experiment.schemes, registry, defaults)
    names = {name for scheme in schemes for name in (scheme.label, scheme.label.partition(":")[0])}
    if experiment.baseline and experiment.baseline not in names:
        schemes.append(choose("weightings", experiment.baseline, registry, defaults))
    for name, settings in experiment.scheme_settings.items():
        if not isinstance(settings, Mapping):
            raise InputError(f"scheme-settings.{name} must be a table of parameters.")
        inline = "".join(f":{key}={value}" for key, value in settings.items())
        choose("weightings", name + inline, registry)
        for place, scheme in enumerate(schemes):
            if scheme.entries and scheme.entries[0].name == name:
                own = scheme.spec.removeprefix(name)
                adjusted = choose("weightings", name + inline + own, registry, defaults)
                schemes[place] = adjusted.labelled(scheme.label)
    for label in {scheme.component.positive for scheme in schemes} - {None}:
        positive_number(corpus.labels.names, label)
    return schemes


def _selections(
    experiment: Experiment, registry: Registry
) -> Iterator[tuple[Choice | None, list[tuple[Settings, Cut]]]]:
    """Each selector with one cut or, where the cut is tuned, with all of them."""
    tune, named = experiment.tune, experiment.selectors
    counts = experiment.features or (TUNED_FEATURES if "features" in tune else ())
    limits = experiment.thresholds or (TUNED_THRESHOLDS if "threshold" in tune else ())
    if named and not counts and not limits:
        raise InputError("A selector needs a cut: add --features, as in 500,2000, or --thresholds.")
    uncut = not counts and not limits
    for name, values in ("features", counts), ("threshold", limits):
        cuts: list[Any] = [
            (value, None) if name == "features" else (None, value) for value in values
        ]
        if name not in tune and (None, None) in cuts:
            cuts.remove((None, None))
            uncut = True
        for selector in (
            choose_many("selectors", named or USUAL_SELECTORS[name], registry) if cuts else ()
        ):
            if name in tune:
                yield selector, [({name: v}, cut) for v, cut in zip(values, cuts, strict=True)]
            else:
                for cut in cuts:
                    yield selector, [({}, cut)]
    if uncut:
        yield None, [({}, (None, None))]


def _classifiers(experiment: Experiment, registry: Registry) -> list[Choice]:
    defaults = {"class_weight": experiment.class_weight}
    classifiers = choose_many("classifiers", experiment.classifiers, registry, defaults)
    for choice in classifiers:
        params = choice.component.get_params(deep=True)
        unseeded = [key for key in params if key.endswith("random_state") and params[key] is None]
        choice.component.set_params(**dict.fromkeys(unseeded, experiment.seed))
        if experiment.class_weight and not parameter_key(choice.component, "class_weight"):
            logging.getLogger("tclf").warning(
                "%s has no class weights; it runs as usual.", choice.label
            )
    return classifiers


def _variants(choice: Choice, any_scale: bool) -> Iterator[tuple[Settings, Any]]:
    """The component under each setting worth trying. What the user set inline is left alone."""
    fixed = {setting.partition("=")[0].lower() for setting in choice.spec.split(":")[1:]}
    space = {
        key: ANY_SCALE if any_scale and key.split("__")[-1] in ("C", "alpha") else values
        for key, values in _tuning_space(choice.component).items()
        if key.split("__")[-1].lower() not in fixed
    }
    for values in product(*space.values()):
        settings = dict(zip(space, values, strict=True))
        shown = {key.split("__")[-1]: value for key, value in settings.items()}
        yield shown, clone(choice.component).set_params(**settings)


def _tuning_space(component: Any) -> dict[str, tuple[Any, ...]]:
    params = component.get_params(deep=False)
    declared = getattr(component, "tuning", ESTIMATOR_TUNING)
    space = {name: values for name, values in declared.items() if name in params}
    for name, inner in params.items():
        if has_params(inner):
            space |= {f"{name}__{key}": values for key, values in _tuning_space(inner).items()}
    return space
