"""The model in a file that may be replaced at any time."""

import hashlib
import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from tclf.base.errors import describe
from tclf.model.model import Model

log = logging.getLogger("tclf")
SECONDS_BETWEEN_LOOKS = 0.5


@dataclass(frozen=True)
class Loaded:
    model: Model
    sha256: str
    when: str


class WatchedFile:
    """`current` is swapped whole, so a request that took it is answered by one model throughout."""

    def __init__(self, path: Path, load: Callable[[Path], Model]) -> None:
        self.path = path
        self.error: str | None = None
        self._load = load
        self._tried = self._seen = self._stamp()
        self.current = self._loaded()

    def watch(self, stopped: threading.Event) -> None:
        while not stopped.wait(SECONDS_BETWEEN_LOOKS):
            self.look()

    def look(self) -> None:
        """Loads a changed file once it has stayed the same for two looks: it may be half copied."""
        before, self._seen = self._seen, self._stamp()
        if self._seen != before or self._seen == self._tried:
            return
        self._tried = self._seen
        try:
            self.current, self.error = self._loaded(), None
        except Exception as error:  # Whatever is wrong with the new model, the old one works.
            self.error = describe(error)
            log.warning(f"Still serving the old model. {self.error}")
        else:
            log.info(f"Now serving the new {self.path}.")

    def _loaded(self) -> Loaded:
        model = self._load(self.path)
        with self.path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        return Loaded(model, digest, datetime.now(UTC).isoformat(timespec="seconds"))

    def _stamp(self) -> tuple[int, ...] | None:
        try:
            found = self.path.stat()
        except OSError:
            return None
        return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
