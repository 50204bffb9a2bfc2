"""Learning how much say each candidate gets, from scores on texts that it was not trained on."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from tclf.base.arrays import Array
from tclf.base.labels import Labels
from tclf.learning.decision import decide, learn_decision
from tclf.runtime.judging import Decision, sigmoid
from tclf.validation.cross_validation import cross_validate_procedure
from tclf.validation.held_out import HeldOut
from tclf.validation.methods import Scoring
from tclf.validation.metrics import score
from tclf.validation.splitter import Splitter

MOST_MEMBERS = 8
LEAST_SHARE = 0.03
"""A member with less of the say than this does not repay its cost in every prediction."""
RIDGE = 1.0
LEANINGS = (0, 0.25, 0.5, 0.75, 1)
"""How much of the classes' log sizes may be taken out of their biases."""
_FAR_BELOW = np.float32(-1e4)

Relearn = Callable[[Array], tuple[Scoring, Decision]]
"""Learns a blend from some positions among the trials, to score others."""


@dataclass(frozen=True, eq=False)
class Blend:
    """A sum of some candidates' held-out scores, with positive weights and a bias for each class.

    A candidate need give nothing but those scores.
    """

    scores: Array
    """Candidate-by-text-by-class, each candidate scaled from its own spread to 1."""
    spreads: Array
    known: Array
    """Text-by-class: whether the models that scored the text had seen the class."""
    truth: Labels
    lean_to: str | None
    """The metric that the classes' biases serve, if any."""
    members: Array
    weights: Array
    bias: Array
    decision: Decision = Decision()  # noqa: RUF009 (It is frozen.)

    @classmethod
    def learn(cls, scores: Array, truth: Labels, lean_to: str | None) -> "Blend":
        """Takes over `scores`, in which -inf marks a class that was missing."""
        known, spreads = np.asarray(np.isfinite(scores).all(0)), np.ones(len(scores))
        for number, table in enumerate(scores):
            table[~known] = 0
            if not truth.multilabel:
                table -= known * table.sum(1, keepdims=True) / known.sum(1, keepdims=True)
            spreads[number] = table.std() or 1.0
            table /= spreads[number]
        nobody = np.zeros(0)
        return cls(scores, spreads, known, truth, lean_to, nobody, nobody, nobody)._learned()

    @property
    def shares(self) -> Array:
        """What each member's own scores are multiplied by."""
        return self.weights / self.spreads[self.members]

    def held_out(self) -> Array:
        """The blended scores of its texts."""
        scores = np.tensordot(self.weights.astype(np.float32), self.scores[self.members], 1)
        return np.where(self.known, scores + self.bias, -np.inf)

    def relearn(self, positions: Array) -> tuple[Scoring, Decision]:
        """The blend from just these texts, as a way to score others."""
        blend = self._take(positions)._learned()
        relearned = replace(self, members=blend.members, weights=blend.weights, bias=blend.bias)
        return lambda new: relearned._take(new).held_out(), blend.decision

    def _take(self, rows: Array) -> "Blend":
        scores, truth = self.scores.take(rows, 1), self.truth.take(rows)
        return replace(self, scores=scores, known=self.known[rows], truth=truth)

    def _with_members(self, members: Array, weights: Array) -> "Blend":
        return replace(self, members=members, weights=weights)

    def _learned(self) -> "Blend":
        """Afresh: the blend with the least cross-entropy, cut down to the members that matter."""
        count, truth = len(self.scores), self.truth
        blank = replace(self, bias=np.zeros(len(truth.names)), decision=Decision())
        blend = blank._with_members(np.arange(count), np.full(count, 2 / count))._refitted()
        if not blend.weights.any():  # Nothing beat chance, as with a handful of texts.
            blend = blank._with_members(np.arange(1), np.ones(1))
        while len(kept := _worth_keeping(blend.weights)) < len(blend.weights):
            fewer = blend._with_members(blend.members[kept], blend.weights[kept])
            refitted = fewer._refitted()
            blend = refitted if refitted.weights.any() else fewer
        if truth.multilabel:
            return replace(blend, decision=learn_decision(blend.held_out(), truth))
        if self.lean_to is None:
            return blend
        # Macro-F1 gains from a lean towards the small classes.
        lean = -np.log(truth.sizes + 1)
        leaning = (replace(blend, bias=blend.bias + share * lean) for share in LEANINGS)
        return max(leaning, key=Blend._merit)

    def _merit(self) -> float:
        answers = Labels(self.truth.names, decide(self.decision, self.held_out()))
        return score(self.truth, answers)[str(self.lean_to)]

    def _refitted(self) -> "Blend":
        from scipy.optimize import minimize  # It takes longer to load than a small run takes.

        count, multilabel = len(self.members), self.truth.multilabel
        scores = self.scores if count == len(self.scores) else self.scores[self.members]
        flat, truth = scores.reshape(count, -1), self.truth.indicator.toarray() & self.known
        masked, counted = _FAR_BELOW * ~self.known, truth.any(1, keepdims=True)
        # Biases are searched for on a larger scale, where they are about as stiff as the weights.
        stretch = np.sqrt(len(truth) / (truth.sum(0) + 4 * RIDGE))

        def loss(point: Array) -> tuple[float, Array]:
            weights, bias = point[:count], point[count:] * stretch
            logits = (weights.astype(np.float32) @ flat).reshape(truth.shape)
            logits += masked
            logits += bias.astype(np.float32)
            value, errors = _each_class(logits, truth) if multilabel else _one_class(logits, truth)
            if not multilabel:
                value, errors = value * counted, errors * counted
            apart = bias - bias.mean()
            total = value.sum(dtype=float) + RIDGE / 2 * (weights @ weights + apart @ apart)
            by_bias = (errors.sum(0, dtype=float) + RIDGE * apart) * stretch
            gradient = np.append(flat @ errors.ravel() + RIDGE * weights, by_bias)
            return total / len(truth), gradient / len(truth)

        start = np.append(self.weights, self.bias / stretch)
        bounds = [(0, None)] * count + [(None, None)] * len(self.bias)
        limits = {"maxiter": 60, "ftol": 1e-6}
        best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options=limits).x
        return replace(self, weights=best[:count], bias=best[count:] * stretch)


def cross_validate_blend(relearn: Relearn, splitter: Splitter) -> HeldOut | None:
    """Each held-out text as scored by a blend that was learned, members and all, without it.

    None if the splitter's trials are too few to divide again.
    """
    rows, truth = splitter.trials.rows, splitter.trials.truth
    inner = splitter.take(rows).within(np.arange(len(rows)))
    if not inner.splits:
        return None

    def fit(positions: Array, _: Splitter) -> Scoring:
        scoring, decision = relearn(positions)
        present = np.flatnonzero(truth.take(positions).sizes)
        cuts = 0 if decision.thresholds is None else decision.thresholds
        return lambda new: (scoring(new) - cuts)[:, present]

    held = cross_validate_procedure(fit, inner)
    if held.predicted is None or held.scores is None:
        raise RuntimeError(f"Blending failed: {held.reason}")
    order = np.argsort(inner.trials.rows)
    trials = splitter.trials.take(inner.trials.rows[order])
    return HeldOut(predicted=held.predicted.take(order), scores=held.scores[order], trials=trials)


def _worth_keeping(weights: Array) -> Array:
    """At most a third of those in use go at once, since alike members share out their say."""
    used = np.count_nonzero(weights)
    wanted = min(np.count_nonzero(weights >= LEAST_SHARE * weights.sum()), MOST_MEMBERS)
    return np.sort(np.argsort(-weights, kind="stable")[: max(wanted, used - (used + 2) // 3, 1)])


def _one_class(logits: Array, truth: Array) -> tuple[Array, Array]:
    """Each text's softmax loss, and the gradient."""
    logits -= logits.max(1, keepdims=True)
    powers = np.exp(np.maximum(logits, -60))
    totals = powers.sum(1, keepdims=True)
    return np.log(totals) - (logits * truth).sum(1, keepdims=True), powers / totals - truth


def _each_class(logits: Array, truth: Array) -> tuple[Array, Array]:
    """Each text and class's logistic loss, and the gradient."""
    losses = np.maximum(logits, 0) + np.log1p(np.exp(-np.minimum(np.abs(logits), 60)))
    return losses - logits * truth, sigmoid(logits) - truth
