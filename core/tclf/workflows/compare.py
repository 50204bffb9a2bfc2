"""Running an experiment: every cell on every split of every corpus."""

import logging
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext, redirect_stdout
from dataclasses import dataclass, fields, replace
from itertools import groupby, zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from tclf.base.errors import InputError
from tclf.base.labels import Labels
from tclf.base.registry import Provider, Registry
from tclf.corpus.corpus import Corpus
from tclf.features.workers import thread_pool
from tclf.report.folder import claim
from tclf.validation import budget
from tclf.validation.design import Design
from tclf.validation.fingerprints import Fingerprints, digest, library_versions
from tclf.validation.fold import Counted
from tclf.validation.metrics import METRICS, score
from tclf.validation.runner import LocalRunner
from tclf.validation.significance import assess
from tclf.validation.store import Store
from tclf.validation.tasks import Part, Task, Workload, plan_tasks
from tclf.workflows.experiment import Experiment
from tclf.workflows.grid import Cell, build_cells
from tclf.workflows.results import Comparison, CorpusResult, Row

log = logging.getLogger("tclf")
CORPORA_AT_ONCE = 4
Parts = dict[tuple[Cell, int], Part]


def run_experiment(
    experiment: Experiment,
    corpora: Sequence[Corpus],
    tests: Sequence[Corpus],
    registry: Registry,
    *,
    jobs: int | None = None,
    scheduler: Any = None,
    out: Path | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Comparison:
    """`tests` is test data for each corpus, or empty. Finished cells are stored in `out`."""
    if tests and len(tests) != len(corpora):
        raise InputError(f"Give test data for each of the {len(corpora)} corpora, or for none.")
    pairs = zip_longest(_named_apart(corpora), tests)
    designs = [Design.of(corpus, test, experiment) for corpus, test in pairs]
    grids = [(design, build_cells(experiment, registry, design.corpus)) for design in designs]
    for design in designs:
        for note in design.notes:
            log.info("%s: %s", design.corpus.name, note)
    providers = {
        entry.provider for cell in grids[0][1] for c in cell.choices for entry in c.entries
    }
    if out:
        claim(out)
    # What a plugin prints must not end up among the results on standard output.
    with redirect_stdout(sys.stderr), _runner(jobs, scheduler, providers) as runner:
        total = sum(len(grid) * len(design.splits) for design, grid in grids)
        run = _Run(experiment, registry, runner, Store(out) if out else None, progress, total)
        if scheduler is None:
            results = [run.corpus(*pair) for pair in grids]
        else:  # One corpus may have fewer tasks than the cluster has workers.
            with thread_pool(CORPORA_AT_ONCE) as pool:
                results = list(pool.map(lambda pair: run.corpus(*pair), grids))
    comparison = Comparison(experiment, results)
    comparison.rerun = _settings(experiment, grids[0][1])
    comparison.versions = library_versions() | {one.name: one.version for one in providers}
    assess(comparison)
    return comparison


def _named_apart(corpora: Sequence[Corpus]) -> list[Corpus]:
    named: dict[str, Corpus] = {}
    for number, corpus in enumerate(corpora, 1):
        corpus = replace(corpus, name=f"{corpus.name}-{number}") if corpus.name in named else corpus
        named[corpus.name] = corpus
    return list(named.values())


def _runner(
    jobs: int | None, scheduler: Any, providers: set[Provider]
) -> AbstractContextManager[Any]:
    if scheduler is None:
        return nullcontext(LocalRunner(jobs))
    from tclf.validation.cluster import connect

    return connect(scheduler, providers)


def _settings(experiment: Experiment, cells: list[Cell]) -> dict[str, Any]:
    """The experiment with groups and globs spelled out, so that later plugins do not change it."""
    settings = {setting.name: getattr(experiment, setting.name) for setting in fields(experiment)}
    for part in "tokenizer", "scheme", "selector", "classifier":
        if settings[f"{part}s"]:
            choices = filter(None, (getattr(cell, part) for cell in cells))
            specs = {choice.label: choice.spec or repr(choice.component) for choice in choices}
            settings[f"{part}s"] = list(specs) if list(specs) == list(specs.values()) else specs
    return settings


@dataclass
class _Run:
    experiment: Experiment
    registry: Registry
    runner: Any
    store: Store | None
    progress: Callable[[int, int], None]
    total: int
    done: int = 0

    def corpus(self, design: Design, cells: list[Cell]) -> CorpusResult:
        rows = []
        truths = [design.labels.take(split.test) for split in design.splits]
        for _, group in groupby(cells, lambda cell: cell.tokenizer):
            same = list(group)
            parts = self._parts(design, same)
            for cell in same:
                own = [parts.pop((cell, split)) for split in range(len(truths))]
                rows.append(_row(design.corpus.name, cell, own, truths))
        tested = design.corpus if design.test is None else design.test
        return CorpusResult(
            design.corpus, tested, design.trials(), rows, design.majority(), design.notes
        )

    def _parts(self, design: Design, cells: list[Cell]) -> Parts:
        """The cells share a tokenizer."""
        keys = self._keys(design, cells)
        stored = self.store.load(keys.values()) if self.store else {}
        parts = {place: stored[key] for place, key in keys.items() if key in stored}
        if parts:
            wanted = len(cells) * len(design.splits)
            log.info("%s: reusing %d of %d stored fits.", design.corpus.name, len(parts), wanted)
        self._advance(len(parts))
        if tasks := plan_tasks(cells, len(design.splits), parts):
            for task, finished in self._finish(design, cells[0].tokenizer.component, tasks):
                new = {
                    (cell, task.split): part
                    for cell, part in zip(task.cells, finished, strict=True)
                }
                if self.store:
                    self.store.save({keys[place]: new[place] for place in new if place in keys})
                parts |= new
                self._advance(len(new))
        return parts

    def _finish(
        self, design: Design, tokenizer: Any, tasks: list[Task]
    ) -> Iterable[tuple[Task, list[Part]]]:
        texts, settings = design.texts(), self.experiment
        local = isinstance(self.runner, LocalRunner)
        budget.check_counting(texts, tokenizer)
        try:
            counts = self.runner.count(texts, tokenizer)
        except InputError as error:  # The other tokenizers may still work.
            return [(task, [Part.of_error(error)] * len(task.cells)) for task in tasks]
        # Cores that no task of their own would keep busy help with the classes of another.
        threads = max(self.runner.jobs // len(tasks), 1) if local else 1
        shared = settings.min_df, settings.seed, settings.metric, threads
        workload = Workload(Counted(counts, design.labels, design.units, *shared), design.splits)
        if local:
            budget.check_grid(workload, min(self.runner.jobs, len(tasks)))
        return self.runner.run(workload, tasks)

    def _keys(self, design: Design, cells: list[Cell]) -> dict[tuple[Cell, int], str]:
        if self.store is None:
            return {}
        settings, fingerprints = self.experiment, Fingerprints(self.registry)
        data = (
            design.corpus.fingerprint,
            design.test and design.test.fingerprint,
            design.units.tobytes(),
        )
        shared = digest(data, settings.min_df, settings.seed, settings.tune and settings.metric)
        splits = [digest(shared, split.test.tobytes()) for split in design.splits]
        return {
            (cell, number): digest(own, split)
            for cell in cells
            if (own := fingerprints.of(cell))
            for number, split in enumerate(splits)
        }

    def _advance(self, count: int) -> None:
        self.done += count
        self.progress(self.done, self.total)


def _row(corpus: str, cell: Cell, parts: list[Part], truths: list[Labels]) -> Row:
    selector = cell.selector.label if cell.selector else None
    names = cell.tokenizer.label, cell.scheme.label, selector
    row = Row(corpus, *names, cell.features, cell.threshold, cell.classifier.label, cell=cell)
    if faults := [part for part in parts if part.status != "ok"]:
        worst = min(faults, key=lambda part: part.status != "failed")
        row.status, row.reason = worst.status, worst.reason
        return row
    predictions = [Labels(truths[0].names, part.predicted) for part in parts]
    scores = [score(*pair) for pair in zip(truths, predictions, strict=True)]
    row.fold_scores = {name: [one[name] for one in scores] for name in METRICS}
    row.predictions = Labels.joined(predictions)
    row.margins = np.concatenate([part.margins for part in parts])
    row.terms = float(np.mean([part.terms for part in parts]))
    row.fit_seconds = float(np.mean([part.seconds for part in parts]))
    row.tuned = [part.tuned for part in parts if part.tuned]
    row.reason = "; ".join(dict.fromkeys(part.reason for part in parts if part.reason)) or None
    return row
