"""`tclf evaluate`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from tclf.base.choices import Metric
from tclf.base.errors import InputError
from tclf.cli import options
from tclf.cli.settings import with_reading


@with_reading
def evaluate(
    models: Annotated[
        list[Path],
        Argument(
            metavar="MODEL...", help="Model files. Each later one is compared with the first."
        ),
    ],
    data: Annotated[str, Argument(help="Labelled texts that the models were not trained on.")],
    *,
    metric: Annotated[Metric, Option(help="What decides which model is better.")] = "macro-f1",
    group_column: Annotated[
        str | None,
        Option(metavar="COLUMN", help="Texts with the same value are one piece of evidence."),
    ] = None,
    plugins: options.Plugins = None,
    reading: dict[str, Any],
    jobs: options.Jobs = None,
    format: options.Format = "table",
) -> None:
    """Score models on labelled texts, and say whether a new one is better."""
    from tclf.api.evaluate import evaluations
    from tclf.corpus.corpus import Corpus
    from tclf.corpus.reading import read
    from tclf.model.model import Model
    from tclf.model.storage import read_model
    from tclf.report.evaluation import render_evaluations

    trained = [(str(path), read_model(path, plugins)) for path in models]
    first, keep = trained[0][1].columns, [group_column] if group_column else []
    corpora: dict[tuple[str, ...], Corpus] = {}
    readings: list[tuple[str, Model, Corpus]] = []
    for name, model in trained:
        # Each model reads the text columns that it was trained on, and all share the labels.
        own = () if "text" in reading else tuple(model.columns.get("text", ()))
        if own not in corpora:
            if readings and (data == "-" or Path(data).is_fifo()):
                raise InputError("The models read different columns. Give a file, or --text.")
            like = first | {"text": list(own)}
            corpora[own] = read(data, **reading, keep=keep, like=like, plugins=plugins)
        readings.append((name, model, corpora[own]))
    print(render_evaluations(evaluations(readings, metric, group_column, jobs), format))
