"""The readers of formats that belong to no one tool. They are asked after all the others."""

from tclf.base.hookspecs import hookimpl
from tclf.corpus import json_records
from tclf.corpus.formats import delimited, label_first, parquet, sheets
from tclf.corpus.source import DataSource
from tclf.corpus.table import DataTable


def read_json(source: DataSource) -> DataTable | None:
    if source.json_format is None:
        return None
    whole = source.whole or source.json_format == "JSON"
    return json_records.table(source.json_format, source.record_batches(), whole)


@hookimpl
def tclf_readers() -> dict[str, object]:
    """The last to be registered is the first to be asked."""
    return {
        "delimited": delimited.read,
        "label-first": label_first.read,
        "json": read_json,
        "workbook": sheets.read,
        "parquet": parquet.read,
    }
