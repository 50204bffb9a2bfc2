"""Training a blend: of words, of words and an encoder, or of words that an encoder teaches."""

import logging
from dataclasses import replace
from functools import partial

from tclf.base.registry import Registry
from tclf.corpus.corpus import Corpus
from tclf.features.workers import thread_pool
from tclf.validation.runner import Runner
from tclf.validation.splitter import Splitter
from tclf.workflows import auto
from tclf.workflows.blending import cross_validate_blend
from tclf.workflows.distilling import Distilling, require_unlabelled
from tclf.workflows.experiment import Experiment
from tclf.workflows.fitting import Trained
from tclf.workflows.hints import mention_encoders
from tclf.workflows.meaning import MeaningSearch, only_encoder

log = logging.getLogger("tclf")


def train_blend(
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
