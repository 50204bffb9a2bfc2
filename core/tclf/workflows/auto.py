"""`--auto`: score many setups on held-out texts, blend the best, and refit those on all texts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from time import perf_counter
from typing import Any

import numpy as np

from tclf.base.arrays import Array
from tclf.base.errors import InputError
from tclf.base.registry import Registry
from tclf.corpus.texts import Texts
from tclf.features.preparation import Preparation
from tclf.features.specs import Spec, choose
from tclf.learning.setup import Setup
from tclf.model.calibrating import learn_calibration
from tclf.model.model import Model
from tclf.validation.cross_validation import cross_validate
from tclf.validation.held_out import HeldOut
from tclf.validation.methods import Method, Scoring
from tclf.validation.runner import Runner
from tclf.validation.splitter import Splitter
from tclf.workflows.blending import Blend, Stack
from tclf.workflows.candidates import candidates
from tclf.workflows.experiment import Experiment
from tclf.workflows.fitting import NO_TERMS, fit_model

FOLDS = 5
ENOUGH_HELD_OUT = 6000
"""Folds are run only until this many texts have been held out."""
MOST_SCORES = 1 << 20
"""Held-out texts times classes, for each candidate."""
LEAST_HELD_OUT = 1000
FIRST_ROUND_SHARE = 1 / 20
"""How much of a time limit the cheapest candidates may take."""


@dataclass(frozen=True, eq=False)
class Search:
    """The candidates that were tried, and the blend that was learned from their scores."""

    setups: list[Setup]
    prepared: dict[Preparation, Any]
    splitter: Splitter
    """With the splits that were run."""
    stack: Stack
    blend: Blend

    @property
    def shares(self) -> dict[Setup, float]:
        """What each member's scores are multiplied by."""
        members = zip(self.blend.members, self.blend.weights, strict=True)
        return {self.setups[at]: weight / self.stack.spreads[at] for at, weight in members}

    def members(self) -> list[str]:
        """In words, with the most say first."""
        says = self.blend.weights / self.blend.weights.sum()
        return [
            f"{say:4.0%}  {', '.join(self.setups[at].axes.values())}"
            for say, at in sorted(zip(says, self.blend.members, strict=True), reverse=True)
        ]

    def model(self, threads: int, rows: Array | None = None) -> Model:
        """The members, fitted to these rows or to all."""
        labels = self.splitter.labels
        model = fit_model(self.shares, self.prepared, labels, rows, threads, rough=True)
        known = [labels.names.index(name) for name in model.classes]
        decision = self.blend.decision
        if decision.thresholds is not None:
            decision = replace(decision, thresholds=decision.thresholds[known])
        return replace(
            model,
            intercept=model.intercept + self.blend.bias[known],
            decision=decision,
            calibration=learn_calibration(self.blend(self.stack), self.stack.labels),
        )


def search(
    texts: Texts,
    splitter: Splitter,
    experiment: Experiment,
    schemes: Sequence[Spec],
    runner: Runner,
    lean_to: str | None,
    advance: Callable[[int], None] = lambda fits: None,
) -> Search:
    """Without a time limit the clock decides nothing, and equal inputs give equal models."""
    if not splitter.splits:
        raise InputError("--auto needs at least two different texts or groups, to hold one out.")
    offered = candidates(texts, splitter.labels, experiment.stop_words, schemes)
    prepared: dict[Preparation, Any] = {}

    def validate(setups: list[Setup], splitter: Splitter) -> dict[Setup, HeldOut]:
        options: dict[str, Any] = {"keep_scores": True, "rough": True, "learn_thresholds": False}
        return cross_validate(
            setups, texts, splitter, runner, prepared=prepared, advance=advance, **options
        )

    if experiment.time is None:
        held = validate([setup for _, setups in offered for setup in setups], splitter)
    else:
        held, splitter = _within_time(experiment.time, offered, splitter, runner, validate)
    for setup, one in held.items():
        if one.status == "failed":
            raise InputError(f"{', '.join(setup.axes.values())} failed: {one.reason}")
    usable = [
        setup
        for setup, one in held.items()
        if one.scores is not None and len(prepared[setup.preparation].vocabulary)
    ]
    if not usable:
        raise InputError(NO_TERMS)
    scores = np.stack([np.asarray(held.pop(setup).scores) for setup in usable])
    stack = Stack.of(scores, splitter.trials.truth)
    return Search(usable, prepared, splitter, stack, Blend.learn(stack, lean_to))


def abridged(splitter: Splitter) -> Splitter:
    """With no more held-out texts than a blend needs."""
    most = max(MOST_SCORES // len(splitter.labels.names), LEAST_HELD_OUT)
    return splitter.abridged(min(ENOUGH_HELD_OUT, most), most)


def plugin_schemes(registry: Registry, multilabel: bool) -> list[Spec]:
    """Those of loose plugin files, which the user named for this run, join the candidates."""
    entries = registry.entries["weightings"].values()
    defaults = {"pooling": "per-class" if multilabel else None}
    return [
        choose("weightings", entry.name, registry, defaults)
        for entry in entries
        if not entry.provider.version
    ]


@dataclass(frozen=True, eq=False)
class AutoMethod(Method):
    """The whole search as one row of a comparison. It sees the training rows alone."""

    experiment: Experiment
    schemes: list[Spec]

    threaded = True
    own_thresholds = True

    @classmethod
    def of(cls, experiment: Experiment, registry: Registry, multilabel: bool) -> "AutoMethod":
        # Only what the search reads, since the rest may hold objects that cannot be sent.
        own = Experiment(stop_words=experiment.stop_words, metric=experiment.metric)
        return cls(own, plugin_schemes(registry, multilabel))

    def specs(self, registry: Registry) -> Mapping[str, Spec]:
        """What its results depend on: the bundled plugins, the stop words and added schemes."""
        stop_words = {"stop_words": self.experiment.stop_words or None}
        words = choose("tokenizers", "word", registry, stop_words)
        return {"words": words} | {f"candidate {spec.label}": spec for spec in self.schemes}

    def fit(self, inputs: Array, splitter: Splitter) -> Scoring:
        inner = abridged(splitter.within(np.arange(len(inputs)), FOLDS))
        texts, metric = Texts.of(inputs), self.experiment.metric
        model = search(texts, inner, self.experiment, self.schemes, Runner(1), metric).model(1)
        thresholds = model.decision.thresholds
        return lambda new: model.scores(new, jobs=1) - (0 if thresholds is None else thresholds)


def _within_time(
    seconds: float,
    offered: list[tuple[float, list[Setup]]],
    splitter: Splitter,
    runner: Runner,
    validate: Callable[[list[Setup], Splitter], dict[Setup, HeldOut]],
) -> tuple[dict[Setup, HeldOut], Splitter]:
    """Drops splits, and then candidates. The first candidates always run."""
    began, (work_done, cheapest) = perf_counter(), offered[0]
    one_round = splitter.with_splits(splitter.splits[: runner.jobs])
    held = validate(cheapest, one_round)
    rounds = int(FIRST_ROUND_SHARE * seconds / (perf_counter() - began))
    splitter = splitter.with_splits(splitter.splits[: runner.jobs * max(rounds, 1)])
    if later := splitter.splits[runner.jobs :]:
        rest = validate(cheapest, splitter.with_splits(later))
        held = {setup: HeldOut.joined([held[setup], rest[setup]]) for setup in cheapest}
    # The members are refitted at the end, which costs about as much as one more round.
    with_refit = 1 + runner.jobs / max(len(splitter.splits), runner.jobs)
    for work, setups in offered[1:]:
        foreseen = (perf_counter() - began) * (1 + work / work_done) * with_refit
        if foreseen <= seconds:
            held |= validate(setups, splitter)
            work_done += work
    return held, splitter
