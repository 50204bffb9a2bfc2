"""Running a paper's experiment, and adding to each row what its tables need."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from tclf.base.registry import Registry
from tclf.workflows.compare import run_experiment
from tclf.workflows.datasets import Dataset
from tclf.workflows.experiment import Experiment
from tclf.workflows.paper import Paper
from tclf.workflows.results import Results, Row

CUTS = ("features", "threshold")


def run_paper(
    paper: Paper,
    experiment: Experiment,
    datasets: Sequence[Dataset],
    registry: Registry,
    **options: Any,
) -> Results:
    """`options` are those of `run_experiment`."""
    figures = paper.figures()
    if isinstance(positive := experiment.positive, Mapping):
        names = positive.keys() & {one.corpus.name for one in datasets if paper.used(one.corpus)}
        experiment = replace(experiment, positive={name: positive[name] for name in sorted(names)})

    def run(settings: Experiment) -> Results:
        return run_experiment(settings, datasets, registry, **options)

    results = replace(run(experiment), paper=paper)
    for result, dataset in zip(results.corpora, datasets, strict=True):
        for row in result.rows:
            if paper.used(dataset.corpus) and row.threshold is None:
                row.published = figures.get((row.corpus, row.classifier, row.features, row.scheme))
    if paper.has_test_picks(experiment):
        _add_test_picks(results, run)
    return results


def _add_test_picks(results: Results, run: Callable[[Experiment], Results]) -> None:
    """What each row would score had tuning seen the test data, as it does in many papers."""
    variants = {row: _as_untuned_rows(row) for row in results.rows}
    every = [variant for own in variants.values() for variant, _ in own]
    untuned = replace(
        results.experiment,
        tune=(),
        schemes={row.scheme: row.setup.specs["scheme"].text for row in variants if row.setup},
        classifiers={row.classifier: row.classifier for row in every},
        features=[row.features for row in every if row.threshold is None],
        thresholds=[row.threshold for row in every if row.threshold is not None],
    )
    log = logging.getLogger("tclf")
    level = log.level
    log.setLevel(logging.WARNING)  # The first run has given the notes on the data.
    try:
        finished = [row for row in run(untuned).rows if row.status == "ok"]
    finally:
        log.setLevel(level)
    scores = {(row.corpus, row.key): row.score(untuned.metric) for row in finished}
    for row, own in variants.items():
        picks: list[dict[str, Any]] = [
            {"score": scores[row.corpus, variant.key], "settings": settings}
            for variant, settings in own
            if (row.corpus, variant.key) in scores
        ]
        row.test_pick = max(picks, key=lambda pick: pick["score"], default=None)


def _as_untuned_rows(row: Row) -> list[tuple[Row, dict[str, Any]]]:
    """For each setting that tuning chose among, the row that it would be in an untuned grid."""
    assert row.setup is not None
    rows = []
    for variant in row.setup.variants or [row.setup]:
        settings, cut = dict(variant.tuned), variant.cut
        inline = "".join(f":{key}={value}" for key, value in settings.items() if key not in CUTS)
        axes = {
            **row.axes,
            "selector": None if cut.keeps_all else row.selector,
            "features": cut.features,
            "threshold": cut.threshold,
            "classifier": row.setup.specs["classifier"].text + inline,
        }
        rows.append((Row(row.corpus, axes), settings))
    return rows
