"""`tclf compare`."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from tclf.base.errors import InputError
from tclf.cli import options
from tclf.cli.console import progress_bar


def _names(help: str, *flags: str) -> Any:
    return Option(*flags, metavar="NAME,...", help=help)


def compare(
    data: Annotated[
        list[str] | None,
        Argument(metavar="[DATA]...", help="Files, folders or named corpora.  [default: a sample]"),
    ] = None,
    schemes: Annotated[
        str | None,
        _names("Such as tfidf,tf-igm:lam=5; or tf-*, supervised, unsupervised.  [default: all]"),
    ] = None,
    classifiers: Annotated[str | None, _names("[default: linear-svm]")] = None,
    tokenizers: Annotated[str | None, _names("[default: word]", "--tokenizer")] = None,
    ngrams: options.Ngrams = None,
    min_df: options.MinDf = None,
    stop_words: options.StopWords = None,
    selectors: Annotated[
        str | None, _names("[default: chi2 for --features, weight-threshold for --thresholds]")
    ] = None,
    features: Annotated[
        str | None, Option(metavar="500,all", help="Numbers of terms to keep.  [default: all]")
    ] = None,
    thresholds: Annotated[
        str | None, Option(metavar="0,0.05", help="Keep the terms that score at least this.")
    ] = None,
    norm: options.Norm = None,
    pooling: options.Pooling = None,
    positive: options.Positive = None,
    class_weight: options.ClassWeight = None,
    folds: Annotated[int | None, Option(metavar="N", help="[default: 5]")] = None,
    repeats: Annotated[int | None, Option(metavar="N", help="Reshuffles.  [default: 1]")] = None,
    holdout: Annotated[
        float | None, Option(metavar="SHARE", help="Test on this share, in place of folds.")
    ] = None,
    test: Annotated[
        list[str] | None,
        Option(metavar="DATA", help="Test on this, in place of folds. Once for each DATA."),
    ] = None,
    fold_column: Annotated[
        str | None, Option(metavar="COLUMN", help="Take the folds from this column.")
    ] = None,
    group_column: options.GroupColumn = None,
    metric: options.Metric = None,
    baseline: Annotated[
        str | None, Option(metavar="NAME", help="The scheme to beat.  [default: tfidf]")
    ] = None,
    tune: options.Tune = False,
    tune_also: options.TuneAlso = None,
    seed: options.Seed = None,
    config: Annotated[
        Path | None, Option(metavar="FILE.toml", help="An experiment, or a results.json.")
    ] = None,
    plugins: options.Plugins = None,
    text: options.Text = None,
    label: options.Label = None,
    label_separator: options.LabelSeparator = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    delimiter: options.Delimiter = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    out: options.Out = None,
    output_format: options.Format = "table",
) -> None:
    """Rank weighting schemes on the same folds, and say which differences are real."""
    arguments = options.given(**locals() | {"tune": options.tuning(tune, tune_also)})

    from tclf.base.registry import with_files
    from tclf.report.train_command import train_command
    from tclf.workflows.compare import run_experiment
    from tclf.workflows.config import READ_OPTIONS, Config, Source, read_sources
    from tclf.workflows.experiment import SETTINGS, Experiment

    stated = Config.load(config) if config else Config()
    chosen = {name: value for name, value in arguments.items() if name in SETTINGS}
    if test or folds or holdout or fold_column:  # One way to split replaces the file's way.
        chosen = {"holdout": None, "fold_column": None} | chosen
    experiment = Experiment.of({**stated.settings, **chosen})
    sources = tuple(map(Source, data)) if data else stated.sources
    if test and len(test) != len(sources):
        raise InputError("Give --test once for each DATA.")
    if test:
        sources = tuple(
            replace(source, test=path) for source, path in zip(sources, test, strict=True)
        )
    registry = with_files(plugins)
    corpora, tests = read_sources(
        sources, experiment, {name: arguments.get(name) for name in READ_OPTIONS}
    )
    with progress_bar("Comparing") as progress:
        comparison = run_experiment(
            experiment,
            corpora,
            tests,
            registry,
            jobs=jobs,
            scheduler=scheduler,
            out=out,
            progress=progress,
        )
    advice = [
        f"To train the leader on {result.corpus.name}:\n  {command}"
        for result in comparison.corpora
        for leader in result.ranked(experiment.metric)[:1]
        if (command := train_command(result, leader, experiment, plugins, stop_words))
    ]
    show_comparison(comparison, output_format, out, advice)


def show_comparison(
    comparison: Any, output_format: str, out: Path | None, advice: Sequence[str] = ()
) -> None:
    print(comparison.render(output_format), flush=True)
    log = logging.getLogger("tclf")
    for line in advice:
        log.info("%s", line)
    if out:
        comparison.save(out)
        log.info("Wrote %s, with its tables and figures.", out / "report.html")
    if any(row.status == "failed" for row in comparison.rows):
        raise Exit(1)
