"""Parquet, in which a column has one type from its first row to its last."""

import logging
import pickle
import tempfile
from collections.abc import Sequence
from datetime import date, datetime, time
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from tclf.report.writers.cells import Batches, Values, distinct, listed, spelled

log = logging.getLogger("tclf")
_MISFITS = (pa.ArrowException, OverflowError, UnicodeError, TypeError)


def write_parquet(file: BinaryIO, names: Sequence[str], batches: Batches) -> None:
    """A late row can change a column's type, so the batches wait on disk until all are seen."""
    names = distinct(names)
    types: list[Any] = [pa.null() for _ in names]
    with tempfile.TemporaryFile() as waiting:
        count = 0
        for batch in batches:
            types = list(map(_widened, types, batch))
            pickle.dump(batch, waiting)
            count += 1

        def each_batch() -> Batches:
            waiting.seek(0)
            return (pickle.load(waiting) for _ in range(count))

        if count > 1:  # An early value may not fit the type that later ones led to.
            for batch in each_batch():
                types = list(map(_checked, types, batch))
        if mixed := [name for name, kind in zip(names, types, strict=True) if kind is None]:
            log.warning(f"Wrote {', '.join(mixed)} as text: no one Parquet type fits the values.")
        stored = [pa.string() if kind is None else kind for kind in types]
        schema = pa.schema(zip(names, stored, strict=True))
        with pq.ParquetWriter(file, schema) as writer:
            for batch in each_batch():
                writer.write_table(pa.table(list(map(_array, batch, types)), schema=schema))


def _widened(known: Any, values: Values) -> Any:
    """The type that holds these values too, or None if only text does."""
    if known is None:
        return None
    try:
        kinds = [known, _own_type(values)]
        if set(kinds) == {pa.date32(), pa.timestamp("us")}:
            return pa.timestamp("us")
        schemas = [pa.schema({"column": kind}) for kind in kinds]
        return pa.unify_schemas(schemas, promote_options="permissive").types[0]
    except _MISFITS:
        return None


def _own_type(values: Values) -> Any:
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values.type
    if isinstance(values, list):
        kinds = set(map(type, values)) - {type(None)}
        if kinds == {date, datetime}:  # A workbook gives a date for a time at midnight.
            return pa.timestamp("us")
        if len(kinds) > 1 and kinds != {int, float}:
            raise TypeError("Arrow would turn True into 1.0, or a number into a date.")
    kind = pa.array(values).type
    pq.ParquetWriter(pa.MockOutputStream(), pa.schema({"column": kind})).close()  # Such as for {}.
    return kind


def _checked(kind: Any, values: Values) -> Any:
    try:
        _array(values, kind)
    except _MISFITS:
        return None
    return kind


def _array(values: Values, kind: Any) -> Any:
    if kind is None:
        texts = (None if value is None else spelled(value) for value in listed(values))
        return pa.array([text and text.encode(errors="backslashreplace") for text in texts], "str")
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values if values.type == kind else values.cast(kind)
    if pa.types.is_timestamp(kind):
        values = [datetime.combine(day, time()) if type(day) is date else day for day in values]
    return pa.array(values, kind)
