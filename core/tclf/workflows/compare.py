"""Running an experiment: every setup on every split of every corpus."""

import logging
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Any

from tclf.base.errors import naming, unknown_name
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
from tclf.workflows.datasets import Dataset, by_name, check_label_maps
from tclf.workflows.experiment import COMPARE_DEFAULTS, Experiment
from tclf.workflows.hints import mention_encoders
from tclf.workflows.judging import assess
from tclf.workflows.outside import read_predictions
from tclf.workflows.results import CorpusResult, Results, Row
from tclf.workflows.setups import build_setups

log = logging.getLogger("tclf")
CORPORA_AT_ONCE = 4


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
    check_label_maps(datasets, experiment)
    named = by_name(datasets, experiment)
    for name, dataset in named.items():
        for note in dataset.notes:
            log.info("%s: %s", name, note)
    as_read = {name: replace(one, name=name) for name, one in zip(named, datasets, strict=True)}
    studies = {name: _study(experiment, name, as_read, registry) for name in experiment.studies}
    results = _compare(experiment, named, registry, jobs, scheduler, out)
    for result, dataset in zip(results.corpora, datasets, strict=True):
        result.provenance["settings"] = dict(dataset.settings)
    for name, (settings, chosen) in studies.items():
        results.studies[name] = _compare(settings, chosen, registry, jobs, scheduler, out)
        results.code |= results.studies[name].code
        results.versions |= results.studies[name].versions
    results.plugin_files, results.plugin_names = copies, plugin_names
    return results


def _study(
    experiment: Experiment, name: str, datasets: Mapping[str, Dataset], registry: Registry
) -> tuple[Experiment, dict[str, Dataset]]:
    """Checked now, so that a typing error does not wait for the main comparison to finish."""
    settings, corpora = experiment.study(name)
    if unknown := set(corpora) - datasets.keys():
        raise unknown_name(f"corpus, in the study {name!r},", min(unknown), datasets)
    chosen = []
    for dataset in (datasets[corpus] for corpus in corpora or datasets):
        own = {key: value for key, value in dataset.settings.items() if key != "predictions"}
        chosen.append(replace(dataset, settings=own))
    with naming(f"In the study {name!r}"):
        named = by_name(chosen, settings)
        for dataset in named.values():
            build_setups(dataset.experiment, registry, dataset.corpus)
    return settings, named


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
    datasets: Mapping[str, Dataset],
    registry: Registry,
    jobs: int | None,
    scheduler: Any,
    out: Path | None,
) -> Results:
    grids = {
        name: build_setups(dataset.experiment, registry, dataset.corpus)
        for name, dataset in datasets.items()
    }
    outside = {name: read_predictions(name, dataset) for name, dataset in datasets.items()}
    setups = [setup for grid in grids.values() for setup in grid]
    _check_baseline(experiment, setups, [label for own in outside.values() for label in own])
    if not experiment.encoders and (experiment.auto or experiment.schemes == "all"):
        smallest = min((dataset.corpus for dataset in datasets.values()), key=len)
        mention_encoders(smallest, registry, "--encoders")
    entries = _entries(setups)
    providers = {entry.provider for entry in entries}
    loose = {entry.provider: entry for entry in entries if entry.provider.name != DISTRIBUTION}
    code = {Path(one.name).name: code_hash(entry) for one, entry in loose.items()}
    fits = sum(len(grids[name]) * len(datasets[name].splitter.splits) for name in datasets)
    store = Store(out, registry) if out else None

    def compare_on(name: str) -> CorpusResult:
        dataset = datasets[name]
        held = cross_validate(
            grids[name],
            dataset.texts(),
            dataset.splitter,
            runner,
            metric=experiment.metric,
        )
        trials = dataset.splitter.trials
        rows = [_row(name, setup, held[setup], dataset) for setup in grids[name]]
        rows += [Row.of(name, {"scheme": key}, one, trials) for key, one in outside[name].items()]
        return CorpusResult.of(name, dataset, rows)

    # What a plugin prints must not end up among the results on standard output.
    with (
        redirect_stdout(sys.stderr),
        progress("Comparing", total=fits) as step,
        open_runner(jobs, scheduler, providers, store, step) as runner,
    ):
        if scheduler is None:
            corpora = list(map(compare_on, datasets))
        else:  # One corpus may have fewer tasks than the cluster has workers.
            with thread_pool(CORPORA_AT_ONCE) as pool:
                corpora = list(pool.map(compare_on, datasets))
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


def _row(corpus: str, setup: Setup, held: HeldOut, dataset: Dataset) -> Row:
    row = Row.of(corpus, setup.axes, held, dataset.splitter.trials)
    row.setup = setup
    if edges := at_edges(row.tuned, [variant.tuned for variant in setup.variants]):
        remark = f"tuning chose {' and '.join(edges)}, at the edge of its grid"
        row.reason = f"{row.reason}; {remark}" if row.reason else remark
    return row


def _spelled_out(experiment: Experiment, setups: list[Setup]) -> dict[str, Any]:
    """The settings with groups and globs spelled out, so that later plugins do not change them."""
    settings = {name: getattr(experiment, name) for name in COMPARE_DEFAULTS}
    for key in "tokenizers", "schemes", "selectors", "classifiers", "encoders":
        axis = key.removesuffix("s")
        # An encoder's name is on the axis of the schemes.
        shown = [setup for setup in setups if setup.axes.get(axis) or axis == "encoder"]
        specs = [setup.specs[axis] for setup in shown if axis in setup.specs]
        texts = {spec.label: spec.text or repr(spec.component) for spec in specs}
        if settings[key] and texts:
            settings[key] = list(texts) if list(texts) == list(texts.values()) else texts
    return settings
