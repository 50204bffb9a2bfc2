"""doccano's older JSON Lines export, with each label inside an annotation."""

from typing import Any

import tclf


def read(source: tclf.DataSource) -> tclf.DataTable | None:
    first = source.first_records
    if not source.labelled or not first or not all(map(_is_document, first)):
        return None
    if any("label" in record for record in first):
        return None
    return source.table_of_records("doccano", map(_labelled, source.records()), label="label")


def _is_document(record: dict[str, Any]) -> bool:
    """Annotations with offsets are of words, not of the text."""
    annotations = record.get("annotations")
    if "text" not in record or not isinstance(annotations, list):
        return False
    return all(
        isinstance(a, dict) and "label" in a and "start_offset" not in a for a in annotations
    )


def _labelled(record: dict[str, Any]) -> dict[str, Any]:
    labels = dict.fromkeys(annotation["label"] for annotation in record.pop("annotations"))
    return record | {"label": list(labels) or None}


@tclf.hookimpl
def tclf_readers() -> dict[str, object]:
    return {"doccano": read}
