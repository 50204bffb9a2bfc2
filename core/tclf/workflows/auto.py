"""`--auto`: score many setups on held-out texts, blend the best, and refit those on all texts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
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
from tclf.workflows.blending import Blend
from tclf.workflows.candidates import candidates
from tclf.workflows.experiment import Experiment
from tclf.workflows.fitting import NO_TERMS, fit_model

FOLDS = 5
ENOUGH_HELD_OUT = 6000
"""Folds are run only until this many texts have been held out."""
ENOUGH_IF_LARGE, LARGE_BYTES = 4000, 2_000_000
"""The same where each further fold would take seconds."""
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
    blend: Blend

    @classmethod
    def run(
        cls,
        texts: Texts,
        splitter: Splitter,
        experiment: Experiment,
        schemes: Sequence[Spec],
        runner: Runner,
    ) -> "Search":
        """`schemes` join the usual candidates.

        Without a time limit the clock decides nothing, and equal inputs give equal models.
        """
        if not splitter.splits:
            raise InputError(
                "--auto needs at least two different texts or groups, to hold one out."
            )
        offered = candidates(texts, splitter.labels, experiment.stop_words, schemes)
        prepared: dict[Preparation, Any] = {}
        validate = partial(candidate_scores, texts, prepared, runner)
        if experiment.time is None:
            held = validate([setup for _, setups in offered for setup in setups], splitter)
        else:
            held, splitter = _within_time(experiment.time, offered, splitter, runner, validate)
        usable = [
            setup
            for setup, one in held.items()
            if one.scores is not None and len(prepared[setup.preparation].vocabulary)
        ]
        if not usable:
            raise InputError(NO_TERMS)
        scores = np.stack([np.asarray(held.pop(setup).scores) for setup in usable])
        lean_to = experiment.metric if "metric" in experiment.stated else None
        return cls(usable, prepared, splitter, Blend.learn(scores, splitter.trials.truth, lean_to))

    def members(self, say: float = 1.0, others: Sequence[tuple[float, str]] = ()) -> list[str]:
        """In words, with the most say first. These have `say` in all, beside the `others`."""
        says = say * self.blend.weights / self.blend.weights.sum()
        names = [", ".join(self.setups[at].axes.values()) for at in self.blend.members]
        everyone = sorted([*zip(says, names, strict=True), *others], reverse=True)
        return [f"{own:4.0%}  {name}" for own, name in everyone]

    def model(self, threads: int, rows: Array | None = None) -> Model:
        """The members, fitted to these rows or to all."""
        blend, labels = self.blend, self.splitter.labels
        shares = {self.setups[at]: one for at, one in zip(blend.members, blend.shares, strict=True)}
        model = fit_model(shares, self.prepared, labels, rows, threads, rough=True)
        known = [labels.names.index(name) for name in model.classes]
        return replace(
            model,
            intercept=model.intercept + blend.bias[known],
            decision=blend.decision.among(known),
            calibration=learn_calibration(blend.held_out(), blend.truth),
        )

    def scoring(self, threads: int) -> Scoring:
        """The model as a method gives it: from texts, with any thresholds at 0."""
        model = self.model(threads)
        thresholds = model.decision.thresholds
        return lambda new: model.scores(new, threads) - (0 if thresholds is None else thresholds)


def candidate_scores(
    texts: Texts,
    prepared: dict[Preparation, Any],
    runner: Runner,
    setups: list[Setup],
    splitter: Splitter,
) -> dict[Setup, HeldOut]:
    held = cross_validate(
        setups,
        texts,
        splitter,
        runner,
        learn_thresholds=False,
        rough=True,
        keep_scores=True,
        prepared=prepared,
    )
    for setup, one in held.items():
        if one.status == "failed":
            raise InputError(f"{', '.join(setup.axes.values())} failed: {one.reason}")
    return held


def inner_splits(splitter: Splitter) -> Splitter:
    """For a search on the training rows of one split."""
    return abridged(splitter.within(np.arange(len(splitter.labels)), FOLDS))


def abridged(splitter: Splitter, nbytes: int = 0) -> Splitter:
    """With no more held-out texts than a blend needs. `nbytes` is the size of the texts."""
    most = max(MOST_SCORES // len(splitter.labels.names), LEAST_HELD_OUT)
    enough = ENOUGH_IF_LARGE if nbytes > LARGE_BYTES else ENOUGH_HELD_OUT
    return splitter.abridged(min(enough, most), most)


def plugin_schemes(registry: Registry, multilabel: bool) -> list[Spec]:
    """Those of loose plugin files, which the user named for this run, join the candidates."""
    entries = registry.entries["weightings"].values()
    defaults = {"pooling": "per-class" if multilabel else None}
    return [
        choose("weightings", entry.name, registry, defaults)
        for entry in entries
        if not entry.provider.version
    ]


def auto_setup(experiment: Experiment, registry: Registry, multilabel: bool) -> Setup:
    """The whole search as one row of a comparison. It sees the training rows alone."""
    schemes = plugin_schemes(registry, multilabel)
    # Only what the search reads, since the rest may hold objects that cannot be sent to a worker.
    own = Experiment.of({"stop_words": experiment.stop_words, "metric": experiment.metric})

    def fit(inputs: Array, splitter: Splitter) -> Scoring:
        inner = inner_splits(splitter)
        return Search.run(Texts.of(inputs), inner, own, schemes, Runner(1)).scoring(threads=1)

    # What its results depend on: the bundled plugins, the stop words and the added schemes.
    words = choose("tokenizers", "word", registry, {"stop_words": experiment.stop_words or None})
    specs = {"words": words} | {f"candidate {spec.label}": spec for spec in schemes}
    method = Method(fit, threaded=True, own_thresholds=True)
    return Setup(method, axes={"scheme": "auto"}, specs=specs)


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
