"""Training the one setup that the user named."""

from dataclasses import replace

import numpy as np

from tclf.base.arrays import Array
from tclf.base.errors import InputError, Unsuitable
from tclf.base.registry import Registry
from tclf.corpus.corpus import Corpus
from tclf.learning.setup import Setup
from tclf.model.calibrating import learn_calibration
from tclf.model.model import Model
from tclf.validation.budget import check_counting
from tclf.validation.cross_validation import cross_validate, settle
from tclf.validation.held_out import HeldOut
from tclf.validation.runner import Runner
from tclf.validation.splitter import Splitter
from tclf.validation.tasks import Fold, Workload
from tclf.workflows.experiment import Experiment
from tclf.workflows.fitting import Trained, fit_model, require_model_memory
from tclf.workflows.grid import classifiers_of, term_setups


def train_setup(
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
    require_model_memory(whole.training, [setup])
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


def _error(held: HeldOut) -> Exception:
    if held.status == "skipped":
        return Unsuitable(held.reason)
    return InputError(f"Training failed: {held.reason}")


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
