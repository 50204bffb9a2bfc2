"""Running a paper's experiment, and adding to each row what its tables need."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from tclf.base.registry import Registry
from tclf.corpus.corpus import Corpus
from tclf.report.papers.tables import render_paper
from tclf.workflows.compare import run_experiment
from tclf.workflows.experiment import Experiment
from tclf.workflows.paper import Paper
from tclf.workflows.results import Comparison, Row

CUTS = ("features", "threshold")


@dataclass(eq=False, repr=False)
class Reproduction(Comparison):
    """A comparison whose tables are laid out as the paper's are."""

    paper: Paper = field(kw_only=True)

    def render(self, format: str = "table") -> str:
        if format in ("json", "csv"):
            return super().render(format)
        return render_paper(self.paper, self, format)


def run_paper(
    paper: Paper,
    experiment: Experiment,
    corpora: Sequence[Corpus],
    tests: Sequence[Corpus],
    registry: Registry,
    **options: Any,
) -> Reproduction:
    """`options` are those of `run_experiment`."""
    figures = paper.figures()
    if isinstance(positive := experiment.positive, Mapping):
        names = positive.keys() & {corpus.name for corpus in corpora if paper.used(corpus)}
        experiment = replace(experiment, positive={name: positive[name] for name in sorted(names)})

    def run(settings: Experiment) -> Comparison:
        return run_experiment(settings, corpora, tests, registry, **options)

    comparison = run(experiment)
    for result in comparison.corpora:
        for row in result.rows:
            figure = figures.get((row.corpus, row.classifier, row.features, row.scheme))
            applies = paper.used(result.corpus) and row.threshold is None
            row.extras["published"] = figure if applies else None
    if paper.layout == "selection" and experiment.tune:
        _add_test_picks(comparison, run)
    return Reproduction(**vars(comparison), paper=paper)


def _add_test_picks(comparison: Comparison, run: Callable[[Experiment], Comparison]) -> None:
    """What each row would score had tuning seen the test data, as it does in many papers."""
    trials = {row: _trials(row) for row in comparison.rows}
    every = [trial for own in trials.values() for trial in own]
    untuned = replace(
        comparison.experiment,
        tune=(),
        schemes={row.scheme: row.cell.scheme.spec for row in trials if row.cell},
        classifiers={trial.classifier: trial.classifier for trial, _ in every},
        features=[trial.features for trial, _ in every if trial.threshold is None],
        thresholds=[trial.threshold for trial, _ in every if trial.threshold is not None],
    )
    log = logging.getLogger("tclf")
    level = log.level
    log.setLevel(logging.WARNING)  # The first run has given the notes on the data.
    try:
        finished = [row for row in run(untuned).rows if row.status == "ok"]
    finally:
        log.setLevel(level)
    scores = {(row.corpus, row.setup): row.score(untuned.metric) for row in finished}
    for row, own in trials.items():
        picks: list[dict[str, Any]] = [
            {"score": scores[row.corpus, trial.setup], "settings": settings}
            for trial, settings in own
            if (row.corpus, trial.setup) in scores
        ]
        row.extras["test_pick"] = max(picks, key=lambda pick: pick["score"], default=None)


def _trials(row: Row) -> list[tuple[Row, dict[str, Any]]]:
    """For each setting that tuning chose among, the row that it would be in an untuned grid."""
    assert row.cell is not None
    trials = []
    for job, settings in row.cell.candidates.items():
        inline = "".join(f":{key}={value}" for key, value in settings.items() if key not in CUTS)
        features, threshold = job.recipe.features, job.recipe.threshold
        selector = None if features is None and threshold is None else row.selector
        names = row.corpus, row.tokenizer, row.scheme, selector
        trials.append(
            (Row(*names, features, threshold, row.cell.classifier.spec + inline), settings)
        )
    return trials
