"""Prodigy's exports, in which a label holds only if its `answer` is "accept"."""

from typing import Any

import tclf

_ANSWERS = ("accept", "reject", "ignore")


def read(source: tclf.DataSource) -> tclf.DataTable | None:
    if not source.labelled or not source.first_records:
        return None
    if 2 * sum(map(_is_annotation, source.first_records)) <= len(source.first_records):
        return None
    records = list(source.records())
    for number, record in enumerate(records, 1):
        if (answer := record.get("answer", "accept")) not in _ANSWERS:
            raise tclf.InputError(
                f"record {number:,} has the answer {answer!r:.40}, not accept, reject or ignore."
            )
    asked = {str(record.get("label")) for record in records}
    # With one label in all, a rejection is the other class. With more, the class stays unknown.
    other = f"not {asked.pop()}" if len(asked) == 1 and "label" in records[0] else None
    labels = {"reject": other, "ignore": None}
    for record in records:
        chosen = record.get("accept", record.get("label"))
        record["label"] = labels.get(record.get("answer", "accept"), chosen)
    return source.table_of_records("Prodigy", records, label="label")


def _is_annotation(record: dict[str, Any]) -> bool:
    asks = "label" in record or "accept" in record
    return asks and "text" in record and record.get("answer") in _ANSWERS


@tclf.hookimpl
def tclf_readers() -> dict[str, object]:
    return {"prodigy": read}
