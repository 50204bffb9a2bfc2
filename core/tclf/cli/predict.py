"""`tclf predict`."""

import logging
import sys
from contextlib import nullcontext
from itertools import chain, islice
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from tclf.base.errors import InputError
from tclf.base.progress import progress
from tclf.cli import options

log = logging.getLogger("tclf")
_BATCHES_AHEAD = 4
ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A file that `tclf train` wrote.")]


def predict(
    model: ModelFile,
    data: Annotated[
        str,
        Argument(
            metavar="[DATA]", help="A file or a folder.  [default: stdin]", show_default=False
        ),
    ] = "-",
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="Write .xlsx, .csv, .jsonl or .parquet."),
    ] = None,
    keep: Annotated[
        list[str] | None,
        Option(
            "--keep", "--id", metavar="COLUMN,...", help="Columns to copy to the output, or all."
        ),
    ] = None,
    top_k: Annotated[
        int | None, Option(min=1, metavar="K", help="Also list the K likeliest classes.")
    ] = None,
    min_probability: Annotated[
        float | None,
        Option(
            min=0,
            max=1,
            metavar="P",
            help="Give no label that is less likely.  [default: the model's threshold]",
        ),
    ] = None,
    explain: Annotated[
        bool, Option("--explain", help="Add the words that speak most for the answer.")
    ] = False,
    plugins: options.Plugins = None,
    text: options.Text = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    delimiter: options.Delimiter = None,
    header: options.Header = None,
    jobs: options.Jobs = None,
    format: Annotated[
        Literal["table", "json", "jsonl", "csv", "markdown", "latex"] | None,
        Option("--format", help="[default: table on a terminal, and otherwise csv]"),
    ] = None,
) -> None:
    """Label texts: one row out for each row in, in order."""
    from tclf.base.files import protect_inputs, require_folder_of
    from tclf.corpus.reading import stream_texts
    from tclf.model.storage import read_model
    from tclf.report import streaming
    from tclf.report.answers import with_answers

    if data == "-" and sys.stdin.isatty():
        raise InputError("Give a file of texts, or pipe them in, one a line.")
    if output == Path("-"):
        output = None
    if output:
        protect_inputs(output, [data, model, *(plugins or ())])
        require_folder_of(output)
    chosen = _format(output, format)
    trained = read_model(model, plugins)
    kept = list(dict.fromkeys(name for names in keep or () for name in names.split(",")))
    batches = stream_texts(
        data,
        text=text,
        keep=kept,
        sheet=sheet,
        encoding=encoding,
        delimiter=delimiter,
        header=header,
        hint=trained.columns.get("text"),
        plugins=plugins,
    )
    has_an_end = Path(data).is_file() or Path(data).is_dir()
    if has_an_end:
        ahead = list(islice(batches, _BATCHES_AHEAD))
        trained.expect(sum(texts.nbytes for texts, _ in ahead))
        batches = chain(ahead, batches)
    # A bar would break into rows on the screen, and a pipe may just be waiting.
    watched = output or (has_an_end and not sys.stdout.isatty())
    with progress("Texts labelled") if watched else nullcontext(None) as labelled:
        parts = with_answers(
            trained,
            batches,
            chosen,
            top_k=top_k,
            min_probability=min_probability,
            explain=explain,
            jobs=jobs,
            labelled=labelled,
        )
        if chosen == "xlsx" or (kept == ["all"] and (output or has_an_end)):
            parts = streaming.seen_whole(parts, chosen)
        if output:
            streaming.save(parts, output, chosen)
        else:
            streaming.show(parts, chosen, sys.stdout)
    if output:
        log.info(f"Wrote {output}.")


def _format(output: Path | None, asked: str | None) -> str:
    from tclf.report.writers import FILE_FORMATS, TEXT_FORMATS, file_format

    if output is None:
        return asked or ("table" if sys.stdout.isatty() else "csv")
    if asked in TEXT_FORMATS and output.suffix.lower().removeprefix(".") not in FILE_FORMATS:
        return str(asked)
    if asked not in (None, by_name := file_format(output)):
        raise InputError(f"{output} is named as {by_name}, but --format says {asked}. Drop one.")
    return by_name
