"""Compiled kernels on disk, which no change to any file in this folder survives.

Numba's own cache watches only the file that a kernel is in, and not those of its helpers.
"""

import logging
import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
import xxhash
from numba.core import caching, config, serialize
from numba.core.runtime import rtsys

from tclf.base.files import atomic_write


@cache
def _sources() -> bytes:
    digest = xxhash.xxh3_128(f"{numba.__version__} {llvmlite.__version__}".encode())
    for path in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(path.read_bytes())
    return digest.digest()


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""


@cache
def _announce(marker: Path) -> None:
    """Once for each install. Later commands compile the few kernels that they add in silence."""
    if _read(marker) != _sources():
        logging.getLogger("tclf").info(
            "Compiling the fast routines, which are kept for later runs."
        )
        with suppress(OSError):
            marker.write_bytes(_sources())


class KernelCache(caching.FunctionCache):
    """One file for each kernel, signature and processor. There is no index to race for."""

    def __init__(self, function: Callable[..., Any]) -> None:
        # Where the install is read-only, Numba picks the user's cache folder.
        super().__init__(function)
        self._stem = f"{function.__module__.rpartition('.')[2]}.{function.__name__}"
        self._stamp = _sources()

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first load all that it needs to compile, which takes a quarter of a second.
        rtsys.initialize(context)
        stored = _read(self._path(signature, context.codegen()))
        seal, code = stored[: len(self._stamp)], stored[len(self._stamp) :]
        if seal == self._seal(code):
            return self._impl.rebuild(context, pickle.loads(code))
        _announce(Path(self.cache_path, "announced"))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # As when bounds are checked.
            return
        code = serialize.dumps(self._impl.reduce(compiled))
        # A full disk costs the next run some time, and is no reason to stop this one.
        with suppress(OSError), atomic_write(self._path(signature, compiled.codegen)) as file:
            file.write(self._seal(code) + code)

    def _seal(self, code: bytes) -> bytes:
        """Broken by a change to the sources, or by damage to the file."""
        return xxhash.xxh3_128_digest(self._stamp + code)

    def _path(self, signature: Any, codegen: Any) -> Path:
        checked = getattr(config, "BOUNDSCHECK", None)
        variant = signature, codegen.magic_tuple(), config.PYVERSION, checked
        name = f"{self._stem}-{xxhash.xxh3_64_hexdigest(repr(variant).encode())}.nbc"
        return Path(self.cache_path, name)
