"""Writing files so that a crash or a full disk never leaves half of one."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from tclf.base.errors import InputError

_LETTERS_IN_A_DRAFT = 50
"""Of the file's name, so that a draft's stays within 255 bytes in any script."""


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """A binary file that replaces `path` only once it is whole."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is a folder or a device. Name a file to write.")
    target = path.resolve()  # A link stays a link.
    draft = target.with_name(f".{target.name[:_LETTERS_IN_A_DRAFT]}.{uuid4().hex[:8]}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():  # A private file stays private.
                with suppress(PermissionError):
                    shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        if error.filename in (None, str(draft)):
            error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


def require_folder_of(path: Path) -> None:
    """For before the work, which should not end with nowhere to go."""
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")


def protect_inputs(output: Path, inputs: Iterable[str | os.PathLike[str]]) -> None:
    """Refuses an output that would replace an input: a file, one in a folder, or - for stdin."""
    if output.exists() and any(_is_read_from(output, source) for source in inputs):
        raise InputError(f"Writing {output} would replace an input. Give -o another name.")


def _is_read_from(output: Path, source: str | os.PathLike[str]) -> bool:
    try:
        read = os.fstat(0) if source == "-" else Path(source).expanduser().stat()
    except OSError:
        return False
    places = [output, *output.resolve().parents]
    return any(os.path.samestat(read, place.stat()) for place in places)
