"""Vectors on disk, by encoder and text. Losing them costs only time, so no fault here is fatal."""

import inspect
import logging
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
import xxhash

from tclf.base.arrays import Array
from tclf.base.code import digest, hash_source, source_files
from tclf.base.registry import Entry
from tclf.features.encoder import Encoder

_COSTS = "CREATE TABLE IF NOT EXISTS costs (text BLOB PRIMARY KEY, seconds REAL)"
_SCHEMA = "CREATE TABLE IF NOT EXISTS vectors (text BLOB PRIMARY KEY, facets, vector)"
_LOCK_SECONDS = 60


def text_key(text: str) -> bytes:
    return xxhash.xxh3_128_digest(text.encode())


def encoder_key(encoder: Encoder, entry: Entry) -> str:
    """A hash of a pinned encoder's code, its parameters, and the data that its code holds."""
    code = [hash_source(file) for file in source_files(entry)]
    held = [encoder.get_params(), type(encoder).__call__, entry.prototype]
    data = [_hash_data(value, {}) for value in held]
    return digest(entry.name, entry.provider.version, code, data)


def _hash_data(value: Any, seen: dict[int, Any]) -> str:
    """Follows a function to what it reads, such as weights that were loaded on import."""
    import joblib

    if inspect.ismodule(value) or inspect.isclass(value) or id(value) in seen:
        return ""
    if not inspect.isroutine(value):
        # Pickling runs the object's own code, which may raise anything.
        with suppress(Exception):
            return str(joblib.hash(value))
    seen[id(value)] = value
    return digest(*(_hash_data(part, seen) for part in _parts(value)))


def _parts(value: Any) -> list[Any]:
    if inspect.ismethod(value):
        return [value.__self__, value.__func__]
    if isinstance(value, partial):
        return [value.func, *value.args, *value.keywords.values()]
    if not inspect.isfunction(value):
        return list(getattr(value, "__dict__", {}).values())
    used = [value.__globals__.get(name) for name in _names(value.__code__)]
    # Another module's function is known by its source alone.
    named = [v for v in used if not inspect.isfunction(v) or v.__module__ == value.__module__]
    return [*inspect.getclosurevars(value).nonlocals.values(), *named, value.__defaults__]


def _names(code: object) -> Iterator[str]:
    """Those in comprehensions and inner functions too."""
    if inspect.iscode(code):
        yield from code.co_names
        for inner in code.co_consts:
            yield from _names(inner)


class VectorCache:
    """One SQLite file for each encoder. It holds hashes of the texts, never the texts."""

    def __init__(self, key: str | None) -> None:
        folder = os.environ.get("TCLF_CACHE") or platformdirs.user_cache_dir("tclf")
        self._path: Path | None = None
        self.seconds = 0.0
        """How long the vectors that have been loaded or saved took to make."""
        if key and folder != "off":
            self._path = Path(folder).expanduser() / "vectors" / f"{key}.sqlite"

    def load(self, keys: list[bytes]) -> dict[bytes, Array]:
        found = {}
        with self._transaction() as database:
            for key in keys:
                query = database.execute("SELECT facets, vector FROM vectors WHERE text = ?", [key])
                for facets, vector in query:
                    found[key] = np.frombuffer(vector, "<f4").reshape(facets, -1)
                for (seconds,) in database.execute(
                    "SELECT seconds FROM costs WHERE text = ?", [key]
                ):
                    self.seconds += seconds
        return found

    def save(self, keys: list[bytes], vectors: Array, seconds: float = 0.0) -> None:
        self.seconds += seconds
        costs = [(key, seconds / len(keys)) for key in keys]
        pairs = zip(keys, vectors.astype("<f4"), strict=True)
        rows = [(key, len(facets), facets.tobytes()) for key, facets in pairs]
        with self._transaction() as database:
            database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)", rows)
            database.executemany("INSERT OR IGNORE INTO costs VALUES (?, ?)", costs)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        database = self._connect()
        try:
            with closing(database), database:
                yield database
        except sqlite3.Error as error:
            self._give_up(error)

    def _connect(self) -> sqlite3.Connection:
        """Without a file, an empty database that forgets all."""
        try:
            if self._path:
                # Much of a text can be told from its vector.
                self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            database = sqlite3.connect(self._path or ":memory:", timeout=_LOCK_SECONDS)
            database.execute(_SCHEMA)
            database.execute(_COSTS)
        except (sqlite3.Error, OSError) as error:
            self._give_up(error)
            return self._connect()
        return database

    def _give_up(self, error: Exception) -> None:
        logging.getLogger("tclf").warning(
            "Going on without the cache of vectors in %s (%s). Delete that file, or set "
            "TCLF_CACHE to another folder.",
            self._path,
            error,
        )
        self._path = None
