"""`tclf predict`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from tclf.base.errors import InputError
from tclf.cli import options

ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A file that `tclf train` wrote.")]


def predict(
    model: ModelFile,
    data: Annotated[
        str | None, Argument(metavar="[DATA]", help="A file or a folder.  [default: stdin]")
    ] = None,
    keep: Annotated[
        list[str] | None,
        Option("--keep", "--id", metavar="COLUMN,...", help="Columns to copy to the output."),
    ] = None,
    top_k: Annotated[
        int | None, Option(min=1, metavar="K", help="Also list the K likeliest classes.")
    ] = None,
    min_probability: Annotated[
        float | None, Option(min=0, max=1, metavar="P", help="Give no label that is less likely.")
    ] = None,
    plugins: options.Plugins = None,
    text: options.Text = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    delimiter: options.Delimiter = None,
    jobs: options.Jobs = None,
    format: Annotated[
        Literal["table", "json", "csv", "markdown", "latex"] | None,
        Option("--format", help="[default: table on a terminal, and otherwise csv]"),
    ] = None,
) -> None:
    """Label texts: one row out for each row in, in order."""
    from tclf.corpus.reading import stream_texts
    from tclf.model.storage import read_model
    from tclf.report.answers import Answers

    if data is None and sys.stdin.isatty():
        raise InputError("Give a file of texts, or pipe them in, one a line.")
    trained = read_model(model, plugins)
    kept = list(dict.fromkeys(name for names in keep or () for name in names.split(",")))
    batches = stream_texts(
        "-" if data is None else data,
        text=text,
        keep=kept,
        sheet=sheet,
        encoding=encoding,
        delimiter=delimiter,
        hint=trained.form.columns.get("text"),
    )
    answers = Answers(trained, kept, top_k, min_probability, jobs)
    answers.write(batches, format or ("table" if sys.stdout.isatty() else "csv"), sys.stdout)
