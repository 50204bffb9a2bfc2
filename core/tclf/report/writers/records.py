"""JSON with one record a line. It is spelled column by column, which is many times faster."""

import json
import math
from collections.abc import Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from json.encoder import encode_basestring
from typing import Any

import numpy as np

from tclf.report.writers.cells import Batches, Values, distinct, listed, spelled

_OTHER_LINE_BREAKS = "\x85\u2028\u2029"


def jsonl_text(names: Sequence[str], batches: Batches) -> Iterator[str]:
    for batch in batches:
        yield _with_plain_lines("\n".join([*json_objects(names, batch), ""]))


def json_text(names: Sequence[str], batches: Batches) -> Iterator[str]:
    begun = False
    for batch in batches:
        if records := json_objects(names, batch):
            yield (",\n" if begun else "[\n") + _with_plain_lines(",\n".join(records))
            begun = True
    yield "\n]\n" if begun else "[]\n"


def json_objects(names: Sequence[str], batch: Sequence[Values]) -> list[str]:
    keys = [encode_basestring(name).replace("%", "%%") for name in distinct(names)]
    template = "{" + ", ".join(f"{key}: %s" for key in keys) + "}"
    return [template % row for row in zip(*map(_column, batch), strict=True)]


def _column(values: Values) -> list[str]:
    if isinstance(values, np.ndarray) and (keys := values.dtype.names):
        # A table of records: each row is a list of objects.
        objects = [json_objects(keys, [nth[key] for key in keys]) for nth in values.T]
        return [f"[{', '.join(row)}]" for row in zip(*objects, strict=True)]
    values = listed(values)
    kinds = set(map(type, values))
    if kinds == {str}:
        return list(map(encode_basestring, values))
    if kinds == {int} or (kinds == {float} and math.isfinite(sum(values))):
        return list(map(repr, values))
    return list(map(_value, values))


def _value(value: Any) -> str:
    if isinstance(value, str):
        return encode_basestring(value)
    if value is None or isinstance(value, bool):
        return json.dumps(value)
    if isinstance(value, int):
        return str(value)
    if isinstance(value, float | Decimal):
        return str(value) if math.isfinite(value) else "null"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_value, value)) + "]"
    if isinstance(value, dict):
        pairs = (f"{encode_basestring(str(key))}: {_value(item)}" for key, item in value.items())
        return "{" + ", ".join(pairs) + "}"
    return encode_basestring(value.isoformat() if isinstance(value, datetime) else spelled(value))


def _with_plain_lines(text: str) -> str:
    """JSON allows these in a string, but many programs would end the line there."""
    for character in _OTHER_LINE_BREAKS:
        text = text.replace(character, f"\\u{ord(character):04x}")
    return text
