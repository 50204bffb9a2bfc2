"""The setups of weighted terms that an experiment describes."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from itertools import product
from typing import Any

from tclf.base.choices import parse_ngrams
from tclf.base.errors import InputError
from tclf.base.registry import Registry
from tclf.corpus.corpus import Corpus
from tclf.features.preparation import Terms
from tclf.features.selection import USUAL_SELECTORS, Cut, check_positive
from tclf.features.specs import Spec, choose, choose_many, parameter_key
from tclf.learning.setup import Setup
from tclf.learning.tuning import variants_of
from tclf.workflows.experiment import Experiment

TUNED_CUTS: dict[str, tuple[Any, ...]] = {
    "features": (1000, 3000, 10000, None),
    "threshold": (0.0, 0.01, 0.05, 0.1, 0.2, 0.35),
}
_SCHEME_AXES = ("local", "norm", "pooling")
Settings = dict[str, Any]
Cuts = list[tuple[Settings, Cut]]
"""One cut or, where it is tuned, all of them, with the settings that tell them apart."""


def term_setups(
    experiment: Experiment, registry: Registry, corpus: Corpus, classifiers: list[Spec]
) -> list[Setup]:
    """Every combination. All names and parameters are checked here, before any work."""

    @cache
    def variants(spec: Spec, part: str, any_scale: bool = False) -> list[tuple[Settings, Any]]:
        return list(variants_of(spec, part in experiment.tune, experiment.grid, any_scale))

    setups = []
    for (tokenizer, terms, term_axes), (scheme, scheme_axes), (
        selector,
        cuts,
    ), classifier in product(
        _preparations(experiment, registry),
        _schemes(experiment, registry, corpus),
        _selections(experiment, registry, corpus),
        classifiers,
    ):
        unnormalised = scheme.component.row_norm() != "l2"
        choices = [
            Setup(learner, weighting, cut, terms, tuned=by_scheme | by_cut | by_classifier)
            for (by_scheme, weighting), (by_cut, cut), (by_classifier, learner) in product(
                variants(scheme, "scheme"),
                cuts,
                variants(classifier, "classifier", unnormalised),
            )
        ]
        first = choices[0]
        specs = {"tokenizer": tokenizer, "scheme": scheme, "selector": selector}
        axes = {
            "scheme": scheme.label,
            "tokenizer": tokenizer.label,
            "selector": selector.label if selector else None,
            "features": None if "features" in first.tuned else first.cut.features,
            "threshold": None if "threshold" in first.tuned else first.cut.threshold,
            "classifier": classifier.label,
        }
        setups.append(
            replace(
                first,
                axes=axes | term_axes | scheme_axes,
                specs={axis: spec for axis, spec in specs.items() if spec}
                | {"classifier": classifier},
                variants=tuple(choices) if len(choices) > 1 else (),
            )
        )
    tuned = {name.lower() for setup in setups for name in setup.tuned}
    for name in experiment.grid:
        if setups and name.replace("-", "_").lower() not in tuned:
            raise InputError(f"No scheme or classifier has a parameter {name!r} left to tune.")
    return setups


def classifiers_of(experiment: Experiment, registry: Registry, named: Any) -> list[Spec]:
    """Seeded, and with the experiment's class weights."""
    defaults = {"class_weight": experiment.class_weight}
    classifiers = choose_many("classifiers", named, registry, defaults)
    for spec in classifiers:
        params = spec.component.get_params(deep=True)
        unseeded = [key for key in params if key.endswith("random_state") and params[key] is None]
        spec.component.set_params(**dict.fromkeys(unseeded, experiment.seed))
        if experiment.class_weight and not parameter_key(spec.component, "class_weight"):
            logging.getLogger("tclf").warning(
                "%s has no class weights; it runs as usual.", spec.label
            )
    return classifiers


def _preparations(
    experiment: Experiment, registry: Registry
) -> Iterator[tuple[Spec, Terms, Settings]]:
    lengths, least = experiment.values_of("ngrams"), experiment.values_of("min_df")
    for ngrams, min_df in product(lengths, least):
        defaults = {"ngrams": parse_ngrams(ngrams), "stop_words": experiment.stop_words or None}
        for spec in choose_many("tokenizers", experiment.tokenizers, registry, defaults):
            axes = {"min_df": min_df} if len(least) > 1 else {}
            if len(lengths) > 1:
                if ":ngrams=" in spec.text:
                    raise InputError(f"{spec.label} has its own ngrams, so they cannot be an axis.")
                axes["ngrams"] = ngrams
            yield spec, Terms(spec.component, min_df), axes


def _schemes(
    experiment: Experiment, registry: Registry, corpus: Corpus
) -> list[tuple[Spec, Settings]]:
    """Each scheme under each local factor, norm and pooling that it does not set for itself."""
    varied = [axis for axis in _SCHEME_AXES if len(experiment.values_of(axis)) > 1]
    found: dict[str, dict[tuple[Any, ...], tuple[Spec, Settings]]] = {}
    for values in product(*map(experiment.values_of, _SCHEME_AXES)):
        defaults = dict(zip(_SCHEME_AXES, values, strict=True))
        defaults["positive"] = experiment.positive_in(corpus.name)
        if corpus.labels.multilabel:
            defaults["pooling"] = defaults["pooling"] or "per-class"
        for spec in _named_schemes(experiment, registry, defaults):
            check_positive(spec.component, corpus.labels.names)
            axes = {axis: getattr(spec.component, axis) for axis in varied}
            found.setdefault(spec.label, {}).setdefault(tuple(axes.values()), (spec, axes))
    return [pair for same in found.values() for pair in same.values()]


def _named_schemes(experiment: Experiment, registry: Registry, defaults: Settings) -> list[Spec]:
    schemes = choose_many("weightings", experiment.schemes, registry, defaults)
    names = {name for spec in schemes for name in (spec.label, spec.label.partition(":")[0])}
    baseline = experiment.baseline or ""
    if baseline not in names and baseline.partition(":")[0] in registry.entries["weightings"]:
        schemes.append(choose("weightings", baseline, registry, defaults))
    for name, settings in experiment.scheme_settings.items():
        if not isinstance(settings, Mapping):
            raise InputError(f"scheme-settings.{name} must be a table of parameters.")
        choose("weightings", name, registry)
        adjusted: list[Spec] = []
        for spec in schemes:
            if spec.entries and spec.entries[0].name == name:
                adjusted += _with_settings(spec, settings, registry, defaults)
            else:
                adjusted.append(spec)
        schemes = list({spec.label: spec for spec in adjusted}.values())
    return schemes


def _with_settings(
    spec: Spec, settings: Mapping[str, Any], registry: Registry, defaults: Settings
) -> Iterator[Spec]:
    """One value leaves the label as it is. A list gives a scheme for each, labelled with it."""
    name, colon, own = spec.text.partition(":")
    lists = {
        key: values
        for key, values in settings.items()
        if isinstance(values, list | tuple) and f":{key}=" not in spec.text
    }
    fixed = {key: one for key, one in settings.items() if not isinstance(one, list | tuple)}
    for values in product(*lists.values()):
        listed = _inline(dict(zip(lists, values, strict=True)))
        text = name + _inline(fixed) + colon + own + listed
        yield choose("weightings", text, registry, defaults).labelled(spec.label + listed)


def _inline(settings: Mapping[str, Any]) -> str:
    return "".join(f":{key}={value}" for key, value in settings.items())


def _selections(
    experiment: Experiment, registry: Registry, corpus: Corpus
) -> Iterator[tuple[Spec | None, Cuts]]:
    whole = Cut(normalise_first=experiment.order == "weight-normalise-select")
    limits = {"features": experiment.features, "threshold": experiment.thresholds}
    for kind in limits.keys() & experiment.tune:
        limits[kind] = limits[kind] or TUNED_CUTS[kind]
    keep_all = not any(limits.values())
    if keep_all and experiment.selectors:
        raise InputError("A selector needs a cut: add --features, as in 500,2000, or --thresholds.")
    for kind, values in limits.items():
        is_tuned = kind in experiment.tune
        if None in values and not is_tuned:
            values, keep_all = tuple(value for value in values if value is not None), True
        if not values:
            continue
        named = experiment.selectors or USUAL_SELECTORS[kind]
        for selector in choose_many("selectors", named, registry):
            check_positive(selector.component, corpus.labels.names)
            cuts = [whole._replace(selector=selector.component, **{kind: at}) for at in values]
            if is_tuned:
                yield selector, [({kind: getattr(cut, kind)}, cut) for cut in cuts]
            else:
                for cut in cuts:
                    yield selector, [({}, cut)]
    if keep_all:
        yield None, [({}, whole)]
