"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from tclf.base.errors import InputError
from tclf.base.memory import require_memory
from tclf.corpus.columns import LABEL_NAMES, is_named
from tclf.corpus.decoding import Block, TextFile
from tclf.corpus.header import known_names
from tclf.corpus.table import SAMPLE_ROWS, Batch, Request, Table, peek

SUFFIXES = (".json", ".jsonl", ".ndjson")
START = re.compile(r'\s*(?:\[\s*){0,2}\{\s*"[^"\n]*"\s*:|\s*\[\s*\[\s*"')
_DECODER = json.JSONDecoder(strict=False)
_SPACE = re.compile(r"\s*")
Path = tuple[Any, ...]


def read(file: TextFile, suffix: str, request: Request) -> Table:
    first, _, rest = file.head.strip().partition("\n")
    lines = bool(rest) and first.rstrip()[-1:] in ('"', "}", "]") and _is_json(first)
    if lines or (suffix in SUFFIXES[1:] and not file.whole and first.startswith('{"')):
        return _table("JSON Lines", filter(None, map(_block_records, file.blocks())))
    text = file.text()
    require_memory(5 * len(text), "Reading it as one JSON document", "Save it as JSON Lines.")
    values = _values(text)
    records = _records(values[0], request) if len(values) == 1 else values
    return _table("JSON", (records[at : at + 20_000] for at in range(0, len(records), 20_000)))


def _table(format: str, batches: Iterator[list[Any]]) -> Table:
    first, whole, batches = peek(batches)
    some = first[:: len(first) // SAMPLE_ROWS + 1]
    paths = list(dict.fromkeys(chain.from_iterable(map(_paths, some))))
    if len(paths) > 1000:
        raise InputError("its records have too many different keys to be rows of one table.")

    def columns(wanted: list[int]) -> Iterator[Batch]:
        for records in batches:
            yield [_column(records, paths[at]) for at in wanted]

    names = [".".join(str(k + 1 if isinstance(k, int) else k) for k in p) or "text" for p in paths]
    sample = list(zip(*(_column(some, path) for path in paths), strict=True))
    return Table(format, names, sample, columns, whole)


def _paths(record: Any, depth: int = 0) -> list[Path]:
    """The ways into a record. Nested keys are columns too, named like `meta.topic`."""
    if isinstance(record, list) and not depth:
        return [(at,) for at in range(len(record))]
    if not isinstance(record, dict) or depth > 3:
        return [()] if depth or isinstance(record, str) else []
    return [
        (key, *path)
        for key, value in record.items()
        for path in ([()] if _holds_scores(key, value) else _paths(value, depth + 1))
    ]


def _holds_scores(key: str, value: Any) -> bool:
    scores = isinstance(value, dict) and all(isinstance(v, int | float) for v in value.values())
    return scores and is_named(key, LABEL_NAMES)


def _column(values: list[Any], path: Path) -> list[Any]:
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
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return [dict(zip(map(str, value["columns"]), row, strict=False)) for row in _rows(value)]
    nested = {key: v for key, v in value.items() if v and isinstance(v, list)}
    tables = {key: v for key, v in nested.items() if isinstance(v[0], dict)}
    if len(tables) > 1:
        raise InputError(f"it holds several tables ({', '.join(tables)}). Save each on its own.")
    if tables:
        return next(iter(tables.values()))
    known = known_names(request)
    by_column = any(is_named(key, known) for key in value)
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
    if sum(is_named(key, known) for key in value) == len(value):
        sizes = ", ".join(f"{key} has {len(column):,}" for key, column in nested.items())
        raise InputError(f"its columns differ in length: {sizes}.")
    return [{"text": text, "label": key} for key, texts in nested.items() for text in texts]


def _rows(value: dict[str, Any]) -> list[list[Any]]:
    return [row if isinstance(row, list) else [row] for row in value["data"]]


def _has_repeats(columns: dict[str, list[Any]]) -> bool:
    return any(len(set(map(str, column))) <= len(column) / 2 for column in columns.values())


def _block_records(block: Block) -> list[Any]:
    lines = [line for line in block.lines() if line and not line.isspace()]
    try:  # One call for the block takes half the time of one for each line.
        if len(records := _DECODER.decode(f"[{','.join(lines)}]")) == len(lines):
            return records
    except (ValueError, RecursionError):
        pass
    return [v for at, line in enumerate(block.lines(), block.line) for v in _values(line, at)]


def _is_json(line: str) -> bool:
    try:
        return bool(_values(line))
    except InputError:
        return False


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
