"""Refusing, before it starts, work that cannot fit in memory."""

import os
import re
from pathlib import Path

from tclf.base.errors import InputError

GB = 1 << 30
_SURELY_FITS = GB // 16
_NO_ROOM = re.compile(
    r"(?i)failed to map|start new thread|allocate|bad_alloc|without (an )?exception"
)


def memory_limit() -> int:
    """Bytes that one run may use: TCLF_MEMORY_GB, or else the machine's or container's memory."""
    if stated := os.environ.get("TCLF_MEMORY_GB"):
        try:
            return int(float(stated) * GB)
        except (ValueError, OverflowError):
            raise InputError(f"TCLF_MEMORY_GB must be a number, not {stated!r}.") from None
    import psutil

    container = Path("/sys/fs/cgroup/memory.max")
    cap = container.read_text().strip() if container.exists() else ""
    total = int(psutil.virtual_memory().total)
    total = min(total, int(cap)) if cap.isdigit() else total
    if allowed := address_limit():
        return min(total, max(allowed - int(psutil.Process().memory_info().vms), 0))
    return total


def address_limit() -> int | None:
    """What `ulimit -v` allows, in bytes."""
    if os.name != "posix":
        return None
    import resource

    allowed = resource.getrlimit(resource.RLIMIT_AS)[0]
    return None if allowed == resource.RLIM_INFINITY else allowed


def ran_out_of_memory(error: BaseException | None) -> bool:
    """Under `ulimit -v`, what fails first is often the loading of a library, or a new thread."""
    while error is not None:
        if isinstance(error, MemoryError) or (address_limit() and _NO_ROOM.search(str(error))):
            return True
        error = error.__cause__ or error.__context__
    return False


def require_memory(needed: float, job: str, remedy: str) -> None:
    if needed > _SURELY_FITS and needed > (limit := memory_limit()):
        raise InputError(
            f"{job} needs about {needed / GB:.1f} GB of memory, and there is {limit / GB:.1f} GB. "
            + remedy
        )
