"""`--auto`: score many setups on held-out texts, blend the best, and refit those on all texts."""

import logging
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Executor, wait
from dataclasses import dataclass, replace
from functools import reduce
from time import perf_counter

import numpy as np
from threadpoolctl import threadpool_limits

from tclf.base.arrays import Array, Matrix
from tclf.base.errors import InputError
from tclf.base.labels import Labels
from tclf.base.registry import current
from tclf.corpus.corpus import Corpus
from tclf.features.matrices import document_frequencies, submatrix
from tclf.features.specs import choose, create
from tclf.features.training import Recipe, Training
from tclf.features.vocabulary import Vocabulary
from tclf.features.workers import cores, thread_pool
from tclf.learning.batch import run_all_jobs
from tclf.learning.fitted import Job, LinearFit
from tclf.model.about import About, Estimate
from tclf.model.accelerating import excerpts
from tclf.model.building import as_linear, linear_scorer, view_of
from tclf.model.calibrating import learn_calibration
from tclf.model.model import Model
from tclf.model.recording import recorded
from tclf.runtime.linear import LinearScorer
from tclf.runtime.model import View
from tclf.validation.design import corpus_units, require_classes
from tclf.validation.splits import Split, make_splits
from tclf.workflows.blending import Blend, HeldOut, honest_scores
from tclf.workflows.candidates import LEAST_TERMS, MOST_WEIGHTS, Reading, readings
from tclf.workflows.experiment import Experiment
from tclf.workflows.train import NO_TERMS, count, require_room

FOLDS = 5
ENOUGH_HELD_OUT = 6000
"""Folds are run only until this many texts have been held out."""
MOST_SCORES = 1 << 20
"""Held-out texts times classes, for each candidate."""
ESTIMATE_PARTS = 3


@dataclass(frozen=True, eq=False)
class _Candidates:
    """The counts of one reading, and the jobs to try on them, with their names."""

    reading: Reading
    counts: Matrix
    vocabulary: Vocabulary
    labels: Labels
    jobs: dict[Job, str]

    @classmethod
    def of(
        cls, reading: Reading, corpus: Corpus, experiment: Experiment, workers: int
    ) -> "_Candidates":
        stop_words = {"stop_words": experiment.stop_words or None}
        tokenizer = choose("tokenizers", reading.tokenizer, current(), stop_words).component
        counts, vocabulary = count(excerpts(corpus.texts, reading.excerpt), tokenizer, workers)
        df = document_frequencies(counts, np.arange(len(corpus)))
        most = max(MOST_WEIGHTS // len(corpus.labels.names), LEAST_TERMS)
        if len(df) > most:
            beyond = int(np.partition(df, -most - 1)[-most - 1])
            reading = replace(reading, min_df=max(reading.min_df, beyond + 1))
        columns, jobs = np.flatnonzero(df >= reading.min_df), {}
        for scheme, classifiers in reading.learners(corpus.labels.multilabel).items():
            recipe = Recipe(create("weightings", scheme))
            for name in classifiers if len(columns) else ():
                jobs[Job(recipe, create("classifiers", name))] = f"{reading}, {scheme}, {name}"
        counts = submatrix(counts, None, columns)
        return cls(reading, counts, vocabulary.take(columns), corpus.labels, jobs)

    def scores(self, split: Split) -> Array:
        """Job-by-text-by-class, with -inf for a class that the training part lacks."""
        training = Training(self.counts, self.labels, split.train, self.reading.min_df)
        shape = len(self.jobs), len(split.test), len(self.labels.names)
        scores = np.full(shape, -np.inf, np.float32)
        held_out = training.restrict(self.counts, split.test)
        outcomes = run_all_jobs(training, list(self.jobs), held_out, rough=True)
        for table, outcome in zip(scores, outcomes, strict=True):
            table[:, training.classes] = outcome.scores
        return scores

    def view(self, shares: dict[Job, float], pool: Executor) -> Callable[[], tuple[View, Array]]:
        """Starts fitting the jobs to all texts. The function waits for the view and intercept."""
        training = Training(self.counts, self.labels)
        by_recipe: dict[Recipe, dict[Job, float]] = defaultdict(dict)
        require_room(training, list(shares))
        for job, share in shares.items():
            by_recipe[job.recipe][job] = share
        futures = [pool.submit(_summed, training, same) for same in by_recipe.values()]

        def finish() -> tuple[View, Array]:
            scorers, intercepts = zip(*(future.result() for future in futures), strict=True)
            view = view_of(self.vocabulary, training, scorers)
            return replace(view, excerpt=self.reading.excerpt), np.sum(intercepts, 0)

        return finish


def train_auto(
    corpus: Corpus,
    experiment: Experiment,
    metric: str | None,
    seconds: float | None,
    jobs: int | None,
) -> Model:
    """Without `seconds`, the clock decides nothing, and equal inputs give equal models."""
    require_classes(corpus)
    logging.getLogger("tclf").info("Scoring candidates on held-out texts, to blend the best.")
    units, workers = corpus_units(corpus, experiment), cores(jobs)
    with threadpool_limits(1), thread_pool(workers) as pool:
        splits = _splits(corpus.labels, units, experiment.seed)
        tried, scores = _search(corpus, experiment, splits, seconds, pool, workers)
        rows = np.concatenate([split.test for split in splits])
        held = HeldOut.of(scores, corpus.labels.take(rows))
        parts = np.unique(units[rows], return_inverse=True)[1] % ESTIMATE_PARTS
        estimate = pool.submit(honest_scores, held, parts, metric) if parts.any() else None
        model = _refit(tried, Blend.learn(held, metric), held, pool)
        found = estimate and Estimate(estimate.result(), texts=len(rows))
    return recorded(model, corpus, estimate=found, candidates=len(scores))


def _splits(labels: Labels, units: Array, seed: int) -> list[Split]:
    if (distinct := len(np.unique(units))) < 2:
        raise InputError("--auto needs at least two different texts or groups, to hold one out.")
    splits = make_splits(labels, units, Experiment(folds=min(FOLDS, distinct), seed=seed))
    wanted = min(ENOUGH_HELD_OUT, most := max(MOST_SCORES // len(labels.names), 1000))
    splits = splits[: np.cumsum([len(split.test) for split in splits]).searchsorted(wanted) + 1]
    random = np.random.RandomState(seed)
    return [Split(train, np.sort(random.permutation(test)[:most])) for train, test in splits]


def _search(
    corpus: Corpus,
    experiment: Experiment,
    splits: list[Split],
    seconds: float | None,
    pool: Executor,
    workers: int,
) -> tuple[list[_Candidates], Array]:
    """The candidates that were tried, and their held-out scores. Short of time, drops splits."""
    tried: list[_Candidates] = []
    began, futures, work = perf_counter(), [], 0.0
    for reading in readings(corpus):
        if seconds and tried:
            spent = perf_counter() - began
            # The members are refitted at the end, which costs about as much as one more round.
            rounds = -(-len(splits) // workers)
            if spent * (1 + reading.work(corpus) / work) * (1 + 1 / rounds) > seconds:
                continue
        candidates = _Candidates.of(reading, corpus, experiment, workers)
        if not candidates.jobs:
            continue
        own = []
        for split in splits:
            own.append(pool.submit(candidates.scores, split))
            if seconds and (len(own) % workers == 0 or len(own) == len(splits)):
                wait(own)
                if not tried and perf_counter() - began > seconds / 20:
                    del splits[len(own) :]
        tried.append(candidates)
        futures.append(own)
        work += reading.work(corpus)
    if not tried:
        raise InputError(NO_TERMS)
    return tried, np.concatenate([np.hstack([one.result() for one in own]) for own in futures])


def _refit(tried: list[_Candidates], blend: Blend, held: HeldOut, pool: Executor) -> Model:
    everyone = [(candidates, job) for candidates in tried for job in candidates.jobs]
    shares: dict[_Candidates, dict[Job, float]] = defaultdict(dict)
    members = []
    for number, weight in zip(blend.members, blend.weights, strict=True):
        candidates, job = everyone[number]
        shares[candidates][job] = weight / held.spreads[number]
        members.append(f"{weight / blend.weights.sum():4.0%}  {candidates.jobs[job]}")
    waiting = [candidates.view(own, pool) for candidates, own in shares.items()]
    views, intercepts = zip(*(finish() for finish in waiting), strict=True)
    return Model(
        held.labels.names,
        list(views),
        blend.bias + np.sum(intercepts, 0),
        blend.decision,
        learn_calibration(blend(held), held.labels),
        about=About(members=tuple(sorted(members, reverse=True))),
    )


def _summed(training: Training, shares: dict[Job, float]) -> tuple[LinearScorer, Array]:
    """Jobs on the same features add up to one table."""
    outcomes = run_all_jobs(training, list(shares), keep=True, rough=True)
    fits = [as_linear(one.fit) for one in outcomes if one.fit]
    pairs = [(fit, share) for fit, share in zip(fits, shares.values(), strict=True) if fit]
    assert len(pairs) == len(shares), "every candidate is linear"
    coef = reduce(np.add, (np.float32(share) * fit.coef for fit, share in pairs))
    intercept = reduce(np.add, (share * fit.intercept for fit, share in pairs))
    whole = LinearFit(pairs[0][0].representation, coef, intercept)
    return linear_scorer(whole, training), intercept
