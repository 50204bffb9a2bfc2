"""`tclf evaluate`."""

import json
from typing import Annotated

from typer import Argument

from tclf.cli import options
from tclf.cli.predict import ModelFile

_CONFUSIONS = 10


def evaluate(
    model: ModelFile,
    data: Annotated[str, Argument(help="Labelled texts that the model was not trained on.")],
    plugins: options.Plugins = None,
    text: options.Text = None,
    label: options.Label = None,
    label_separator: options.LabelSeparator = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    delimiter: options.Delimiter = None,
    jobs: options.Jobs = None,
    format: options.Format = "table",
) -> None:
    """Score a model on labelled texts: overall, by class, and by confusion."""
    from tclf.corpus.reading import read
    from tclf.model.storage import read_model
    from tclf.report.diagnosis import class_table
    from tclf.report.tables import Table, percent, render
    from tclf.workflows.assessment import Assessment

    trained = read_model(model, plugins)
    corpus = read(
        data,
        text=text,
        label=label,
        label_separator=label_separator,
        sheet=sheet,
        encoding=encoding,
        delimiter=delimiter,
        like=trained.form.columns,
        plugins=plugins,
    )
    found = Assessment.of(trained, corpus, jobs)
    if format == "json":
        print(json.dumps(found.record(), indent=2))
        return
    tables = [class_table(found.truth, found.predicted, {})]
    if format != "csv":
        if pairs := found.confusions()[:_CONFUSIONS]:
            rows = [[str(missed), str(given), count] for missed, given, count in pairs]
            tables.append(Table(["class", "taken for", "texts"], rows, "Commonest confusions"))
        overall = found.metrics | {"calibration error": found.calibration_error}
        title = f"Overall, on {len(corpus):,} texts, in percent"
        tables.append(Table(list(overall), [list(map(percent, overall.values()))], title))
    print("\n\n".join(render(table, format) for table in tables))
