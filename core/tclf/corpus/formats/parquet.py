"""Parquet."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from tclf.base.errors import InputError, describe
from tclf.corpus import limits
from tclf.corpus.table import SAMPLE_ROWS, Batch, Table
from tclf.corpus.texts import CHUNK_BYTES


def read(file: IO[bytes]) -> Table:
    from pyarrow import parquet

    with _explained():
        content = parquet.ParquetFile(file, buffer_size=limits.MB, pre_buffer=False)
        names, meta = content.schema_arrow.names, content.metadata
        size = sum(meta.row_group(at).total_byte_size for at in range(meta.num_row_groups))
        limits.check_unpacking(file.seek(0, 2), size)
        rows = min(CHUNK_BYTES * meta.num_rows // (size + 1) + 1, 8192)
        first = next(content.iter_batches(min(rows, SAMPLE_ROWS)), None)
        sample = list(zip(*map(_values, first.columns), strict=True)) if first else []

    def batches(wanted: list[int]) -> Iterator[Batch]:
        with _explained():
            for batch in content.iter_batches(rows, columns=list({names[at] for at in wanted})):
                columns = [batch[names[at]] for at in wanted]
                yield [column if _is_text(column) else _values(column) for column in columns]

    return Table("Parquet", names, sample, batches, whole=len(sample) == meta.num_rows)


def _is_text(column: Any) -> bool:
    column.validate(full=True)  # The reader itself does not check that strings are UTF-8.
    return str(column.type) in ("string", "large_string") and not column.null_count


def _values(column: Any) -> list[Any]:
    # Python's own times cannot hold nanoseconds.
    timed = str(column.type).startswith(("time", "duration"))
    return (column.cast("string") if timed else column).to_pylist()


@contextmanager
def _explained() -> Iterator[None]:
    from pyarrow import ArrowException

    try:
        yield
    except (ArrowException, OSError, UnicodeError, KeyError) as error:
        raise InputError(f"this Parquet file is damaged ({describe(error)}).") from None
