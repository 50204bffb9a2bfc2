"""The one way in which kernels are compiled: cached on disk, and without the GIL."""

import logging
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numba
from numba.core import event

from tclf.base import clock
from tclf.kernels.cache import KernelCache

_jit: Any = partial(numba.jit, nopython=True, error_model="numpy", no_cfunc_wrapper=True)


def kernel(function: Callable[..., Any]) -> Any:
    """It works in arrays that it is given. Making none, it compiles sooner."""
    return _cached(_jit(nogil=True, _nrt=False)(function))


def allocating_kernel(function: Callable[..., Any]) -> Any:
    """One that may make arrays of its own."""
    return _cached(_jit(nogil=True)(function))


def inline(function: Callable[..., Any]) -> Any:
    """A helper that is compiled into the kernels that call it."""
    return _jit(forceinline=True, no_cpython_wrapper=True, _nrt=False)(function)


def _cached(compiled: Any) -> Any:
    try:
        compiled._cache = KernelCache(compiled.py_func)
    except RuntimeError:
        _say_that_nothing_is_kept()
    return compiled


@cache
def _say_that_nothing_is_kept() -> None:
    logging.getLogger("tclf").info(
        "No cache folder is writable, so each run compiles. Name one in NUMBA_CACHE_DIR."
    )


class _ClockStopper(event.Listener):
    """Waiting for the compiler is no part of what a fit costs."""

    def on_start(self, event: Any) -> None:
        clock.pause()

    def on_end(self, event: Any) -> None:
        clock.resume()


event.register("numba:compiler_lock", _ClockStopper())
