"""Making a trained model small, and measuring on held-out texts what that costs.

The model has seen every text. So the cost is measured on rehearsals: the same members, fitted to
the training part of a split and shrunk alike.
"""

import io
import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from tclf.base.arrays import Array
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


@dataclass(frozen=True, eq=False)
class Shrinker:
    model: Model
    refit: Callable[[Array], Model]
    texts: Texts
    splitter: Splitter
    jobs: int | None
    taught: int = 0
    """Texts beyond these that every fit learns from, as in distilling."""

    def by_default(self) -> Model:
        """As small as leaves the probabilities of held-out texts all but unchanged."""
        model, splits = self.model, self.splitter.splits
        if not (model.linear and splits and exact_bytes(model) > LEFT_EXACT):
            return model
        split = Split(_some(splits[0].train, _CHECK_TRAINING), _some(splits[0].test, _CHECK_TESTED))
        model.expect(WORTH_LOADING)  # Training has loaded most of the kernels already.
        with progress("Shrinking the model"), thread_pool(min(cores(self.jobs), 2)) as pool:
            spread = pool.submit(self._spread)
            rehearsal = self.refit(split.train)
            before = pool.submit(self._scores, rehearsal, split)
            for error in np.multiply(ERRORS, spread.result()):
                small = pool.submit(self._quantised, model, error)
                after = self._scores(self._quantised(rehearsal, error, split), split)
                if self._drift(before.result(), after) <= MOST_DRIFT:
                    return self._with_cost(small.result(), split.test, before.result(), after, None)
        return model

    def within(self, megabytes: float, held: HeldOut | None) -> tuple[Model, HeldOut | None]:
        """The truest model that fits, and `held` as that model would have made it."""
        room = megabytes * MB - _ROOM_FOR_RECORDS
        may_fit = not self.model.linear or exact_bytes(self.model) < 2 * room
        if may_fit and (size := file_bytes(self.model)) <= room:
            return self.model, held
        if not self.model.linear:
            raise InputError(
                f"The model takes {size / MB:,.2f} MB, and only linear and naive Bayes models can "
                "be shrunk. Keep fewer terms with --features, or choose such a classifier."
            )
        with progress("Shrinking the model"):
            error = self._least_error(room)
            small = self._quantised(self.model, error)
            if held is None or held.scores is None or (trials := held.trials) is None:
                return small, held
            before, after = self._rehearsed(trials, error)
        gain, shift = _restoring(after, before)
        after = gain * after + shift
        moved = np.subtract(after, before, out=np.zeros_like(after), where=np.isfinite(before))
        scores = held.scores + moved
        calibration = learn_calibration(scores, trials.truth)
        small = replace(rescaled(small, gain, shift), calibration=calibration)
        held = replace(held, scores=scores, predicted=self._answers(held, scores, before, after))
        return self._with_cost(small, trials.rows, before, after, megabytes), held

    def _quantised(self, model: Model, error: float, split: Split | None = None) -> Model:
        """`split` is that of a rehearsal."""
        return quantised(model, error, len(split.train if split else self.texts) + self.taught)

    def _least_error(self, room: float) -> float:
        def fits(error: float) -> bool:
            return file_bytes(self._quantised(self.model, error)) <= room

        low = high = ERRORS[-1] * self._spread()
        while not fits(high) and self._quantised(self.model, high).views:
            low, high = high, high * _LEAP
        for _ in range(_BISECTIONS if low < high else 0):
            middle = math.sqrt(low * high)
            low, high = (low, middle) if fits(middle) else (middle, high)
        if not self._quantised(self.model, high).views:
            least = file_bytes(replace(self.model, views=[])) + _ROOM_FOR_RECORDS
            raise InputError(
                f"No model fits in --max-size: with no terms at all it takes {least / MB:.3f} MB. "
                "Allow well more than that."
            )
        return high

    def _rehearsed(self, trials: Trials, error: float) -> tuple[Array, Array]:
        """Every trial's scores, before shrinking and after."""
        before, after = [], []
        for number in np.unique(trials.splits):
            own = trials.splits == number
            rows, repeat = trials.rows[own], trials.repeats[own][0]
            splits = (one for one in self.splitter.splits if one.repeat == repeat)
            split = next(one for one in splits if rows[0] in one.test)._replace(test=rows)
            rehearsal = self.refit(split.train)
            before.append(self._scores(rehearsal, split))
            after.append(self._scores(self._quantised(rehearsal, error, split), split))
        return np.concatenate(before), np.concatenate(after)

    def _scores(self, rehearsal: Model, split: Split) -> Array:
        """For the model's own classes, with -inf for any that the training part lacked."""
        scores = np.full((len(split.test), len(self.model.classes)), -np.inf)
        columns = list(map(self.model.classes.index, rehearsal.classes))
        scores[:, columns] = rehearsal.scores(self.texts.take(split.test), self.jobs)
        return scores

    def _spread(self) -> float:
        rows = _some(np.arange(len(self.texts)), _SPREAD_TEXTS)
        scores = replace(self.model, meaning=None).scores(self.texts.take(rows), self.jobs)
        return float(np.sqrt(scores.var(0).mean())) or 1.0

    def _drift(self, before: Array, after: Array) -> float:
        calibrate, multilabel = self.model.calibration, self.model.multilabel
        # Where a rehearsal knew one class alone, this is NaN, which passes no check.
        with np.errstate(invalid="ignore"):
            change = calibrate(after, multilabel) - calibrate(before, multilabel)
        return float(np.abs(change).max(1).mean())

    def _answers(self, held: HeldOut, scores: Array, before: Array, after: Array) -> Labels:
        assert held.predicted is not None
        if not self.model.multilabel:
            return self.model.labels(scores)
        # Each split had thresholds of its own, so only what shrinking changes is taken.
        old, new = self.model.decision(before), self.model.decision(after)
        marks = np.where(old == new, held.predicted.indicator.toarray(), new)
        return replace(held.predicted, values=sparse.csr_matrix(marks))

    def _with_cost(
        self, small: Model, rows: Array, before: Array, after: Array, megabytes: float | None
    ) -> Model:
        truth, decision = self.splitter.labels.take(rows), self.model.decision
        metric = "micro-f1" if truth.multilabel else "accuracy"
        old, new = (score(truth, self.model.labels(side))[metric] for side in (before, after))
        same = (decision(before) == decision(after)).reshape(len(rows), -1).all(1)
        cost = Shrinking(
            terms_before=self.model.terms,
            bytes_before=exact_bytes(self.model),
            texts=len(np.unique(rows)),
            agreement=float(same.mean()),
            metric=metric,
            change=new - old,
            max_size=megabytes,
        )
        return replace(small, about=replace(small.about, shrinking=cost))


def file_bytes(model: Model) -> int:
    write_archive(model, file := io.BytesIO())
    return file.getbuffer().nbytes


def _some(rows: Array, most: int) -> Array:
    return np.sort(np.random.default_rng(0).permutation(rows)[:most])


def _restoring(scores: Array, wanted: Array) -> tuple[float, Array]:
    """The gain, and the shift for each class, that give scores the wanted spread and means.

    Dropping terms draws scores towards the intercept, which thresholds would not expect.
    """
    scores, wanted = (np.ma.masked_invalid(table) for table in (scores, wanted))
    has, wants = (float(table.var(0).sum()) for table in (scores, wanted))
    gain = math.sqrt(wants / has) if has and wants else 1.0
    return gain, (wanted - gain * scores).mean(0).filled(0)
