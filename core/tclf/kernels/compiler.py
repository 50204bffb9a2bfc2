"""The one way in which kernels are compiled: cached on disk, without the GIL, and announced."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any

import numba
from numba.core import event

from tclf.kernels.cache import KernelCache

_jit: Any = partial(numba.jit, nopython=True, error_model="numpy", no_cfunc_wrapper=True)


def kernel(function: Callable[..., Any]) -> Any:
    compiled: Any = _jit(nogil=True)(function)
    # If nowhere at all is writable, each process compiles for itself.
    with suppress(RuntimeError):
        compiled._cache = KernelCache(function)
    return compiled


def inline(function: Callable[..., Any]) -> Any:
    """A helper that is compiled into the kernels that call it."""
    return _jit(forceinline=True, no_cpython_wrapper=True)(function)


@cache
def _announce() -> None:
    logging.getLogger("tclf").info("Compiling the fast routines for this machine; done only once.")


class _Announcer(event.Listener):
    def on_start(self, event: Any) -> None:
        if event.data["dispatcher"].py_func.__module__.startswith("tclf."):
            _announce()

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
