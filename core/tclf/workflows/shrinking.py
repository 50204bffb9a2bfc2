"""Making a trained model small, and measuring on held-out texts what that costs.

The model has seen every text. So the cost is measured on rehearsals: the same members, fitted to
the training part of a split and shrunk alike.
"""

import io
import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from tclf.base.arrays import Array, drawn
from tclf.base.errors import InputError
from tclf.base.labels import Labels
from tclf.base.progress import progress
from tclf.corpus.texts import Texts
from tclf.features.workers import cores, thread_pool
from tclf.model.about import Shrinking
from tclf.model.calibrating import learn_calibration
from tclf.model.model import WORTH_LOADING, Model
from tclf.model.quantising import exact_bytes, quantised, rescaled
from tclf.model.saving import write_archive
from tclf.validation.held_out import HeldOut
from tclf.validation.metrics import score
from tclf.validation.splitter import Split, Splitter
from tclf.validation.trials import Trials
from tclf.workflows.fitting import Trained

MB = 1_000_000
LEFT_EXACT = MB
"""A smaller model has too little to gain."""
ERRORS = (1 / 200, 1 / 400, 1 / 800)
"""The rounding errors that are tried in turn, as shares of the spread of the scores."""
MOST_DRIFT = 0.003
"""How far, on average, a held-out text's probabilities may move when no size is asked for."""
_CHECK_TRAINING, _CHECK_TESTED, _SPREAD_TEXTS = 10_000, 2000, 300
_ROOM_FOR_RECORDS = 2000
"""Bytes, for what is added to the manifest after the size is settled."""
_LEAP, _BISECTIONS = 4, 4


def shrunk_safely(trained: Trained, texts: Texts, splitter: Splitter, jobs: int | None) -> Trained:
    """As small as leaves the probabilities of held-out texts all but unchanged."""
    model = trained.model
    if not (model.linear and splitter.splits and exact_bytes(model) > LEFT_EXACT):
        return trained
    split = splitter.splits[0]
    train, test = drawn(split.train, _CHECK_TRAINING), drawn(split.test, _CHECK_TESTED)
    scores_of = partial(_scores, model.classes, texts.take(test), jobs)
    model.expect(WORTH_LOADING)  # Training has loaded most of the kernels already.
    with progress("Shrinking the model"), thread_pool(min(cores(jobs), 2)) as pool:
        spread = pool.submit(_spread, model, texts, jobs)
        rehearsal = _rehearsal(trained, train)
        before = pool.submit(scores_of, rehearsal)
        for error in np.multiply(ERRORS, spread.result()):
            small = pool.submit(quantised, model, error)
            after = scores_of(quantised(rehearsal, error))
            if _drift(model, before.result(), after) <= MOST_DRIFT:
                cost = _cost(model, splitter.labels, test, before.result(), after)
                about = replace(model.about, shrinking=cost)
                return replace(trained, model=replace(small.result(), about=about))
    return trained


def shrunk_to(
    megabytes: float, trained: Trained, texts: Texts, splitter: Splitter, jobs: int | None
) -> Trained:
    """The truest model that fits, with the held-out answers that it would have given."""
    model, held, room = trained.model, trained.held, megabytes * MB - _ROOM_FOR_RECORDS
    may_fit = not model.linear or exact_bytes(model) < 2 * room
    if may_fit and (size := file_bytes(model)) <= room:
        return trained
    if not model.linear:
        raise InputError(
            f"The model takes {size / MB:,.2f} MB, and only linear and naive Bayes models can "
            "be shrunk. Keep fewer terms with --features, or choose such a classifier."
        )
    with progress("Shrinking the model"):
        error = _least_error(model, ERRORS[-1] * _spread(model, texts, jobs), room)
        small = quantised(model, error)
        if held is None or held.scores is None or (trials := held.trials) is None:
            return replace(trained, model=small)
        befores, afters = [], []
        for split in _splits_of(trials, splitter):
            scores_of = partial(_scores, model.classes, texts.take(split.test), jobs)
            rehearsal = _rehearsal(trained, split.train)
            befores.append(scores_of(rehearsal))
            afters.append(scores_of(quantised(rehearsal, error)))
    before, after = np.concatenate(befores), np.concatenate(afters)
    gain, shift = _restoring(after, before)
    after = gain * after + shift
    moved = np.subtract(after, before, out=np.zeros_like(after), where=np.isfinite(before))
    scores = held.scores + moved
    cost = _cost(model, splitter.labels, trials.rows, before, after)
    small = replace(
        rescaled(small, gain, shift),
        calibration=learn_calibration(scores, trials.truth),
        about=replace(model.about, shrinking=replace(cost, max_size=megabytes)),
    )
    if model.multilabel:
        predicted = _moved_labels(model, held, before, after)
    else:
        predicted = model.labels(scores)
    return replace(trained, model=small, held=replace(held, scores=scores, predicted=predicted))


def file_bytes(model: Model) -> int:
    write_archive(model, file := io.BytesIO())
    return file.getbuffer().nbytes


def _least_error(model: Model, finest: float, room: float) -> float:
    def fits(error: float) -> bool:
        return file_bytes(quantised(model, error)) <= room

    low = high = finest
    while not fits(high) and quantised(model, high).views:
        low, high = high, high * _LEAP
    for _ in range(_BISECTIONS if low < high else 0):
        middle = math.sqrt(low * high)
        low, high = (low, middle) if fits(middle) else (middle, high)
    if not quantised(model, high).views:
        least = file_bytes(replace(model, views=[])) + _ROOM_FOR_RECORDS
        raise InputError(
            f"No model fits in --max-size: with no terms at all it takes {least / MB:.3f} MB. "
            "Allow well more than that."
        )
    return high


def _splits_of(trials: Trials, splitter: Splitter) -> Iterator[Split]:
    """The splitter's splits that hold the trials, in their order, each testing just those."""
    for number in np.unique(trials.splits):
        own = trials.splits == number
        rows, repeat = trials.rows[own], trials.repeats[own][0]
        splits = (one for one in splitter.splits if one.repeat == repeat)
        yield next(one for one in splits if rows[0] in one.test)._replace(test=rows)


def _rehearsal(trained: Trained, rows: Array) -> Model:
    return replace(trained.refit(rows), about=replace(trained.model.about, texts=len(rows)))


def _scores(
    classes: tuple[Any, ...], texts: list[str], jobs: int | None, rehearsal: Model
) -> Array:
    """For these classes, with -inf for any that the rehearsal's texts lacked."""
    scores = np.full((len(texts), len(classes)), -np.inf)
    scores[:, list(map(classes.index, rehearsal.classes))] = rehearsal.scores(texts, jobs)
    return scores


def _spread(model: Model, texts: Texts, jobs: int | None) -> float:
    rows = drawn(np.arange(len(texts)), _SPREAD_TEXTS)
    scores = replace(model, meaning=None).scores(texts.take(rows), jobs)
    return float(np.sqrt(scores.var(0).mean())) or 1.0


def _drift(model: Model, before: Array, after: Array) -> float:
    # Where a rehearsal knew one class alone, this is NaN, which passes no check.
    with np.errstate(invalid="ignore"):
        old, new = (model.calibration(scores, model.multilabel) for scores in (before, after))
        return float(np.abs(new - old).max(1).mean())


def _moved_labels(model: Model, held: HeldOut, before: Array, after: Array) -> Labels:
    """Each split had thresholds of its own, so only what shrinking changes is taken."""
    assert held.predicted is not None
    old, new = model.decision(before), model.decision(after)
    marks = np.where(old == new, held.predicted.indicator.toarray(), new)
    return replace(held.predicted, values=sparse.csr_matrix(marks))


def _cost(model: Model, labels: Labels, rows: Array, before: Array, after: Array) -> Shrinking:
    """From the scores of some rows, before shrinking and after."""
    metric = "micro-f1" if labels.multilabel else "accuracy"
    old, new = (score(labels.take(rows), model.labels(side))[metric] for side in (before, after))
    same = (model.decision(before) == model.decision(after)).reshape(len(rows), -1).all(1)
    return Shrinking(
        terms_before=model.terms,
        bytes_before=exact_bytes(model),
        texts=len(np.unique(rows)),
        agreement=float(same.mean()),
        metric=metric,
        change=new - old,
    )


def _restoring(scores: Array, wanted: Array) -> tuple[float, Array]:
    """The gain, and the shift for each class, that give scores the wanted spread and means.

    Dropping terms draws scores towards the intercept, which thresholds would not expect.
    """
    scores, wanted = (np.ma.masked_invalid(table) for table in (scores, wanted))
    has, wants = (float(table.var(0).sum()) for table in (scores, wanted))
    gain = math.sqrt(wants / has) if has and wants else 1.0
    return gain, (wanted - gain * scores).mean(0).filled(0)
