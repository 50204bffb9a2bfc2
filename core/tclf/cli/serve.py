"""`tclf serve`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Option

from tclf.base.errors import InputError
from tclf.cli import options
from tclf.cli.predict import ModelFile

_EXTRA = ("fastapi", "fastapi_offline", "uvicorn")


def serve(
    model: ModelFile,
    port: Annotated[
        int, Option(min=0, max=65535, metavar="N", help="0 takes any free port.")
    ] = 8000,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="0.0.0.0 lets other machines call.")
    ] = "127.0.0.1",
    max_request: Annotated[
        float, Option(min=0.001, metavar="MB", help="The largest request to accept.")
    ] = 10,
    max_texts: Annotated[
        int, Option(min=1, metavar="N", help="The most texts in one request.")
    ] = 10_000,
    plugins: options.Plugins = None,
) -> None:
    """Answer over HTTP, with a page on which to try the model."""
    if not all(map(find_spec, _EXTRA)):
        raise InputError("Serving needs an extra. In tclf's folder, run: pip install '.[serve]'")
    from tclf.model.model import Model
    from tclf.model.storage import read_model
    from tclf.serve.running import run_server

    def load(path: Path) -> Model:
        trained = read_model(path, plugins)
        trained.warm()
        return trained

    run_server(model, load, host, port, max_request, max_texts)
