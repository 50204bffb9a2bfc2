"""Finished cells on disk, so that a run that was stopped can go on."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from tclf.base.errors import InputError
from tclf.validation.tasks import Part

_SCHEMA = "CREATE TABLE IF NOT EXISTS parts (key PRIMARY KEY, facts, classes, starts, margins)"


class Store:
    """Each batch of parts is one SQLite transaction: it is there whole, or not at all."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / ".tclf" / "cells.sqlite"
        self._path.parent.mkdir(parents=True, exist_ok=True)

    def load(self, keys: Iterable[str]) -> dict[str, Part]:
        query = "SELECT facts, classes, starts, margins FROM parts WHERE key = ?"
        with self._transaction() as database:
            rows = {key: database.execute(query, [key]).fetchone() for key in keys}
        return {key: _unpack(*row) for key, row in rows.items() if row}

    def save(self, parts: dict[str, Part]) -> None:
        """Only successes are kept, so a failure is tried again."""
        rows = [(key, *_pack(part)) for key, part in parts.items() if part.status == "ok"]
        with self._transaction() as database:
            database.executemany("INSERT OR REPLACE INTO parts VALUES (?, ?, ?, ?, ?)", rows)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._path, timeout=60)) as database, database:
                database.execute(_SCHEMA)
                yield database
        except sqlite3.OperationalError as error:
            raise InputError(
                f"Cannot store results in {self._path}: {error}. Finished cells are kept; "
                "once there is room, the same command goes on from them."
            ) from None
        except sqlite3.DatabaseError as error:
            raise InputError(
                f"{self._path} is damaged ({error}). Delete it to start over."
            ) from None


def _pack(part: Part) -> tuple[str, bytes, bytes, bytes]:
    predicted: Any = part.predicted
    margins = part.margins
    assert predicted is not None and margins is not None
    facts = [part.reason, part.terms, part.seconds, part.tuned, predicted.shape]
    arrays = (predicted.indices, predicted.indptr) if predicted.ndim == 2 else (predicted, [])
    classes, starts = (np.asarray(array, "<i4").tobytes() for array in arrays)
    return json.dumps(facts, default=str), classes, starts, margins.astype("<f4").tobytes()


def _unpack(facts: str, classes: bytes, starts: bytes, margins: bytes) -> Part:
    reason, terms, seconds, tuned, shape = json.loads(facts)
    predicted = np.frombuffer(classes, "<i4")
    if starts:
        arrays = np.ones(len(predicted), bool), predicted, np.frombuffer(starts, "<i4")
        predicted = sparse.csr_matrix(arrays, shape=shape, copy=True)
    return Part("ok", reason, predicted, np.frombuffer(margins, "<f4"), terms, seconds, tuned)
