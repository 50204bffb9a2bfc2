"""Finished fits on disk, so that a run that was stopped can go on."""

import json
import logging
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from tclf.base.code import digest
from tclf.base.errors import InputError
from tclf.base.labels import Labels
from tclf.corpus.corpus import Corpus
from tclf.corpus.texts import Texts
from tclf.learning.setup import Setup
from tclf.validation.fingerprints import fingerprints
from tclf.validation.held_out import HeldOut
from tclf.validation.splitter import Splitter

Parts = dict[tuple[Setup, int], HeldOut]
"""Results by setup and split."""
_COLUMNS = "facts, classes, starts, margins, scores"
_SCHEMA = f"CREATE TABLE IF NOT EXISTS fits (key PRIMARY KEY, {_COLUMNS})"


class Store:
    """The results of one cross-validation. Each batch is one transaction: whole, or not there."""

    def __init__(
        self, folder: Path, setups: Sequence[Setup], texts: Texts, splitter: Splitter, *options: Any
    ) -> None:
        """`options` are whatever else the results depend on. Plugins' code is read now."""
        self._path = folder / ".tclf" / "cells.sqlite"
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._classes, self._wanted = splitter.labels.names, len(setups) * len(splitter.splits)
        shared = digest(Corpus("", texts, splitter.labels).fingerprint, *options)
        splits = _split_digests(splitter)
        self._keys = {
            (setup, number): digest(shared, own, split)
            for setup, own in fingerprints(setups).items()
            for number, split in enumerate(splits)
        }

    def load(self) -> Parts:
        query, found = f"SELECT {_COLUMNS} FROM fits WHERE key = ?", {}
        with self._transaction() as database:
            for place, key in self._keys.items():
                if row := database.execute(query, [key]).fetchone():
                    found[place] = _unpack(self._classes, *row)
        if found:
            logging.getLogger("tclf").info(f"Reusing {len(found)} of {self._wanted} stored fits.")
        return found

    def save(self, parts: Parts) -> None:
        """Only successes are kept, so a failure is tried again."""
        rows = [
            (self._keys[place], *_pack(held))
            for place, held in parts.items()
            if held.status == "ok" and place in self._keys
        ]
        with self._transaction() as database:
            database.executemany("INSERT OR REPLACE INTO fits VALUES (?, ?, ?, ?, ?, ?)", rows)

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


def _pack(held: HeldOut) -> tuple[str, bytes, bytes, bytes, bytes]:
    assert held.predicted is not None and held.margins is not None
    predicted: Any = held.predicted.values
    facts = [held.reason, held.terms, held.fit_seconds, held.predict_seconds, held.tuned]
    arrays = (predicted.indices, predicted.indptr) if predicted.ndim == 2 else (predicted, [])
    classes, starts = (np.asarray(array, "<i4").tobytes() for array in arrays)
    margins = held.margins.astype("<f4").tobytes()
    scores = b"" if held.scores is None else held.scores.astype("<f4").tobytes()
    return json.dumps(facts, default=str), classes, starts, margins, scores


def _unpack(
    names: tuple[Any, ...],
    facts: str,
    classes: bytes,
    starts: bytes,
    margins: bytes,
    scores: bytes,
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
        scores=np.frombuffer(scores, "<f4").reshape(-1, len(names)) if scores else None,
        terms=terms,
        fit_seconds=fit_seconds,
        predict_seconds=predict_seconds,
        tuned=tuple(tuned),
    )
