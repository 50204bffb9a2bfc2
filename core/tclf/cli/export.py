"""`tclf export`."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Option

from tclf.cli import options
from tclf.cli.predict import ModelFile


def export(
    model: ModelFile,
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder to write.")],
    name: Annotated[
        str | None,
        Option("--name", metavar="NAME", help="What to import.  [default: the model's file name]"),
    ] = None,
    plugins: options.Plugins = None,
) -> None:
    """Write a model as a small package for pip, which runs without tclf."""
    from tclf.model import exporting
    from tclf.model.storage import read_model

    name = exporting.export(read_model(model, plugins), output, name or model.stem)
    # pip would take a bare name for one to download.
    place = output if output.is_absolute() else f"./{output}"
    print(f"Wrote {output}. To use it:\n  pip install {shlex.quote(str(place))}")
    print(f"""  python -c "import {name}; print({name}.predict(['a text']))\"""")
