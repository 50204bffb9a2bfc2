"""Finished fits on disk, so that a run that was stopped can go on."""

import json
import logging
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from tclf.base.code import digest, hash_source
from tclf.base.errors import InputError
from tclf.base.labels import Labels
from tclf.base.registry import Registry
from tclf.corpus.corpus import Corpus
from tclf.corpus.texts import Texts
from tclf.learning.setup import Setup
from tclf.validation.fingerprints import code_hash, fingerprints
from tclf.validation.held_out import HeldOut
from tclf.validation.methods import Method
from tclf.validation.splitter import Splitter

Parts = dict[tuple[Setup, int], HeldOut]
"""Results by setup and split."""
Keys = dict[tuple[Setup, int], str]
_COLUMNS = "facts, classes, starts, margins, scores"
_SCHEMA = f"CREATE TABLE IF NOT EXISTS fits (key PRIMARY KEY, {_COLUMNS})"


class Store:
    """Results by a key of all that they depend on. Each batch is whole, or not there."""

    def __init__(self, folder: Path, registry: Registry) -> None:
        self._path = folder / ".tclf" / "cells.sqlite"
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._hash_file = cache(hash_source)
        # Now, since a loose file that is edited during the run is not the code that is running.
        for entries in registry.entries.values():
            for entry in entries.values():
                if not entry.provider.version:
                    code_hash(entry, self._hash_file)

    def keys(
        self, setups: Sequence[Setup], texts: Texts, splitter: Splitter, metric: str, *options: bool
    ) -> Keys:
        """By setup and split. A setup whose code cannot be traced has none."""
        shared = digest(Corpus("", texts, splitter.labels).fingerprint, options)
        splits, keys = _split_digests(splitter), {}
        for setup, own in fingerprints(setups, self._hash_file).items():
            may_choose = setup.variants or isinstance(setup.classifier, Method)
            for number, split in enumerate(splits):
                keys[setup, number] = digest(shared, own, split, metric if may_choose else None)
        return keys

    def load(self, keys: Keys, classes: tuple[Any, ...]) -> Parts:
        query, found = f"SELECT {_COLUMNS} FROM fits WHERE key = ?", {}
        with self._transaction() as database:
            for place, key in keys.items():
                if row := database.execute(query, [key]).fetchone():
                    found[place] = _unpack(classes, *row)
        if found:
            logging.getLogger("tclf").info(f"Reusing {len(found)} of {len(keys)} stored fits.")
        return found

    def save(self, keys: Keys, parts: Parts) -> None:
        """Only successes are kept, so a failure is tried again."""
        rows = [
            (keys[place], *_pack(held))
            for place, held in parts.items()
            if held.status == "ok" and place in keys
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
