"""Parquet."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tclf.base.errors import InputError, describe
from tclf.corpus import limits, names
from tclf.corpus.json_records import KeyPath
from tclf.corpus.source import DataSource
from tclf.corpus.table import SAMPLE_ROWS, Column, Columns, DataTable, cell_values
from tclf.corpus.texts import CHUNK_BYTES

_MOST_ROWS = 8192


def read(source: DataSource) -> DataTable | None:
    if not source.start.startswith(b"PAR1\x15"):
        return None
    from pyarrow import parquet

    file = source.binary()
    with _explained():
        content = parquet.ParquetFile(file, buffer_size=limits.MB, pre_buffer=False)
        schema, meta = content.schema_arrow, content.metadata
        size = sum(meta.row_group(at).total_byte_size for at in range(meta.num_row_groups))
        limits.check_unpacking(file.seek(0, 2), size)
        rows = min(CHUNK_BYTES * meta.num_rows // (size + 1) + 1, _MOST_ROWS)
        first = next(content.iter_batches(min(rows, SAMPLE_ROWS)), None)
    paths = [path for field in schema for path in _paths(field)]
    classes = _class_names(schema.metadata or {}) if source.labelled else {}

    def column(batch: Any, path: KeyPath) -> Any:
        values = batch[path[0]]
        for name in path[1:]:
            values = values.flatten()[values.type.get_field_index(name)]
        values.validate(full=True)  # The reader itself does not check that strings are UTF-8.
        if path[0] in classes:
            return [_named(code, classes[path[0]]) for code in values.to_pylist()]
        return values

    def read(wanted: list[int]) -> Iterator[Columns]:
        with _explained():
            for batch in content.iter_batches(rows, columns=list({paths[at][0] for at in wanted})):
                yield [column(batch, paths[at]) for at in wanted]

    def read_all(wanted: list[int]) -> Iterator[tuple[Columns, list[Column]]]:
        with _explained():
            for batch in content.iter_batches(rows):
                own = list(map(Column, schema.names, batch.columns))
                yield [column(batch, paths[at]) for at in wanted], own

    with _explained():
        columns = [_sampled(column(first, path)) for path in paths] if first else []
    sample = list(zip(*columns, strict=True))
    dotted, whole = list(map(".".join, paths)), len(sample) == meta.num_rows
    return DataTable("Parquet", dotted, sample, read, whole, is_text=False, read_all=read_all)


def _paths(field: Any) -> list[KeyPath]:
    """The fields of a struct are columns too, named like `doc.text`, unless they are classes."""
    if not str(field.type).startswith("struct") or names.is_among(field.name, names.LABEL):
        return [(field.name,)]
    return [(field.name, *path) for inner in field.type for path in _paths(inner)]


def _sampled(column: Any) -> list[Any]:
    try:
        return cell_values(column)
    except (OverflowError, ValueError):  # A list of dates that Python cannot hold.
        return [None] * len(column)


def _class_names(metadata: dict[bytes, bytes]) -> dict[str, list[str]]:
    """Hugging Face's `datasets` stores classes as numbers, and their names beside the table."""
    try:
        features = json.loads(metadata[b"huggingface"])["info"]["features"]
        inner = {
            name: feature[0] if isinstance(feature, list) else feature.get("feature", feature)
            for name, feature in features.items()
        }
        return {name: f["names"] for name, f in inner.items() if f.get("_type") == "ClassLabel"}
    except (LookupError, ValueError, TypeError, AttributeError):
        return {}


def _named(code: Any, classes: list[str]) -> Any:
    if isinstance(code, list):
        return [_named(item, classes) for item in code]
    if not isinstance(code, int) or code >= len(classes):
        return code
    return classes[code] if code >= 0 else None


@contextmanager
def _explained() -> Iterator[None]:
    from pyarrow import ArrowException

    try:
        yield
    except MemoryError:
        raise
    except (ArrowException, OSError, UnicodeError, KeyError) as error:
        raise InputError(f"this Parquet file is damaged ({describe(error)}).") from None
