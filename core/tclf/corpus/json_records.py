"""JSON and JSON Lines as records, and records as a table."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from tclf.base.errors import InputError
from tclf.base.memory import require_memory
from tclf.corpus import names
from tclf.corpus.table import SAMPLE_ROWS, Column, Columns, DataTable, Request

_LINE_SUFFIXES = (".jsonl", ".ndjson")
_START = re.compile(r'\s*(?:\[\s*){0,2}\{\s*"[^"\n]*"\s*:|\s*\[\s*\[\s*"|\s*\[\s*"[^\n]*"\s*\]\s*$')
_DECODER = json.JSONDecoder(strict=False)
_SPACE = re.compile(r"\s*")
_MOST_KEYS = 1000
_DEEPEST_KEY = 3
KeyPath = tuple[Any, ...]
"""The keys that lead to a column in a nested record."""


def format_of(head: str, suffix: str, request: Request) -> str | None:
    """ "JSON", "JSON Lines", or None for any other file."""
    if suffix not in (".json", *_LINE_SUFFIXES) and not _START.match(head):
        return None
    first, _, rest = head.strip().partition("\n")
    try:
        values = _values(first) if first.rstrip()[-1:] in ('"', "}", "]") else []
    except InputError:
        return "JSON"
    if not values or rest:
        return "JSON Lines" if values else "JSON"
    # One line alone may as well be a whole document.
    only = values[0]
    is_record = isinstance(only, dict) and (suffix in _LINE_SUFFIXES or _is_row(only, request))
    return "JSON Lines" if is_record else "JSON"


def of_document(text: str, request: Request) -> list[Any]:
    require_memory(5 * len(text), "Reading it as one JSON document", "Save it as JSON Lines.")
    values = _values(text)
    return _records(values[0], request) if len(values) == 1 else values


def of_lines(text: str, first_line: int) -> list[Any]:
    every = text.split("\n")
    lines = [line for line in every if line and not line.isspace()]
    try:  # One call for the block takes half the time of one for each line.
        if len(records := _DECODER.decode(f"[{','.join(lines)}]")) == len(lines):
            return records
    except (ValueError, RecursionError):
        pass
    return [value for at, line in enumerate(every, first_line) for value in _values(line, at)]


def table(format: str, batches: Iterator[list[Any]], whole: bool, **more: Any) -> DataTable:
    """`whole` says that there is just one batch."""
    first = next(batches)
    batches = chain([first], batches)
    some = first[:: len(first) // SAMPLE_ROWS + 1]
    paths = list(dict.fromkeys(chain.from_iterable(map(_paths, _distinct_shapes(some)))))
    seen = {path[0] for path in paths if path}
    paths += [(key,) for key in _keys(first) if key not in seen]
    if len(paths) > _MOST_KEYS:
        raise InputError("its records have too many different keys to be rows of one table.")

    def read(wanted: list[int]) -> Iterator[Columns]:
        return ([_column(batch, paths[at]) for at in wanted] for batch in batches)

    def read_all(wanted: list[int]) -> Iterator[tuple[Columns, list[Column]]]:
        tops = dict.fromkeys(path[:1] for path in paths)
        for batch in batches:
            tops |= dict.fromkeys((key,) for key in _keys(batch))
            own = [Column(_name(top), _column(batch, top)) for top in tops]
            yield [_column(batch, paths[at]) for at in wanted], own

    sample = list(zip(*(_column(some, path) for path in paths), strict=True))
    return DataTable(
        format, list(map(_name, paths)), sample, read, whole, read_all=read_all, **more
    )


def _is_row(value: dict[str, Any], request: Request) -> bool:
    """Whether an object is one record, with a text of its own, and not a table."""
    texts = (key for key, cell in value.items() if isinstance(cell, str))
    called_for = any(names.is_among(key, request.asked | {"text"}) for key in texts)
    return called_for or not any(isinstance(cell, list | dict) for cell in value.values())


def _keys(records: list[Any]) -> Iterable[str]:
    return dict.fromkeys(chain.from_iterable([r for r in records if isinstance(r, dict)]))


def _name(path: KeyPath) -> str:
    return ".".join(str(key + 1 if isinstance(key, int) else key) for key in path) or "text"


def _distinct_shapes(records: list[Any]) -> Iterator[Any]:
    """Without each flat record that has the same keys as the one before it."""
    keys = None
    for record in records:
        is_flat = type(record) is dict and dict not in map(type, record.values())
        if not is_flat or record.keys() != keys:
            yield record
        keys = record.keys() if is_flat else None


def _paths(record: Any, depth: int = 0) -> list[KeyPath]:
    """The ways into a record. Nested keys are columns too, named like `meta.topic`."""
    if isinstance(record, list) and not depth:
        record = dict(enumerate(record))
    if not isinstance(record, dict) or depth > _DEEPEST_KEY:
        return [()] if depth or isinstance(record, str) else []
    return [
        (key, *path)
        for key, value in record.items()
        for path in ([()] if _holds_labels(key, value) else _paths(value, depth + 1))
    ]


def _holds_labels(key: Any, value: Any) -> bool:
    """Whether it is Label Studio's choices, or a score for each class as in spaCy's `cats`."""
    if not isinstance(value, dict):
        return False
    scores = all(isinstance(score, int | float) for score in value.values())
    return list(value) == ["choices"] or (scores and names.is_among(str(key), names.LABEL))


def _column(values: list[Any], path: KeyPath) -> list[Any]:
    for key in path:
        if isinstance(key, int):
            values = [v[key] if isinstance(v, list) and key < len(v) else None for v in values]
        else:
            values = [v.get(key) if isinstance(v, dict) else None for v in values]
    return values


def _records(value: Any, request: Request) -> list[Any]:
    """The rows of a document, in the shapes that pandas and web services write."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    if _is_row(value, request):
        return [value]
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return [dict(zip(map(str, value["columns"]), row, strict=False)) for row in _rows(value)]
    nested = {key: v for key, v in value.items() if v and isinstance(v, list)}
    tables = {key: v for key, v in nested.items() if isinstance(v[0], dict)}
    if len(tables) > 1:
        raise InputError(f"it holds several tables ({', '.join(tables)}). Save each on its own.")
    if tables:
        return next(iter(tables.values()))
    known = request.known
    by_column = any(names.is_among(key, known) for key in value)
    if all(isinstance(inner, dict) for inner in value.values()):
        if not by_column and not all(map(str.isdigit, next(iter(value.values()), ""))):
            return list(value.values())
        rows = dict.fromkeys(chain.from_iterable(value.values()))
        return [{key: column.get(row) for key, column in value.items()} for row in rows]
    if len(nested) < len(value):
        inner = [v for v in value.values() if isinstance(v, dict)]
        return _records(inner[0], request) if len(inner) == 1 and not by_column else [value]
    if len(set(map(len, nested.values()))) == 1 and (by_column or _has_repeats(nested)):
        return [dict(zip(nested, row, strict=True)) for row in zip(*nested.values(), strict=True)]
    if sum(names.is_among(key, known) for key in value) == len(value):
        sizes = ", ".join(f"{key} has {len(column):,}" for key, column in nested.items())
        raise InputError(f"its columns differ in length: {sizes}.")
    if not all(isinstance(texts[0], str) for texts in nested.values()):
        raise InputError(f"it holds several tables ({', '.join(nested)}). Save each on its own.")
    return [{"text": text, "label": key} for key, texts in nested.items() for text in texts]


def _rows(value: dict[str, Any]) -> list[list[Any]]:
    return [row if isinstance(row, list) else [row] for row in value["data"]]


def _has_repeats(columns: dict[str, list[Any]]) -> bool:
    return any(len(set(map(str, column))) <= len(column) / 2 for column in columns.values())


def _values(text: str, line: int = 1) -> list[Any]:
    """Every JSON value in a text that starts at this line."""
    values, at = [], 0
    try:
        while (space := _SPACE.match(text, at)) and space.end() < len(text):
            value, at = _DECODER.raw_decode(text, space.end())
            values.append(value)
    except json.JSONDecodeError as error:
        where = f"line {line + error.lineno - 1:,}, column {error.colno:,}"
        raise InputError(f"{where} is not valid JSON: {error.msg.removesuffix(' at')}.") from None
    except (ValueError, RecursionError):
        raise InputError(
            f"the JSON from line {line:,} has too deep a nesting or too long a number."
        ) from None
    return values
