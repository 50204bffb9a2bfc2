"""Likely wrong labels: those that models trained on the other texts find hardest to believe."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.special import expit

from tclf.base.arrays import Array
from tclf.base.labels import Labels
from tclf.validation.splitter import Splitter
from tclf.workflows.audit.noise import NoiseModel
from tclf.workflows.audit.panel import Panel

FIRST_FOLDS = 4
FOLDS, FEWER_FOLDS = 10, 5
MANY_BYTES, MANY_SCORES = 4_000_000, 2_000_000
LEAST_SAY = 0.05
ALWAYS_TRUSTED = 3
"""So many of each class's texts are trained on whatever is thought of them."""
WORTH_A_LOOK, LISTED_PER_ERROR = 0.05, 2
"""Suspects are all texts with this chance of a wrong label, and at least so many for each error."""


@dataclass(frozen=True, eq=False)
class Opinion:
    """What the panel thinks of some texts' labels."""

    rows: Array
    scores: Array
    """Text-by-class, blended."""
    weights: Array
    """What each setup's scores are multiplied by, for a blend with a spread of about 1."""
    log_odds: Array
    """That the text's label is wrong. -inf where its class was in no training part."""
    suggested: Labels
    """The best answer other than the given one."""

    @property
    def chances(self) -> Array:
        return expit(self.log_odds)

    @property
    def estimated_wrong(self) -> int:
        return round(float(self.chances.sum()))

    def worst(self) -> Array:
        """Places among `rows`, worst first."""
        doubted = np.count_nonzero(self.chances >= WORTH_A_LOOK)
        judged = np.count_nonzero(np.isfinite(self.log_odds))
        count = min(max(doubted, LISTED_PER_ERROR * self.estimated_wrong), judged)
        return np.argsort(-self.log_odds, kind="stable")[:count]


def first_opinion(panel: Panel, splitter: Splitter, rows: Array) -> Opinion:
    return _opinion(panel, splitter.within(rows, FIRST_FOLDS), rows, "Checking labels")


def second_opinion(panel: Panel, splitter: Splitter, first: Opinion) -> Opinion:
    """On new folds, from models that no longer learn from the labels that look wrong."""
    trusted = trusted_rows(first, splitter.labels)
    is_large = panel.texts.nbytes > MANY_BYTES or first.scores.size > MANY_SCORES
    folds = FEWER_FOLDS if is_large else FOLDS
    divided = replace(splitter, seed=splitter.seed ^ 1).within(first.rows, folds)
    splits = []
    for split in divided.splits:
        train = np.intersect1d(split.train, trusted, assume_unique=True)
        splits.append(split._replace(train=train) if len(train) else split)
    return _opinion(panel, divided.with_splits(splits), first.rows, "Checking labels again")


def trusted_rows(opinion: Opinion, labels: Labels) -> Array:
    trusted = opinion.log_odds < 0
    members = labels.take(opinion.rows).members
    for places in np.split(members.indices, members.indptr[1:-1]):
        trusted[places[np.argsort(opinion.log_odds[places], kind="stable")[:ALWAYS_TRUSTED]]] = True
    return opinion.rows[trusted]


def _opinion(panel: Panel, splitter: Splitter, rows: Array, title: str) -> Opinion:
    scores, known = panel.scores(splitter, title)
    labels = splitter.labels.take(rows)
    judge = _judge_each_label if labels.multilabel else _judge_the_label
    spreads = np.array([table.std() or 1 for table in scores], np.float32)
    scores /= spreads[:, None, None]
    opinion = judge(rows, scores, known, labels)
    # With few labels, no setup may have earned a say.
    shares = opinion.weights + LEAST_SAY
    return replace(opinion, weights=shares / shares.sum() / spreads)


def _judge_the_label(rows: Array, scores: Array, known: Array, labels: Labels) -> Opinion:
    given = np.arange(len(rows)), labels.values
    usable = known[given] & (known.sum(1) > 1)
    noise = NoiseModel.learn(scores, labels.values, usable)
    blended = noise.blend(scores)
    log_odds = np.where(usable, noise.log_odds(blended, labels.values), -np.inf)
    others = np.where(known, blended, -np.inf)
    others[given] = -np.inf
    suggested = Labels(labels.names, others.argmax(1).astype(np.int32))
    return Opinion(rows, blended, noise.weights, log_odds, suggested)


def _judge_each_label(rows: Array, scores: Array, known: Array, labels: Labels) -> Opinion:
    """Each text and class is a question with two answers, and a text is as bad as its worst."""
    marks = labels.indicator.toarray()
    answers, leads = marks.ravel().astype(np.int32), scores.reshape(len(scores), -1)
    sides = np.stack([np.zeros_like(leads), leads], -1)
    noise = NoiseModel.learn(sides, answers, known.ravel())
    blended = noise.blend(sides)
    log_odds = np.where(known, noise.log_odds(blended, answers).reshape(marks.shape), -np.inf)
    flipped = log_odds > 0
    flipped[np.arange(len(rows)), log_odds.argmax(1)] = True
    suggested = Labels(labels.names, sparse.csr_matrix(marks ^ flipped))
    blended = np.diff(blended).reshape(marks.shape)
    return Opinion(rows, blended, noise.weights, log_odds.max(1), suggested)
