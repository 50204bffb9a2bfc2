"""`tclf train`."""

import logging
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from tclf.cli import options
from tclf.cli.settings import tuning, with_reading, with_settings


@with_settings("train")
@with_reading
def train(
    data: options.Data,
    *,
    output: Annotated[
        Path, Option("--output", "-o", metavar="MODEL", help="The model file to write.")
    ],
    settings: dict[str, Any],
    stop_list: Annotated[
        str | None, Option(metavar="'A THE'", help="Stop words, in place of a file.")
    ] = None,
    tune: options.Tune = False,
    tune_also: options.TuneAlso = None,
    tune_only: Annotated[
        str | None, Option(metavar="WHAT,...", help="As --tune-also, but leave the classifier.")
    ] = None,
    test: Annotated[
        str | None, Option(metavar="DATA", help="Estimate on this, which is never trained on.")
    ] = None,
    plugins: options.Plugins = None,
    reading: dict[str, Any],
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    checkpoint: Annotated[
        Path | None, Option(metavar="DIR", help="Keep finished fits there; a stopped run resumes.")
    ] = None,
) -> None:
    """Train a model on all of the data, say how well it should do, and save it."""
    from tclf.base.registry import with_files
    from tclf.model.saving import require_replaceable, write_model
    from tclf.report.training import summary
    from tclf.workflows import train as training
    from tclf.workflows.datasets import Dataset
    from tclf.workflows.experiment import Experiment
    from tclf.workflows.setting_values import read_stop_words
    from tclf.workflows.train_settings import check_settings

    if stop_list:
        settings["stop_words"] = [*read_stop_words(settings.get("stop_words")), *stop_list.split()]
    experiment = Experiment.for_training(settings | tuning(tune, tune_also, tune_only))
    check_settings(experiment)
    require_replaceable(output)
    registry = with_files(plugins)
    entry = {"data": data if len(data) > 1 else data[0], "test": test}
    dataset = Dataset.read(entry, experiment, reading | {"plugins": plugins or ()})
    model = training.train(
        dataset.corpus,
        experiment,
        registry,
        test=dataset.test,
        jobs=jobs,
        scheduler=scheduler,
        checkpoint=checkpoint,
    )
    write_model(model, output)
    print(summary(model))
    logging.getLogger("tclf").info(f"Saved {output} ({output.stat().st_size / 1e6:,.3f} MB).")
