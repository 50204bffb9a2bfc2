"""`tclf info`."""

import json

from tclf.cli import options
from tclf.cli.predict import ModelFile


def info(
    model: ModelFile, plugins: options.Plugins = None, format: options.Format = "table"
) -> None:
    """Show what a model is: its data, its members, its estimate and its threshold."""
    from tclf.model.storage import read_model
    from tclf.report.model_facts import facts_record, facts_table
    from tclf.report.tables import render

    trained, size = read_model(model, plugins), model.stat().st_size
    if format == "json":
        print(json.dumps(facts_record(trained, size), indent=2))
    else:
        print(render(facts_table(trained, size), format))
