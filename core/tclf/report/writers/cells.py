"""What every writer is given, and how a value is spelled where a format lacks its type."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

Values = Any
"""Part of one column: a list of Python values, or a NumPy or Arrow array."""
Batches = Iterable[Sequence[Values]]
"""Some rows at a time, each batch column by column."""

LARGEST_EXACT_INTEGER = 10**15
"""Spreadsheets keep 15 digits, and a float holds any integer of as many."""


def listed(values: Values) -> list[Any]:
    if isinstance(values, list):
        return values
    try:
        return list(values.tolist())
    except ValueError:  # Arrow's nanoseconds, which Python's times cannot hold.
        return list(values.cast("string").tolist())


def spelled(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=spelled)
    return str(value)


def distinct(names: Sequence[str]) -> list[str]:
    """For formats that find a column by its name: a second `note` becomes `note_2`."""
    taken, result = set(names), dict[str, None]()
    for name in names:
        free, number = name, 1
        while free in result or (number > 1 and free in taken):
            number += 1
            free = f"{name}_{number}"
        result[free] = None
    return list(result)
