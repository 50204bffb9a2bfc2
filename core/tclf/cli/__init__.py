"""The `tclf` command. Modules here import the engine inside functions, to keep `--help` quick."""

import gc
import os
import shlex
import sys
from itertools import zip_longest
from typing import Annotated, Any

import typer
import typer.core

from tclf.base.errors import InputError, Question, Unsuitable, describe
from tclf.base.memory import ran_out_of_memory
from tclf.cli import (
    audit,
    compare,
    console,
    evaluate,
    explain,
    export,
    info,
    inspect,
    plugins,
    predict,
    reproduce,
    serve,
    train,
)

INTERRUPTED = 130
_OUT_OF_MEMORY = "Out of memory. Allow more, or use fewer --jobs, a higher --min-df or less data."


class _Commands(typer.core.TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except SystemExit as stop:
            if stop.code:
                raise
            # Our commands never call sys.exit, so the work is not done.
            raise InputError(f"The command was cut short: {describe(stop)}.") from None


app = typer.Typer(
    cls=_Commands,
    help="Compare term-weighting schemes, and train fast, explainable text classifiers.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(compare.compare)
app.command()(reproduce.reproduce)
app.command()(inspect.inspect)
app.command()(audit.audit)
app.command()(train.train)
app.command()(predict.predict)
app.command()(evaluate.evaluate)
app.command()(explain.explain)
app.command()(serve.serve)
app.command()(info.info)
app.command()(export.export)
app.add_typer(plugins.app, name="plugins")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("tclf", version("tclf-text"))
        raise typer.Exit


@app.callback()
def _start(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    console.show_notes()


def run() -> None:
    """As a process of its own, where collecting garbage among imports would only waste time."""
    gc.set_threshold(200_000, 5, 5)
    try:
        main()
    except SystemExit as stop:
        if stop.code == INTERRUPTED:  # A normal exit would wait for the fits under way.
            os._exit(INTERRUPTED)
        raise
    finally:
        gc.freeze()


def main() -> None:
    console.write_utf8()
    try:
        app(prog_name="tclf")
    except BrokenPipeError:  # The reader, such as `head`, has all that it wants.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        if ran_out_of_memory(error):
            console.fail(_OUT_OF_MEMORY)
        if isinstance(error, Question):
            console.fail(str(error) + _example(error))
        if isinstance(error, OSError) and error.filename:
            console.fail(f"{error.filename}: {error.strerror}.")
        if isinstance(error, InputError | Unsuitable | OSError):
            console.fail(str(error))
        raise


def _example(question: Question) -> str:
    """The user's own command, with one answer to the question."""
    answered = f"{question.source.rstrip('/')}/{question.inside}"
    inside = {question.source: answered} if question.inside else {}
    command = [inside.get(word, word) for word in sys.argv[1:]]
    for option, value in zip_longest(question.options[::2], question.options[1::2]):
        if value is None:
            command.append(option)
        elif option in command[:-1]:
            command[command.index(option) + 1] = value
        else:
            command += [option, value]
    return "" if command == sys.argv[1:] else f"\nFor example: {shlex.join(['tclf', *command])}"
