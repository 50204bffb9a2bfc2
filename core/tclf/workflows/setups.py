"""Every row of a comparison that tclf fits itself."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from tclf.base.component import Component
from tclf.base.registry import Registry
from tclf.corpus.corpus import Corpus
from tclf.features.preparation import Preparation
from tclf.features.specs import Spec, choose_many
from tclf.features.vectors import Vectors
from tclf.learning.setup import RAW_TEXTS, Setup
from tclf.learning.tuning import variants_of
from tclf.validation.methods import Method, on_texts, on_vectors
from tclf.workflows.experiment import Experiment
from tclf.workflows.grid import classifiers_of, term_setups


def build_setups(experiment: Experiment, registry: Registry, corpus: Corpus) -> list[Setup]:
    classifiers = classifiers_of(experiment, registry, experiment.classifiers)
    pipelines = [spec for spec in classifiers if _reads_texts(spec.component)]
    classifiers = [spec for spec in classifiers if spec not in pipelines]
    if experiment.pipelines:
        pipelines += classifiers_of(experiment, registry, experiment.pipelines)
    setups = term_setups(experiment, registry, corpus, classifiers)
    if experiment.encoders:
        setups += encoder_setups(experiment, registry, classifiers)
    setups += [_pipeline_setup(spec, experiment) for spec in pipelines]
    if experiment.auto:
        from tclf.workflows.auto import auto_setup  # It loads all that builds a model.

        setups.append(auto_setup(experiment, registry, corpus.labels.multilabel))
    if not experiment.train_sizes:
        return setups
    return [
        replace(setup, train_size=size, axes={**setup.axes, "train_size": size})
        for setup in setups
        for size in experiment.train_sizes
    ]


def encoder_setups(
    experiment: Experiment, registry: Registry, classifiers: list[Spec]
) -> list[Setup]:
    """Each classifier on each encoder's vectors."""
    import scipy.linalg  # noqa: F401 (The runner limits the threads only of what is loaded.)

    setups = []
    for encoder in choose_many("encoders", experiment.encoders, registry):
        vectors = Vectors.of(encoder)
        for classifier in classifiers:
            axes = {"scheme": encoder.label, "classifier": classifier.label}
            setup = _tunable(on_vectors, vectors, classifier, experiment)
            specs = {"encoder": encoder, "classifier": classifier}
            setups.append(replace(setup, axes=axes, specs=specs))
    return setups


def _tunable(
    method: Callable[[Any], Method], preparation: Preparation, spec: Spec, experiment: Experiment
) -> Setup:
    variants = variants_of(spec, "classifier" in experiment.tune, experiment.grid)
    choices = [
        Setup(method(classifier), preparation=preparation, tuned=settings)
        for settings, classifier in variants
    ]
    return replace(choices[0], variants=tuple(choices) if len(choices) > 1 else ())


def _pipeline_setup(spec: Spec, experiment: Experiment) -> Setup:
    steps = getattr(spec.component, "named_steps", None)
    is_unnamed = steps and spec.label.startswith("Pipeline(")
    return replace(
        _tunable(on_texts, RAW_TEXTS, spec, experiment),
        axes={"scheme": "+".join(steps) if steps and is_unnamed else spec.label},
        specs={"classifier": spec},
    )


def _reads_texts(classifier: Any) -> bool:
    """Whether it, or the first step of it, says that it takes strings and not a matrix."""
    if isinstance(classifier, Component) and hasattr(classifier, "learn"):
        return False
    while steps := getattr(classifier, "steps", None):
        classifier = steps[0][1]
    if not hasattr(classifier, "__sklearn_tags__"):
        return False
    accepted = classifier.__sklearn_tags__().input_tags
    return bool(accepted.string and not accepted.two_d_array)
