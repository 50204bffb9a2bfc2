"""The model in a file that may be replaced at any time."""

import hashlib
import logging
import threading
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from tclf.base.errors import describe
from tclf.model.model import Model
from tclf.serve.messages import Health

log = logging.getLogger("tclf")
SECONDS_BETWEEN_LOOKS = 0.5


class ServedModel:
    """A request that has taken `model` is answered by that one throughout."""

    def __init__(self, path: Path, load: Callable[[Path], Model]) -> None:
        self._path, self._load = path, load
        self._tried = self._seen = self._stamp()
        self.model, self.health = self._loaded()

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
            self.model, self.health = self._loaded()
        except Exception as error:  # Whatever is wrong with the new model, the old one works.
            self.health.reload_error = describe(error)
            log.warning(f"Still serving the old model. {self.health.reload_error}")
        else:
            log.info(f"Now serving the new {self._path}.")

    def _loaded(self) -> tuple[Model, Health]:
        model = self._load(self._path)
        with self._path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        return model, Health(
            status="ok",
            model=self._path.name,
            sha256=digest,
            loaded=datetime.now(UTC).isoformat(timespec="seconds"),
            classes=list(model.classes),
            multilabel=model.multilabel,
            reload_error=None,
        )

    def _stamp(self) -> tuple[int, ...] | None:
        try:
            found = self._path.stat()
        except OSError:
            return None
        return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
