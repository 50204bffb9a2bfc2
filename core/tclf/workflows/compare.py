"""Running an experiment: every setup on every split of every corpus."""

import logging
import sys
from collections.abc import Iterable, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from tclf.base.errors import InputError, unknown_name
from tclf.base.progress import progress
from tclf.base.registry import Entry, Registry
from tclf.features.workers import thread_pool
from tclf.learning.setup import Setup
from tclf.learning.tuning import at_edges
from tclf.validation.cluster import open_runner
from tclf.validation.cross_validation import cross_validate
from tclf.validation.fingerprints import Fingerprints, library_versions
from tclf.validation.held_out import HeldOut
from tclf.validation.store import Store
from tclf.workflows.datasets import Dataset, check_label_maps
from tclf.workflows.design import Design
from tclf.workflows.experiment import COMPARE_SETTINGS, Experiment
from tclf.workflows.judging import assess
from tclf.workflows.outside import read_predictions
from tclf.workflows.results import CorpusResult, Results, Row
from tclf.workflows.setups import build_setups

log = logging.getLogger("tclf")
CORPORA_AT_ONCE = 4


def designs_of(datasets: Sequence[Dataset], experiment: Experiment) -> dict[str, Design]:
    """By the names that results give them."""
    check_label_maps(datasets, experiment)
    are_all_tested = all(dataset.test is not None for dataset in datasets)
    if are_all_tested and not experiment.train_sizes and experiment.repeats > 1:
        raise InputError(
            "These splits are fixed, so repeats would only copy them. Leave out --repeats."
        )
    designs: dict[str, Design] = {}
    for number, dataset in enumerate(datasets, 1):
        own, name = dataset.experiment(experiment), dataset.title()
        dataset = dataset.relabelled(own.label_map)
        name = f"{name}-{number}" if name in designs else name
        designs[name] = Design.of(dataset.corpus, dataset.test, own)
    return designs


def run_experiment(
    experiment: Experiment,
    datasets: Sequence[Dataset],
    registry: Registry,
    *,
    jobs: int | None = None,
    scheduler: Any = None,
    out: Path | None = None,
) -> Results:
    """Finished fits are stored in `out`, and taken from there."""
    designs = designs_of(datasets, experiment)
    grids = {
        name: build_setups(design.experiment, registry, design.corpus)
        for name, design in designs.items()
    }
    outside = {name: read_predictions(name, design) for name, design in designs.items()}
    setups = [setup for grid in grids.values() for setup in grid]
    _check_baseline(experiment, setups, [label for own in outside.values() for label in own])
    for name, design in designs.items():
        for note in design.notes():
            log.info("%s: %s", name, note)
    entries = _entries(setups)
    providers = {entry.provider for entry in entries}
    fingerprints = Fingerprints() if out else None
    fits = sum(len(grids[name]) * len(designs[name].splitter.splits) for name in designs)

    def compare_on(name: str) -> CorpusResult:
        design, store = designs[name], None
        if out and fingerprints:
            data = design.corpus.fingerprint, design.tested.fingerprint
            store = Store(out, fingerprints, *data, _tuned_by(experiment))
        held = cross_validate(
            grids[name],
            design.texts(),
            design.splitter,
            runner,
            store=store,
            advance=step.advance,
            metric=experiment.metric,
        )
        trials = design.splitter.trials
        rows = [_row(name, setup, held[setup], design) for setup in grids[name]]
        rows += [Row.of(name, {"scheme": key}, one, trials) for key, one in outside[name].items()]
        return CorpusResult.of(name, design, rows)

    # What a plugin prints must not end up among the results on standard output.
    with (
        redirect_stdout(sys.stderr),
        open_runner(jobs, scheduler, providers) as runner,
        progress("Comparing", total=fits) as step,
    ):
        if scheduler is None:
            corpora = list(map(compare_on, designs))
        else:  # One corpus may have fewer tasks than the cluster has workers.
            with thread_pool(CORPORA_AT_ONCE) as pool:
                corpora = list(pool.map(compare_on, designs))
    for result, dataset in zip(corpora, datasets, strict=True):
        result.provenance["settings"] = dict(dataset.settings)
    results = Results(
        experiment,
        corpora,
        rerun=_spelled_out(experiment, setups),
        versions=library_versions() | {one.name: one.version for one in providers},
    )
    assess(results)
    return results


def _check_baseline(experiment: Experiment, setups: list[Setup], others: list[str]) -> None:
    labels = {*(setup.axes["scheme"] for setup in setups), *others}
    names = labels | {label.partition(":")[0] for label in labels}
    if experiment.baseline and experiment.baseline not in names:
        raise unknown_name("baseline", experiment.baseline, labels)


def _entries(setups: Iterable[Setup]) -> list[Entry]:
    specs = {spec for setup in setups for spec in setup.specs.values()}
    return [entry for spec in specs for entry in spec.entries]


def _tuned_by(experiment: Experiment) -> str | None:
    """The metric, if any fit depends on it."""
    return experiment.metric if experiment.tune or experiment.grid or experiment.auto else None


def _row(corpus: str, setup: Setup, held: HeldOut, design: Design) -> Row:
    row = Row.of(corpus, setup.axes, held, design.splitter.trials)
    row.setup = setup
    if edges := at_edges(row.tuned, [variant.tuned for variant in setup.variants]):
        remark = f"tuning chose {' and '.join(edges)}, at the edge of its grid"
        row.reason = f"{row.reason}; {remark}" if row.reason else remark
    return row


def _spelled_out(experiment: Experiment, setups: list[Setup]) -> dict[str, Any]:
    """The settings with groups and globs spelled out, so that later plugins do not change them."""
    settings = {name: getattr(experiment, name) for name in COMPARE_SETTINGS}
    for key in "tokenizers", "schemes", "selectors", "classifiers":
        axis = key.removesuffix("s")
        specs = [
            setup.specs[axis] for setup in setups if setup.axes.get(axis) and axis in setup.specs
        ]
        texts = {spec.label: spec.text or repr(spec.component) for spec in specs}
        if settings[key] and texts:
            settings[key] = list(texts) if list(texts) == list(texts.values()) else texts
    return settings
