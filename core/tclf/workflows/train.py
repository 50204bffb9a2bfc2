"""Training a model on a whole corpus, with an estimate of how well it will do."""

import json
import logging
import sys
from contextlib import redirect_stdout
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from tclf.base.arrays import Array
from tclf.base.errors import InputError, Unsuitable
from tclf.base.labels import Labels
from tclf.base.progress import progress
from tclf.base.registry import Registry
from tclf.corpus.corpus import Corpus
from tclf.features.workers import thread_pool
from tclf.learning.setup import Setup
from tclf.model.about import Estimate
from tclf.model.calibrating import learn_calibration
from tclf.model.model import Model
from tclf.model.recording import recorded
from tclf.validation.budget import check_counting
from tclf.validation.cluster import open_runner
from tclf.validation.cross_validation import cross_validate, settle
from tclf.validation.held_out import HeldOut
from tclf.validation.runner import Runner
from tclf.validation.significance import intervals
from tclf.validation.splitter import Splitter
from tclf.validation.store import Store
from tclf.validation.tasks import Fold, Workload
from tclf.validation.trials import Trials
from tclf.workflows import auto
from tclf.workflows.blending import cross_validate_blend
from tclf.workflows.datasets import Dataset
from tclf.workflows.distilling import Distilling, require_unlabelled
from tclf.workflows.experiment import TRAIN_SETTINGS, WAYS_TO_SPLIT, Experiment
from tclf.workflows.fitting import Trained, fit_model, require_room
from tclf.workflows.grid import classifiers_of, term_setups
from tclf.workflows.meaning import MeaningSearch, mention_encoders, only_encoder
from tclf.workflows.promising import with_promise
from tclf.workflows.shrinking import shrunk_safely, shrunk_to
from tclf.workflows.splitting import divided, splitter_for

log = logging.getLogger("tclf")
ENOUGH_HELD_OUT = 10_000
"""Unless the user chose the splits, folds are run only until this many texts have been held out."""
_CHOSEN_BY_AUTO = (
    *("tokenizers", "ngrams", "min_df"),
    *("schemes", "local", "norm", "pooling", "positive"),
    *("selectors", "features", "thresholds", "order"),
    *("classifiers", "class_weight", "tune", "grid"),
)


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
        procedure = _train_blend if experiment.auto else _train_one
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


def check_settings(experiment: Experiment) -> None:
    if experiment.time is not None and not experiment.auto:
        raise InputError("--time is the budget of --auto; add that, or leave it out.")
    if experiment.distill and not experiment.encoders:
        raise InputError("--distill needs a teacher. Add one, as in --encoder minilm.")
    if experiment.store_examples and (experiment.distill or not experiment.encoders):
        raise InputError(
            "--store-examples needs a model with an encoder: --encoder, not --distill."
        )
    chooser = "--encoder" if experiment.encoders else "--auto"
    for name, setting in TRAIN_SETTINGS.items():
        stated = experiment.stated.get(setting.name, setting.default)
        is_changed = repr(stated) != repr(setting.default)
        if experiment.auto and setting.name in _CHOSEN_BY_AUTO and is_changed:
            option = "--" + name.replace("_", "-")
            raise InputError(
                f"{chooser} chooses the setup itself. Leave out {option}, or {chooser}."
            )


def _shrunk(
    trained: Trained, corpus: Corpus, splitter: Splitter, experiment: Experiment, jobs: int | None
) -> Trained:
    """With its records, which count towards its size."""
    model = recorded(
        trained.model,
        corpus,
        members=tuple(trained.members),
        candidates=trained.candidates,
        settings=_stated_settings(experiment),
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


def _train_one(
    corpus: Corpus, splitter: Splitter, experiment: Experiment, registry: Registry, runner: Runner
) -> Trained:
    classifiers = classifiers_of(experiment, registry, experiment.classifiers)
    setup, *others = term_setups(experiment, registry, corpus, classifiers)
    if others:
        raise InputError(
            "A model has one tokenizer, scheme, cut and classifier. "
            "To choose among several, use `tclf compare`, or --auto."
        )
    check_counting(corpus.texts, setup.specs["tokenizer"].component)
    counts = setup.preparation.prepare(corpus.texts, runner.jobs, runner.spread)
    prepared, labels = {setup.preparation: counts}, splitter.labels
    workload = Workload(counts, splitter, experiment.metric, threads=runner.jobs)
    whole = Fold(workload, np.arange(len(corpus)))
    assert whole.training is not None
    require_room(whole.training, [setup])
    settled = settle(whole, [setup])[setup]
    del whole
    if settled.decision is None:
        raise _error(settled)
    chosen = replace(setup.variant(settled.tuned), specs=setup.specs)

    def fit(rows: Array | None = None) -> Model:
        return fit_model({chosen: 1.0}, prepared, labels, rows, runner.jobs)

    model = replace(fit(), decision=settled.decision)
    members = [_in_words(setup, chosen)]
    if not splitter.splits:
        return Trained(model, members, 1, fit, None)
    [held] = cross_validate(
        [setup],
        corpus.texts,
        splitter,
        runner,
        prepared=prepared,
        keep_scores=True,
        metric=experiment.metric,
    ).values()
    if held.scores is None:
        raise _error(replace(held, reason=f"in a fold that calibrates the model, {held.reason}"))
    calibration = learn_calibration(held.scores, splitter.trials.truth)
    return Trained(replace(model, calibration=calibration), members, 1, fit, held)


def _train_blend(
    corpus: Corpus, splitter: Splitter, experiment: Experiment, registry: Registry, runner: Runner
) -> Trained:
    schemes = auto.plugin_schemes(registry, corpus.labels.multilabel)
    if experiment.distill:
        require_unlabelled(corpus)
    log.info("Scoring candidates on held-out texts, to blend the best.")
    found: auto.Search | MeaningSearch
    if experiment.encoders:
        encoder = only_encoder(experiment.encoders, registry)
        if experiment.distill:
            distilling = Distilling.of(corpus, encoder, experiment, schemes, runner)
            return distilling.train(splitter, every_split=bool(experiment.precision))
        vectors = encoder.prepare(corpus.texts, runner.jobs)
        examples = corpus.texts if experiment.store_examples else None
        words = auto.Search.run(corpus.texts, splitter, experiment, schemes, runner)
        found = MeaningSearch.of(words, encoder, vectors, runner, examples)
        relearn = found.relearn
        log.info(found.note())
    else:
        mention_encoders(corpus, registry, "--encoder")
        found = words = auto.Search.run(corpus.texts, splitter, experiment, schemes, runner)
        relearn = words.blend.relearn
    with thread_pool(1) as pool:
        validated = pool.submit(cross_validate_blend, relearn, words.splitter)
        if runner.jobs == 1:
            validated.result()
        model = found.model(runner.jobs)
        held = validated.result()
    if held and held.scores is not None and model.multilabel:  # They came less their thresholds.
        held = replace(held, scores=held.scores + model.decision.thresholds)
    refit = partial(words.model, runner.jobs)
    return Trained(model, found.members(), len(words.setups), refit, held)


def _error(held: HeldOut) -> Exception:
    if held.status == "skipped":
        return Unsuitable(held.reason)
    return InputError(f"Training failed: {held.reason}")


def _stated_settings(experiment: Experiment) -> dict[str, Any]:
    """As JSON holds them, under their names in `train`. An object is only named."""

    def plain(value: Any) -> Any:
        is_numpy = isinstance(value, np.generic | np.ndarray)
        return value.tolist() if is_numpy else getattr(value, "__name__", type(value).__name__)

    stated = dict(experiment.stated)
    if experiment.stop_words:  # The words themselves, and not the path of their file.
        stated["stop_words"] = experiment.stop_words
    named = {name: stated[one.name] for name, one in TRAIN_SETTINGS.items() if one.name in stated}
    return dict(json.loads(json.dumps(named, default=plain)))


def _in_words(setup: Setup, chosen: Setup) -> str:
    # An object's own label may hold its address, which would make equal models differ.
    *parts, classifier = (
        spec.text or type(spec.component).__name__ for spec in setup.specs.values()
    )
    if features := setup.axes["features"]:
        parts.append(f"{features:,} features")
    if (threshold := setup.axes["threshold"]) is not None:
        parts.append(f"threshold {threshold:g}")
    parts.append(classifier)
    if chosen.tuned:
        settings = (f"{key}={'all' if one is None else one}" for key, one in chosen.tuned.items())
        parts.append(f"tuned to {' '.join(settings)}")
    return ", ".join(parts)
