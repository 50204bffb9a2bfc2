"""What an exported package offers. It runs only in one, beside the model's file and plugins."""

from collections.abc import Iterable
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any

from .archive import Archive, Stored, open_archive
from .loading import load_linear, load_model, load_terms, load_view
from .model import PortableModel, View
from .terms import TermFinder

MODEL_FILE, PLUGINS, ENCODER = "model.tclf", "plugins", "encoder"


def predict(
    texts: Iterable[str | None],
    top_k: int | None = None,
    min_probability: float | None = None,
    explain: bool = False,
) -> list[dict[str, Any]]:
    """A record with a `label` and a `probability` for each text, as `tclf predict` gives.

    `top_k` adds the likeliest classes as `top`, and `explain` the leading words as `words`.
    The label is None below `min_probability`, which by default is the model's own.
    """
    if isinstance(texts, str | bytes | dict) or len(getattr(texts, "shape", ())) > 1:
        raise TypeError(f"Give the texts as a list or a column, not {type(texts).__name__}.")
    if top_k is not None and top_k < 1:
        raise ValueError(f"top_k must be 1 or more, not {top_k}.")
    if min_probability is not None and not 0 <= min_probability <= 1:
        raise ValueError(f"min_probability must be from 0 to 1, not {min_probability}.")
    return packaged_model().records(list(map(_as_text, texts)), top_k, min_probability, explain)


def explain(text: str, label: Any = None) -> dict[str, Any]:
    """What each word and term adds to the score of `label`, by default the likeliest."""
    model = packaged_model()
    if label is not None and label not in model.classes:
        raise ValueError(f"Unknown class {label!r}. Choose one of `classes`.")
    number = None if label is None else model.classes.index(label)
    return model.explain(_as_text(text), number).record()


@cache
def packaged_model() -> PortableModel:
    with open_archive(Path(__file__).parents[1] / MODEL_FILE) as archive:
        return load_model(archive, _component, partial(_view, archive), edits={})


def _view(archive: Archive, stored: Stored) -> View:
    low, high = stored["ngrams"]
    tokenizer, stop_words = _component(stored["tokenizer"]), frozenset(stored["stop_words"])
    terms = load_terms(archive, archive.array(stored["terms"]).tobytes())
    scorers = [load_linear(archive, one, len(terms), _component) for one in stored["scorers"]]
    finder = TermFinder(tokenizer, (low, high), stop_words)
    return load_view(archive, stored, finder, terms, scorers)


def _component(stored: Stored) -> Any:
    if stored["kind"] == "encoders":
        return import_module(f"..{ENCODER}", __package__).encoder
    plugin = import_module(f"..{PLUGINS}.{stored['module'].rpartition('.')[2]}", __package__)
    component = getattr(plugin, f"tclf_{stored['kind']}")()[stored["component"]]
    vars(component).update(stored["parameters"])
    return component


def _as_text(value: Any) -> str:
    if isinstance(value, str):
        return value.encode(errors="replace").decode()
    if value is None or type(value).__name__ == "NAType" or value != value:
        return ""
    raise TypeError(f"Each text must be a string, not {type(value).__name__}.")
