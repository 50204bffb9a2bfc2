"""`tclf plugins`."""

import json
import logging
import shutil
from typing import Annotated

import typer

from tclf.base.errors import InputError, unknown_name
from tclf.base.escaping import printable
from tclf.cli import options

app = typer.Typer(help="List, start and check plugins.", rich_markup_mode=None)
log = logging.getLogger("tclf")


@app.callback(invoke_without_command=True)
def _default(
    context: typer.Context, plugin: options.Plugins = None, format: options.Format = "table"
) -> None:
    if context.invoked_subcommand is None:
        list_components(plugin, format)
    elif plugin or format != "table":
        raise InputError(f"Put the options after `{context.invoked_subcommand}`.")


@app.command("list")
def list_components(plugin: options.Plugins = None, format: options.Format = "table") -> None:
    """Show every tokenizer, scheme, selector, classifier and encoder."""
    from tclf.authoring import listing
    from tclf.base.registry import with_files
    from tclf.report.tables import render

    registry = with_files(plugin)
    if format == "json":
        print(json.dumps(listing.as_json(registry), indent=2))
    elif format != "table":
        print(render(listing.as_table(registry), format))
    else:
        print("\n".join(listing.as_lines(registry, shutil.get_terminal_size().columns)).rstrip())
        if registry.failures:
            log.info("Plugin faults: %d, named above the list.", len(registry.failures))


@app.command()
def new(name: Annotated[str, typer.Argument(metavar="NAME", help="Such as my-scheme.")]) -> None:
    """Write an installable project for a new scheme, in the folder NAME."""
    from tclf.authoring.project import write_project

    print(*write_project(name), sep="\n")
    log.info("Next:\n  pip install -e ./%s\n  tclf compare --schemes %s,tfidf,tf-rf", name, name)


@app.command()
def check(
    name: Annotated[
        str | None,
        typer.Argument(
            metavar="NAME",
            help="Names or globs, with any parameters.  [default: all that --plugin provides]",
        ),
    ] = None,
    plugin: options.Plugins = None,
) -> None:
    """Try a component on small, awkward inputs. Exits with 1 if a check fails."""
    from tclf.base.registry import KINDS, with_files
    from tclf.features.specs import NOUNS, choose, expand
    from tclf.testing import outcomes

    if not (name or "").strip(", ") and not plugin:
        raise InputError("Give a NAME to check, or a file with --plugin.")
    registry = with_files(plugin)
    failed = any(not provider.version for provider, _ in registry.failures)
    wanted = []
    for item in filter(None, map(str.strip, (name or "all").split(","))):
        found = [
            (kind, spec)
            for kind in KINDS
            for spec in expand(kind, item, registry)
            if (entry := registry.entries[kind].get(spec.partition(":")[0]))
            and (name or not entry.provider.version)
        ]
        if not found and not failed:
            known = {known for entries in registry.entries.values() for known in entries}
            hint = "`tclf plugins list` shows them all; a file needs --plugin."
            raise unknown_name("component", item, known, hint)
        wanted += found
    for kind, spec in wanted:
        results = outcomes(choose(kind, spec, registry).component)
        print(printable("\n".join([f"{spec} ({NOUNS[kind]})", *map(str, results)])))
        failed |= any(result.status == "failed" for result in results)
    raise typer.Exit(int(failed))
