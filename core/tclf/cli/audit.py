"""`tclf audit`."""

import logging
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from tclf.cli import options
from tclf.cli.settings import with_reading


@with_reading
def audit(
    data: options.Data,
    *,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="Write it all: .xlsx, .html, .json or .csv."),
    ] = None,
    id: Annotated[
        str | None, Option("--id", metavar="COLUMN", help="Show this column beside each row.")
    ] = None,
    encoder: Annotated[
        str | None, Option(metavar="NAME", help="Judge by meaning too, as with minilm.")
    ] = None,
    group_column: Annotated[
        str | None, Option(metavar="COLUMN", help="Texts with the same value stay in one fold.")
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="Seeds the folds.")] = 0,
    plugins: options.Plugins = None,
    reading: dict[str, Any],
    format: options.Format = "table",
    jobs: options.Jobs = None,
) -> None:
    """Find wrong labels, near-copies, doubtful classes and leaks, and what to label next."""
    from tclf.api.audit import audit as run

    result = run(
        data if len(data) > 1 else data[0],
        id=id,
        group_column=group_column,
        encoder=encoder,
        seed=seed,
        plugins=plugins,
        jobs=jobs,
        out=output,
        **reading,
    )
    print(result.render(format))
    log = logging.getLogger("tclf")
    if output:
        log.info(f"Saved {output}.")
    elif format == "table" and (result.suspects or result.copies or result.to_label):
        log.info("For the whole lists, add -o audit.xlsx or -o audit.html.")
