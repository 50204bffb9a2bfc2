"""`tclf reproduce`."""

from dataclasses import replace
from typing import Annotated, Any

from typer import Argument, Option

from tclf.cli import options
from tclf.cli.compare import show_comparison
from tclf.cli.settings import with_reading


@with_reading
def reproduce(
    paper: Annotated[
        str | None,
        Argument(metavar="[PAPER]", help="A name or a .toml file. With none, lists the papers."),
    ] = None,
    data: Annotated[
        list[str] | None,
        Argument(metavar="[DATA]...", help="Your own corpora, in place of the paper's."),
    ] = None,
    *,
    corpus: Annotated[
        str | None, Option(metavar="NAME,...", help="Only these of the paper's corpora.")
    ] = None,
    classifiers: Annotated[
        str | None, Option(metavar="NAME,...", help="Only these: the paper's, or any others.")
    ] = None,
    schemes: Annotated[
        str | None, Option(metavar="NAME,...", help="Schemes to add to the paper's.")
    ] = None,
    test: Annotated[
        list[str] | None,
        Option(metavar="DATA", help="Test on this, in place of a split. Once for each DATA."),
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="In place of the paper's.")] = None,
    plugins: options.Plugins = None,
    reading: dict[str, Any],
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    out: options.Out = None,
    output_format: options.Format = "table",
) -> None:
    """Run a paper's experiment, and print its tables beside the published figures."""
    from tclf.api.compare import holding
    from tclf.base.registry import with_files
    from tclf.report.formats import to_json
    from tclf.report.tables import Table, render
    from tclf.workflows.datasets import Dataset
    from tclf.workflows.paper import find_paper, installed_papers
    from tclf.workflows.protocol import corpora_of, experiment_of
    from tclf.workflows.reproduce import run_paper

    registry = with_files(plugins)
    if paper is None:
        papers = installed_papers(registry).items()
        if output_format == "json":
            print(to_json([{"name": n, "title": one.title, "file": one.path} for n, one in papers]))
        else:
            rows = [[name, one.title] for name, one in papers]
            print(render(Table(["paper", "experiment"], rows), output_format))
        return
    stated = find_paper(paper, registry)
    experiment = experiment_of(stated, registry, schemes, classifiers)
    experiment = experiment if seed is None else replace(experiment, seed=seed)
    entries = corpora_of(stated, data or [], test or [], corpus)
    datasets = [
        Dataset.read(entry, experiment, reading | {"plugins": plugins or ()}) for entry in entries
    ]
    with holding(out):
        results = run_paper(
            stated, experiment, datasets, registry, jobs=jobs, scheduler=scheduler, out=out
        )
        show_comparison(results, output_format, out)
