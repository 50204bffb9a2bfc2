"""Running an experiment: every setup on every split of every corpus."""

import logging
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Any

from tclf.base.errors import InputError, naming, unknown_name
from tclf.base.plugin_files import helper_files
from tclf.base.progress import progress
from tclf.base.registry import DISTRIBUTION, Entry, Registry
from tclf.features.workers import thread_pool
from tclf.learning.setup import Setup
from tclf.learning.tuning import at_edges
from tclf.validation.cluster import open_runner
from tclf.validation.cross_validation import cross_validate
from tclf.validation.fingerprints import code_hash, library_versions
from tclf.validation.held_out import HeldOut
from tclf.validation.store import Store
from tclf.workflows.datasets import Dataset, check_label_maps
from tclf.workflows.design import Design
from tclf.workflows.experiment import COMPARE_SETTINGS, Experiment
from tclf.workflows.judging import assess
from tclf.workflows.meaning import mention_encoders
from tclf.workflows.outside import read_predictions
from tclf.workflows.results import CorpusResult, Results, Row
from tclf.workflows.setups import build_setups

log = logging.getLogger("tclf")
CORPORA_AT_ONCE = 4


def designs_of(
    datasets: Sequence[Dataset], experiment: Experiment, check_labels: bool = True
) -> dict[str, Design]:
    """By the names that results give them."""
    if check_labels:
        check_label_maps(datasets, experiment)
    are_all_tested = all(dataset.test is not None for dataset in datasets)
    if are_all_tested and experiment.fold_column:
        raise InputError("Choose one way to split, not both test data and a fold column.")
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
    """With its studies. Finished fits are stored in `out`, and taken from there."""
    copies, plugin_names = _plugin_copies(registry)
    designs = designs_of(datasets, experiment)
    for name, design in designs.items():
        for note in design.notes:
            log.info("%s: %s", name, note)
    named = {name: replace(one, name=name) for name, one in zip(designs, datasets, strict=True)}
    studies = {name: _study(experiment, name, named, registry) for name in experiment.studies}
    results = _compare(experiment, designs, registry, jobs, scheduler, out)
    for result, dataset in zip(results.corpora, datasets, strict=True):
        result.provenance["settings"] = dict(dataset.settings)
    for name, (settings, own_designs) in studies.items():
        results.studies[name] = _compare(settings, own_designs, registry, jobs, scheduler, out)
        results.code |= results.studies[name].code
        results.versions |= results.studies[name].versions
    results.plugin_files, results.plugin_names = copies, plugin_names
    return results


def _study(
    experiment: Experiment, name: str, datasets: Mapping[str, Dataset], registry: Registry
) -> tuple[Experiment, dict[str, Design]]:
    """Checked now, so that a typing error does not wait for the main comparison to finish."""
    settings, corpora = experiment.study(name)
    if unknown := set(corpora) - datasets.keys():
        raise unknown_name(f"corpus, in the study {name!r},", min(unknown), datasets)
    chosen = []
    for dataset in (datasets[corpus] for corpus in corpora or datasets):
        own = {key: value for key, value in dataset.settings.items() if key != "predictions"}
        chosen.append(replace(dataset, settings=own))
    designs = designs_of(chosen, settings, check_labels=False)
    with naming(f"In the study {name!r}"):
        for design in designs.values():
            build_setups(design.experiment, registry, design.corpus)
    return settings, designs


def _plugin_copies(registry: Registry) -> tuple[dict[str, bytes], list[str]]:
    """Loose plugin files and their helpers, by names that keep each beside its own."""
    files = [Path(one.name).resolve() for one in registry.plugins if not one.version]
    folders = list(dict.fromkeys(file.parent for file in files))
    copies, plugins = {}, []
    for file in files:
        prefix = f"{folders.index(file.parent) + 1}/" if len(folders) > 1 else ""
        plugins.append(prefix + file.name)
        for path in [file, *helper_files(file, [file.parent])]:
            copies[prefix + path.relative_to(file.parent).as_posix()] = path.read_bytes()
    return copies, plugins


def _compare(
    experiment: Experiment,
    designs: Mapping[str, Design],
    registry: Registry,
    jobs: int | None,
    scheduler: Any,
    out: Path | None,
) -> Results:
    grids = {
        name: build_setups(design.experiment, registry, design.corpus)
        for name, design in designs.items()
    }
    outside = {name: read_predictions(name, design) for name, design in designs.items()}
    setups = [setup for grid in grids.values() for setup in grid]
    _check_baseline(experiment, setups, [label for own in outside.values() for label in own])
    if not experiment.encoders and (experiment.auto or experiment.schemes == "all"):
        smallest = min((design.corpus for design in designs.values()), key=len)
        mention_encoders(smallest, registry, "--encoders")
    entries = _entries(setups)
    providers = {entry.provider for entry in entries}
    loose = {entry.provider: entry for entry in entries if entry.provider.name != DISTRIBUTION}
    code = {Path(one.name).name: code_hash(entry) for one, entry in loose.items()}
    fits = sum(len(grids[name]) * len(designs[name].splitter.splits) for name in designs)
    stores = {
        name: Store(out, grids[name], design.texts(), design.splitter, _tuned_by(experiment))
        for name, design in designs.items()
        if out
    }

    def compare_on(name: str) -> CorpusResult:
        design = designs[name]
        held = cross_validate(
            grids[name],
            design.texts(),
            design.splitter,
            runner,
            store=stores.get(name),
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
    results = Results(
        experiment,
        corpora,
        rerun=_spelled_out(experiment, setups),
        versions=library_versions() | {one.name: one.version for one in providers},
        code=code,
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
    for key in "tokenizers", "schemes", "selectors", "classifiers", "encoders":
        axis = key.removesuffix("s")
        # An encoder's name is on the axis of the schemes.
        shown = [setup for setup in setups if setup.axes.get(axis) or axis == "encoder"]
        specs = [setup.specs[axis] for setup in shown if axis in setup.specs]
        texts = {spec.label: spec.text or repr(spec.component) for spec in specs}
        if settings[key] and texts:
            settings[key] = list(texts) if list(texts) == list(texts.values()) else texts
    return settings
