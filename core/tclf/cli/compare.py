"""`tclf compare`."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from tclf.base.errors import InputError
from tclf.cli import options
from tclf.cli.settings import tuning, with_reading, with_settings

if TYPE_CHECKING:
    from tclf.workflows.results import Results


@with_settings("compare")
@with_reading
def compare(
    data: Annotated[
        list[str] | None,
        Argument(metavar="[DATA]...", help="Files, folders or named corpora.  [default: a sample]"),
    ] = None,
    *,
    settings: dict[str, Any],
    tune: options.Tune = False,
    tune_also: options.TuneAlso = None,
    test: Annotated[
        list[str] | None,
        Option(metavar="DATA", help="Test on this, in place of folds. Once for each DATA."),
    ] = None,
    export_folds: Annotated[
        Path | None, Option(metavar="FILE", help="Write the splits, for methods run elsewhere.")
    ] = None,
    config: Annotated[
        Path | None, Option(metavar="FILE.toml", help="An experiment, or a results.json.")
    ] = None,
    plugins: options.Plugins = None,
    reading: dict[str, Any],
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    out: options.Out = None,
    output_format: options.Format = "table",
) -> None:
    """Rank weighting schemes on the same folds, and say which differences are real."""
    from tclf.api.compare import holding
    from tclf.base.registry import with_files
    from tclf.report.train_command import train_commands
    from tclf.workflows.compare import run_experiment
    from tclf.workflows.config import load_experiment
    from tclf.workflows.datasets import Dataset
    from tclf.workflows.experiment import Experiment
    from tclf.workflows.repeating import differences, require_plugin_files

    stated = load_experiment(config) if config else Experiment()
    experiment = stated.updated(settings | tuning(tune, tune_also))
    entries = [{"data": source} for source in data or ()] or stated.corpora or [{"data": "sample"}]
    if test:
        if len(test) != len(entries):
            raise InputError("Give --test once for each DATA.")
        experiment = experiment.updated({"fold_column": settings.get("fold_column")})
        entries = [entry | {"test": path} for entry, path in zip(entries, test, strict=True)]
    plugins = [*stated.plugins, *(plugins or ())]
    if config and stated.earlier and config.suffix.lower() == ".json":
        require_plugin_files(stated.earlier, plugins, config)
    registry = with_files(plugins)
    datasets = [
        Dataset.read(entry, experiment, reading | {"plugins": plugins}) for entry in entries
    ]
    if export_folds:
        from tclf.report.folds import write_folds

        write_folds(datasets, experiment, export_folds)
        logging.getLogger("tclf").info("Wrote the splits to %s.", export_folds)
    with holding(out):
        results = run_experiment(
            experiment, datasets, registry, jobs=jobs, scheduler=scheduler, out=out
        )
        if stated.earlier and (changed := list(differences(stated.earlier, results))):
            note = f"This is not the earlier run again. Changed since: {'; '.join(changed)}."
            logging.getLogger("tclf").warning(note)
            results.corpora[0].notes.append(note)
        advice = train_commands(results, plugins, settings.get("stop_words"))
        show_comparison(results, output_format, out, advice)


def show_comparison(
    results: "Results", output_format: str, out: Path | None, advice: Sequence[str] = ()
) -> None:
    from tclf.api.comparison import Comparison

    comparison, log = Comparison.of(results), logging.getLogger("tclf")
    print(comparison.render(output_format), flush=True)
    for line in advice:
        log.info("%s", line)
    if out:
        comparison.save(out)
        log.info("Wrote %s, with its tables and figures.", out / "report.html")
    if any(row.status == "failed" for row in comparison.rows):
        raise Exit(1)
