"""The one loop over splits. Comparing, tuning, calibrating, blending and auditing all use it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tclf.base.arrays import Array
from tclf.base.clock import Stopwatch
from tclf.base.errors import InputError, Unsuitable
from tclf.base.labels import Labels
from tclf.corpus.texts import Texts
from tclf.features.preparation import Preparation, Terms
from tclf.learning.decision import decide, learn_decision, margins, untuned_decision
from tclf.learning.setup import Setup
from tclf.runtime.judging import Decision
from tclf.validation import budget
from tclf.validation.held_out import HeldOut
from tclf.validation.methods import Method, Scoring
from tclf.validation.runner import Runner, Work, in_turn
from tclf.validation.splitter import Splitter
from tclf.validation.store import Parts
from tclf.validation.tasks import Fold, Task, Workload, task_groups


def cross_validate(
    setups: Sequence[Setup],
    texts: Texts,
    splitter: Splitter,
    runner: Runner,
    *,
    metric: str = "macro-f1",
    learn_thresholds: bool = True,
    rough: bool = False,
    keep_scores: bool = False,
    prepared: dict[Preparation, Any] | None = None,
) -> dict[Setup, HeldOut]:
    """Each setup's results on the splitter's trials. One setup's fault spares the rest.

    `Workload` and `Task` explain the first four options.
    `prepared` keeps what each preparation made of the texts, for a caller that needs it again.
    """
    parts: Parts = {}
    if store := runner.store:
        keys = store.keys(setups, texts, splitter, metric, learn_thresholds, rough, keep_scores)
        parts = store.load(keys, splitter.labels.names)
    runner.progress.advance(len(parts))
    by_preparation: dict[Preparation, list[Setup]] = defaultdict(list)
    for setup in setups:
        by_preparation[setup.preparation].append(setup)

    def work() -> Work:
        """Lazily, so that few preparations are in memory at once."""
        for preparation, same in by_preparation.items():
            tasks = _plan(same, splitter, parts, rough, keep_scores)
            if not tasks and prepared is None:
                continue
            kept = {} if prepared is None else prepared
            if isinstance(preparation, Terms) and preparation not in kept:
                budget.check_counting(texts, preparation.tokenizer)
            try:
                if preparation not in kept:
                    kept[preparation] = preparation.prepare(texts, runner.jobs, runner.spread)
            except InputError as error:  # The other preparations may still work.
                parts.update({(setup, 0): HeldOut.of_error(error) for setup in same})
                continue
            if tasks:
                workload = Workload(kept[preparation], splitter, metric, learn_thresholds)
                yield runner.admit(workload, tasks), tasks
                del workload

    for task, results in runner.run(_run_task, work()):
        new = _by_place(task, [_charged(held, task, splitter) for held in results])
        if store:
            store.save(keys, new)
        parts.update(new)
        runner.progress.advance(len(new))
    return _joined(setups, splitter, parts)


def cross_validate_procedure(
    fit: Callable[[Array, Splitter], Scoring], splitter: Splitter
) -> HeldOut:
    """The scores of a whole way to train, which has its own thresholds and uses the cores itself.

    It is given row numbers to learn from and to score, and holds whatever they stand for.
    """
    setup = Setup(Method(fit, own_thresholds=True))
    rows = {setup.preparation: np.arange(len(splitter.labels))}
    held = cross_validate([setup], Texts([]), splitter, Runner(1), prepared=rows, keep_scores=True)
    return held[setup]


def settle(fold: Fold, setups: Sequence[Setup]) -> dict[Setup, HeldOut]:
    """What inner folds make of each setup: its `tuned` settings and `decision`, or its fault."""
    variants = [variant for setup in setups for variant in setup.variants]
    tried = _validate_inside(fold, variants, rough=True, keep_scores=False)
    untuned = untuned_decision(fold.truth)
    settled = {setup: _best_variant(fold, setup, tried, untuned) for setup in setups}
    if not (fold.truth.multilabel and fold.workload.learn_thresholds):
        return settled
    wanting = {
        setup.variant(one.tuned): setup
        for setup, one in settled.items()
        if one.status == "ok" and not getattr(setup.classifier, "own_thresholds", False)
    }
    scored = _validate_inside(fold, list(wanting), rough=False, keep_scores=True)
    for variant, held in scored.items():
        setup = wanting[variant]
        settled[setup] = _with_thresholds(settled[setup], held, fold)
    return settled


def _plan(
    setups: Sequence[Setup], splitter: Splitter, done: Parts, rough: bool, keep_scores: bool
) -> list[Task]:
    tasks: list[Task] = []
    for split in range(len(splitter.splits)):
        waiting = [
            setup
            for setup in setups
            if (setup, split) not in done and _stand_in(setup, splitter, split) == split
        ]
        tasks += [Task(split, group, rough, keep_scores) for group in task_groups(waiting)]
    return tasks


def _stand_in(setup: Setup, splitter: Splitter, split: int) -> int:
    """A fixed split is repeated only to draw from it again. Without a draw, the first will do."""
    is_copy = splitter.splits[split].train is splitter.splits[0].train
    return 0 if is_copy and setup.train_size is None else split


def _by_place(task: Task, results: Iterable[HeldOut]) -> Parts:
    return {(setup, task.split): held for setup, held in zip(task.setups, results, strict=True)}


def _joined(setups: Sequence[Setup], splitter: Splitter, parts: Parts) -> dict[Setup, HeldOut]:
    joined = {}
    for setup in setups:
        splits = range(len(splitter.splits))
        places = [(setup, _stand_in(setup, splitter, split)) for split in splits]
        held = HeldOut.joined([parts[place] for place in places if place in parts])
        joined[setup] = replace(held, trials=splitter.trials) if splitter.splits else held
        for place in places:  # Kept scores can be large.
            parts.pop(place, None)
    return joined


def _charged(held: HeldOut, task: Task, splitter: Splitter) -> HeldOut:
    """With the cost of preparing the split's texts, which is most of an encoder's."""
    setup, split = task.setups[0], splitter.splits[task.split]
    seconds = setup.preparation.seconds_a_text()
    if not seconds or held.fit_seconds is None:
        return held
    return replace(
        held,
        fit_seconds=held.fit_seconds + seconds * (setup.train_size or len(split.train)),
        predict_seconds=(held.predict_seconds or 0) + seconds * len(split.test),
    )


def _run_task(workload: Workload, task: Task) -> list[HeldOut]:
    """A result for each of the task's setups, in order."""
    size, available = task.setups[0].train_size, len(workload.splitter.splits[task.split].train)
    if size is not None and size > available:
        too_few = Unsuitable(f"there are fewer than {size:,} training texts")
        return [HeldOut.of_error(too_few)] * len(task.setups)
    fold = workload.fold(task.split, size)
    results = settle(fold, task.setups)
    chosen = {
        setup.variant(settled.tuned): setup
        for setup, settled in results.items()
        if settled.status == "ok"
    }
    for variant, held in fold.fit(list(chosen), task.rough):
        setup = chosen[variant]
        results[setup] = _decided(held, fold, results[setup], task.keep_scores)
    return [results[setup] for setup in task.setups]


def _decided(held: HeldOut, fold: Fold, settled: HeldOut, keep_scores: bool) -> HeldOut:
    """With the answers that its scores give, in the whole corpus's numbering of classes."""
    if held.scores is None or settled.decision is None:
        return held
    names, scores = fold.workload.splitter.labels.names, None
    if keep_scores:
        scores = np.full((len(held.scores), len(names)), -np.inf, np.float32)
        scores[:, fold.classes] = held.scores
    predicted = Labels(fold.truth.names, decide(settled.decision, held.scores))
    return replace(
        held,
        reason="; ".join(filter(None, [held.reason, settled.reason])) or None,
        predicted=predicted.renumbered(names),
        margins=margins(held.scores),
        scores=scores,
        fit_seconds=(held.fit_seconds or 0) + (settled.fit_seconds or 0),
        tuned=settled.tuned,
    )


def _validate_inside(
    fold: Fold, setups: list[Setup], rough: bool, keep_scores: bool
) -> dict[Setup, HeldOut]:
    """Cross-validation of the training rows, on this thread. Empty if they cannot be divided."""
    if not setups or not fold.inner.splitter.splits:
        return {}
    # The training rows are a draw already.
    whole = {replace(setup, train_size=None): setup for setup in setups}
    tasks = _plan(list(whole), fold.inner.splitter, {}, rough, keep_scores)
    parts: Parts = {}
    for task, results in in_turn(_run_task, fold.inner, tasks):
        parts.update(_by_place(task, results))
    joined = _joined(list(whole), fold.inner.splitter, parts)
    return {whole[setup]: held for setup, held in joined.items()}


def _best_variant(
    fold: Fold, setup: Setup, tried: dict[Setup, HeldOut], decision: Decision
) -> HeldOut:
    results = {variant: tried[variant] for variant in setup.variants if variant in tried}
    if not results:
        return HeldOut(tuned=(setup.tuned,) if setup.tuned else (), decision=decision)
    trials, metric = fold.inner.splitter.trials, fold.workload.metric
    scores = {
        variant: trials.scores(held.predicted)[metric]
        for variant, held in results.items()
        if held.predicted is not None
    }
    faults = [held for held in results.values() if held.status != "ok"]
    if not scores:
        return _inner_fault(faults[0])
    remark = f"tuning left out settings that failed ({faults[0].reason})" if faults else None
    best = max(scores, key=scores.__getitem__)
    seconds = _seconds(fold, results.values())
    return HeldOut(reason=remark, fit_seconds=seconds, tuned=(best.tuned,), decision=decision)


def _with_thresholds(settled: HeldOut, held: HeldOut, fold: Fold) -> HeldOut:
    """`held` has the chosen variant's scores in the inner folds."""
    if held.scores is None:
        return _inner_fault(held)
    watch, truth = Stopwatch(), fold.inner.splitter.trials.truth
    decision = learn_decision(held.scores[:, fold.classes], truth.renumbered(fold.truth.names))
    seconds = (settled.fit_seconds or 0) + _seconds(fold, [held]) + watch.lap()
    return replace(settled, decision=decision, fit_seconds=seconds)


def _inner_fault(held: HeldOut) -> HeldOut:
    if held.status == "skipped":
        return held
    return replace(held, reason=f"in an inner fold, {held.reason}")


def _seconds(fold: Fold, results: Iterable[HeldOut]) -> float:
    each_split = sum((held.fit_seconds or 0) + (held.predict_seconds or 0) for held in results)
    return each_split * len(fold.inner.splitter.splits)
