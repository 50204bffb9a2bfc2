"""Sizes that no real corpus reaches. Input past them is refused."""

from tclf.base.errors import InputError

MB = 1 << 20

TEXT_BYTES = 64 * MB
CLASSES = 20_000
UNPACKED_FREELY = 256 * MB
UNPACKING_RATIO = 500
"""Past `UNPACKED_FREELY`, how many times its own size an archive may unpack to. Text gives 3-20."""


def long_text(what: str) -> InputError:
    return InputError(f"{what} is over the limit of {TEXT_BYTES // MB} MB for one text.")


def check_unpacking(packed: int, unpacked: int) -> None:
    if unpacked > max(UNPACKED_FREELY, UNPACKING_RATIO * packed):
        raise InputError(
            f"it unpacks to more than the limit of {UNPACKING_RATIO} times its size. "
            "If it is sound, unpack it first."
        )
