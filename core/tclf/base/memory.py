"""Refusing, before it starts, work that cannot fit in memory."""

import os
from pathlib import Path

from tclf.base.errors import InputError

GB = 1 << 30
_SURELY_FITS = GB // 16


def memory_limit() -> int:
    """Bytes that one run may use: TCLF_MEMORY_GB, or else the machine's or container's memory."""
    if stated := os.environ.get("TCLF_MEMORY_GB"):
        try:
            return int(float(stated) * GB)
        except ValueError:
            raise InputError(f"TCLF_MEMORY_GB must be a number, not {stated!r}.") from None
    import psutil

    container = Path("/sys/fs/cgroup/memory.max")
    cap = container.read_text().strip() if container.exists() else ""
    total = int(psutil.virtual_memory().total)
    return min(total, int(cap)) if cap.isdigit() else total


def require_memory(needed: float, job: str, remedy: str) -> None:
    if needed > _SURELY_FITS and needed > (limit := memory_limit()):
        raise InputError(
            f"{job} needs about {needed / GB:.1f} GB of memory, and there is {limit / GB:.1f} GB. "
            + remedy
        )
