"""Training a model on a whole corpus, with an estimate of how well it will do."""

import logging
import sys
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from tclf.base.labels import Labels
from tclf.base.progress import progress
from tclf.base.registry import Registry
from tclf.corpus.corpus import Corpus
from tclf.model.about import Estimate
from tclf.model.model import Model
from tclf.model.recording import recorded
from tclf.validation.cluster import open_runner
from tclf.validation.significance import intervals
from tclf.validation.splitter import Splitter
from tclf.validation.store import Store
from tclf.validation.trials import Trials
from tclf.workflows import auto
from tclf.workflows.datasets import Dataset
from tclf.workflows.experiment import WAYS_TO_SPLIT, Experiment
from tclf.workflows.fitting import Trained
from tclf.workflows.promising import with_promise
from tclf.workflows.shrinking import shrunk_safely, shrunk_to
from tclf.workflows.splitting import divided, splitter_for
from tclf.workflows.train_blend import train_blend
from tclf.workflows.train_settings import check_settings, stated_settings
from tclf.workflows.train_setup import train_setup

log = logging.getLogger("tclf")
ENOUGH_HELD_OUT = 10_000
"""Unless the user chose the splits, folds are run only until this many texts have been held out."""


def train(
    corpus: Corpus,
    experiment: Experiment,
    registry: Registry,
    *,
    test: Corpus | None = None,
    jobs: int | None = None,
    scheduler: Any = None,
    checkpoint: Path | None = None,
) -> Model:
    """`test` is only scored. Finished fits are stored in `checkpoint`, and taken from there."""
    check_settings(experiment)
    tested = None if test is None else Dataset(corpus, test, experiment).divide()
    splitter = _splitter(corpus, experiment, tested)
    providers = [] if scheduler is None else list(registry.plugins)
    store = Store(checkpoint, registry) if checkpoint else None
    import scipy.optimize  # noqa: F401 (Only the threads of what is loaded can be limited.)

    # What a plugin prints must not end up among the results on standard output.
    with (
        redirect_stdout(sys.stderr),
        progress("Training") as step,
        open_runner(jobs, scheduler, providers, store, step) as runner,
        # Idle BLAS threads spin on the cores that the fits need. Only an encoder has use for them.
        threadpool_limits(None if experiment.encoders else 1),
    ):
        procedure = train_blend if experiment.auto else train_setup
        trained = procedure(corpus, splitter, experiment, registry, runner)
        trained = _shrunk(trained, corpus, splitter, experiment, jobs)
    model, estimate = trained.model, None
    if experiment.precision:
        model = with_promise(model, experiment.precision, trained.held)
    if tested is not None:
        for note in tested.notes:
            log.info(note)
        trials = tested.splitter.trials
        predicted = model.predict(tested.tested.texts, jobs).renumbered(trials.truth.names)
        if trials.truth.multilabel:
            predicted = replace(predicted, values=predicted.indicator)
        estimate = _estimate(trials, predicted)
    elif held := trained.held:
        assert held.trials is not None and held.predicted is not None
        estimate = _estimate(held.trials, held.predicted)
    return replace(model, about=replace(model.about, estimate=estimate))


def _shrunk(
    trained: Trained, corpus: Corpus, splitter: Splitter, experiment: Experiment, jobs: int | None
) -> Trained:
    """With its records, which count towards its size."""
    model = recorded(
        trained.model,
        corpus,
        members=tuple(trained.members),
        candidates=trained.candidates,
        settings=stated_settings(experiment),
        taught=trained.taught,
    )
    trained = replace(trained, model=model)
    if experiment.max_size is None:
        return shrunk_safely(trained, corpus.texts, splitter, jobs)
    return shrunk_to(experiment.max_size, trained, corpus.texts, splitter, jobs)


def _estimate(trials: Trials, predicted: Labels) -> Estimate:
    scores = trials.scores(predicted)
    return Estimate(scores, intervals(trials, predicted, scores), len(np.unique(trials.rows)))


def _splitter(corpus: Corpus, experiment: Experiment, tested: Dataset | None) -> Splitter:
    """The user's way to split or else folds, of which a large corpus needs only some."""
    everyone = np.arange(len(corpus))
    if tested is None and experiment.stated.keys() & {*WAYS_TO_SPLIT, "repeats", "shuffle"}:
        return divided(corpus, None, experiment)
    splitter = splitter_for(corpus, experiment)
    if experiment.time_column and tested is None:  # Unlike the inner folds, these must exist.
        splitter = splitter.in_folds(experiment.folds)
    else:
        splitter = splitter.within(everyone, experiment.folds)
    if experiment.precision:  # Its bound tightens with every held-out text.
        return splitter
    if experiment.auto:
        return auto.abridged(splitter, corpus.texts.nbytes)
    return splitter.abridged(ENOUGH_HELD_OUT)
