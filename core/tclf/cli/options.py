"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

Data = Annotated[
    list[str],
    Argument(
        metavar="DATA...",
        help="Files of one layout, a folder, a corpus name such as sample, or - for stdin.",
    ),
]
Text = Annotated[
    str | None,
    Option("--text", metavar="COLUMN,...", help="The text column; several are joined."),
]
Label = Annotated[str | None, Option("--label", metavar="COLUMN", help="The label column.")]
LabelSeparator = Annotated[
    str | None, Option(metavar="CHAR", help="Splits a cell such as a|b into several labels.")
]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")]
Encoding = Annotated[str | None, Option(metavar="NAME", help="Overrides the detected encoding.")]
Delimiter = Annotated[str | None, Option(metavar="CHAR", help="Overrides the detected delimiter.")]
Header = Annotated[
    bool | None,
    Option("--header/--no-header", help="Whether a table has a header.", show_default=False),
]
Format = Annotated[
    Literal["table", "json", "csv", "markdown", "latex"],
    Option("--format", help="How to print the results."),
]
Jobs = Annotated[int | None, Option(min=1, metavar="N", help="Cores to use.  [default: all]")]
Plugins = Annotated[
    list[Path] | None,
    Option("--plugin", metavar="FILE.py", help="A plugin file to load. May be repeated."),
]

Tune = Annotated[bool, Option("--tune", help="Choose C, alpha or k inside the training data.")]
TuneAlso = Annotated[
    str | None,
    Option(metavar="WHAT,...", help="Tune, and also choose features, threshold or scheme."),
]
Out = Annotated[
    Path | None, Option(metavar="DIR", help="Write a report there; a stopped run resumes from it.")
]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
