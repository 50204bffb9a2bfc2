"""Finished fits on disk, so that a run that was stopped can go on."""

import json
import logging
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from tclf.base.code import digest
from tclf.base.errors import InputError
from tclf.base.labels import Labels
from tclf.learning.setup import Setup
from tclf.validation.fingerprints import Fingerprints
from tclf.validation.held_out import HeldOut
from tclf.validation.splitter import Splitter

_SCHEMA = "CREATE TABLE IF NOT EXISTS parts (key PRIMARY KEY, facts, classes, starts, margins)"


class Store:
    """Results by setup and split. Each batch is one SQLite transaction: whole, or not there."""

    def __init__(self, folder: Path, fingerprints: Fingerprints, *context: Any) -> None:
        """`context` is what results depend on besides the setup and the splitter."""
        self._path = folder / ".tclf" / "cells.sqlite"
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._context = digest(*context)
        self._of_setup = cache(fingerprints.of)
        self._of_splits = cache(_split_digests)

    def load(self, setups: Sequence[Setup], splitter: Splitter) -> dict[tuple[Setup, int], HeldOut]:
        query = "SELECT facts, classes, starts, margins FROM parts WHERE key = ?"
        places = [(setup, split) for setup in setups for split in range(len(splitter.splits))]
        found = {}
        with self._transaction() as database:
            for place in places:
                if row := database.execute(query, [self._key(*place, splitter)]).fetchone():
                    found[place] = _unpack(splitter.labels.names, *row)
        if found:
            logging.getLogger("tclf").info(f"Reusing {len(found)} of {len(places)} stored fits.")
        return found

    def save(self, parts: Mapping[tuple[Setup, int], HeldOut], splitter: Splitter) -> None:
        """Only successes are kept, so a failure is tried again."""
        rows = [
            (key, *_pack(held))
            for place, held in parts.items()
            if held.status == "ok" and (key := self._key(*place, splitter))
        ]
        with self._transaction() as database:
            database.executemany("INSERT OR REPLACE INTO parts VALUES (?, ?, ?, ?, ?)", rows)

    def _key(self, setup: Setup, split: int, splitter: Splitter) -> str | None:
        own = self._of_setup(setup)
        return own and digest(self._context, own, self._of_splits(splitter)[split])

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._path, timeout=60)) as database, database:
                database.execute(_SCHEMA)
                yield database
        except sqlite3.OperationalError as error:
            raise InputError(
                f"Cannot store results in {self._path}: {error}. Finished fits are kept; "
                "once there is room, the same command goes on from them."
            ) from None
        except sqlite3.DatabaseError as error:
            raise InputError(
                f"{self._path} is damaged ({error}). Delete it to start over."
            ) from None


def _split_digests(splitter: Splitter) -> list[str]:
    """Inner splits follow from the rule, and a draw from the split's number."""
    labels = splitter.labels
    rule = digest(
        labels.names,
        labels.weights,
        splitter.units,
        splitter.copies,
        splitter.times,
        splitter.seed,
        splitter.pooled,
    )
    return [digest(rule, at, split.train, split.test) for at, split in enumerate(splitter.splits)]


def _pack(held: HeldOut) -> tuple[str, bytes, bytes, bytes]:
    assert held.predicted is not None and held.margins is not None
    predicted: Any = held.predicted.values
    facts = [held.reason, held.terms, held.fit_seconds, held.predict_seconds, held.tuned]
    arrays = (predicted.indices, predicted.indptr) if predicted.ndim == 2 else (predicted, [])
    classes, starts = (np.asarray(array, "<i4").tobytes() for array in arrays)
    return json.dumps(facts, default=str), classes, starts, held.margins.astype("<f4").tobytes()


def _unpack(
    names: tuple[Any, ...], facts: str, classes: bytes, starts: bytes, margins: bytes
) -> HeldOut:
    reason, terms, fit_seconds, predict_seconds, tuned = json.loads(facts)
    values = np.frombuffer(classes, "<i4")
    if starts:
        indptr = np.frombuffer(starts, "<i4")
        arrays, shape = (np.ones(len(values), bool), values, indptr), (len(indptr) - 1, len(names))
        values = sparse.csr_matrix(arrays, shape=shape, copy=True)
    return HeldOut(
        reason=reason,
        predicted=Labels(names, values),
        margins=np.frombuffer(margins, "<f4"),
        terms=terms,
        fit_seconds=fit_seconds,
        predict_seconds=predict_seconds,
        tuned=tuple(tuned),
    )
