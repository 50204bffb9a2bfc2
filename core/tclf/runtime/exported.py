"""What an exported package offers."""

from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

from .archive import open_archive
from .loading import Loader, Stored
from .model import PortableModel

MODEL_FILE, PLUGINS, ENCODER = "model.tclf", "plugins", "encoder"


class ExportedModel:
    def __init__(self, package: str, folder: Path) -> None:
        self._package = package
        with open_archive(folder / MODEL_FILE) as archive:
            self._model = PortableModel(**Loader(archive, self._component).parts())
        self.classes = self._model.classes

    def predict(
        self,
        texts: Iterable[str | None],
        top_k: int | None = None,
        min_probability: float | None = None,
        explain: bool = False,
    ) -> list[dict[str, Any]]:
        """A record with a `label` and a `probability` for each text, as `tclf predict` gives.

        `top_k` adds the likeliest classes as `top`, and `explain` the leading words as `words`.
        The label is None below `min_probability`, which by default is the model's own.
        """
        if isinstance(texts, str | bytes | dict) or len(getattr(texts, "shape", "1")) > 1:
            raise TypeError(f"Give the texts as a list or a column, not {type(texts).__name__}.")
        if top_k is not None and top_k < 1:
            raise ValueError(f"top_k must be 1 or more, not {top_k}.")
        if min_probability is not None and not 0 <= min_probability <= 1:
            raise ValueError(f"min_probability must be from 0 to 1, not {min_probability}.")
        return self._model.records(list(map(_as_text, texts)), top_k, min_probability, explain)

    def explain(self, text: str, label: Any = None) -> dict[str, Any]:
        """What each word and term adds to the score of `label`, by default the likeliest."""
        if label is not None and label not in self.classes:
            raise ValueError(f"Unknown class {label!r}. Choose one of `classes`.")
        number = None if label is None else self.classes.index(label)
        return self._model.explain(_as_text(text), number).record()

    def _component(self, stored: Stored) -> Any:
        if stored["kind"] == "encoders":
            return import_module(f"{self._package}.{ENCODER}").encoder
        plugin = import_module(f"{self._package}.{PLUGINS}.{stored['module'].rpartition('.')[2]}")
        component = getattr(plugin, f"tclf_{stored['kind']}")()[stored["component"]]
        vars(component).update(stored["parameters"])
        return component


def _as_text(value: Any) -> str:
    if isinstance(value, str):
        return value.encode(errors="replace").decode()
    if value is None or type(value).__name__ == "NAType" or value != value:
        return ""
    raise TypeError(f"Each text must be a string, not {type(value).__name__}.")
