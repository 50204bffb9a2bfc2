"""Components and their fitted state as JSON and arrays. Classes are found by registered name."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from tclf.base.component import Component, clone, has_params
from tclf.base.errors import InputError
from tclf.base.registry import Entry, kind_of
from tclf.features.encoder import as_encoder
from tclf.features.tokenizer import as_tokenizer
from tclf.model.providers import Needed, in_words, provenance
from tclf.runtime.archive import Archive, Stored

_LAYOUTS = ("csr", "csc")


def packed(entries: Sequence[Entry], value: Any) -> Any:
    """As JSON with arrays in it. All but plain values and lists become objects that name a type.

    `entries` are the components that a model was built from, which need not be installed.
    """
    from scipy import sparse

    from tclf.learning.learners import Always

    pack = partial(packed, entries)
    if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
        return {"array" if isinstance(value, np.ndarray) else "scalar": np.asarray(value)}
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": str(value)}
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list):
        return list(map(pack, value))
    if isinstance(value, tuple | set | frozenset):
        return {"tuple": pack(list(value) if isinstance(value, tuple) else sorted(value))}
    if isinstance(value, dict):
        return {"dict": [pack(list(pair)) for pair in value.items()]}
    if sparse.issparse(value):
        matrix = value if value.format in _LAYOUTS else value.tocsr()
        parts = [matrix.data, matrix.indices, matrix.indptr]
        return {"sparse": matrix.format, "shape": list(map(int, matrix.shape)), "parts": parts}
    if isinstance(value, Always):
        return {"always": True}
    if type(value).__module__.startswith("sklearn."):
        from tclf.model.skops_parts import to_parts

        return to_parts(value, pack)
    return provenance(value, entries) | _settings(value, pack)


def unpacked(archive: Archive, needed: Needed, value: Any) -> Any:
    """The inverse of `packed`. It imports no library that the value does not need."""
    unpack = partial(unpacked, archive, needed)
    match value:
        case list():
            return list(map(unpack, value))
        case {"array": name}:
            return archive.array(name)
        case {"scalar": name}:
            return archive.array(name)[()]
        case {"float": text}:
            return float(text)
        case {"tuple": items}:
            return tuple(unpack(items))
        case {"dict": pairs}:
            return dict(unpack(pairs))
        case {"sparse": layout, "shape": shape, "parts": parts} if layout in _LAYOUTS:
            from scipy import sparse

            arrays = tuple(map(archive.array, parts))
            matrix = getattr(sparse, f"{layout}_matrix")(arrays, tuple(shape))
            matrix.check_format(full_check=True)
            return matrix
        case {"always": True}:
            from tclf.learning.learners import Always

            return Always()
        case {"skops": _}:
            from tclf.model.skops_parts import from_parts

            return from_parts(value, unpack)
        case dict():
            return _rebuilt(needed[value["kind"], value["component"]], value, unpack)
    return value


def _settings(component: Any, pack: Callable[[Any], Any]) -> Stored:
    """Its parameters and, for a classifier, what it has learned."""
    from tclf.learning.classifier import Classifier

    params = component.get_params(deep=False) if has_params(component) else {}
    stored = {"parameters": {name: pack(value) for name, value in params.items()}}
    if kind_of(component) == "classifiers":
        state = {name: value for name, value in vars(component).items() if name not in params}
        if isinstance(component, Classifier):
            state = {name: value for name, value in state.items() if name.endswith("_")}
        stored["state"] = {name: pack(value) for name, value in state.items()}
    return stored


def _rebuilt(entry: Entry, stored: Stored, unpack: Callable[[Any], Any]) -> Any:
    component = clone(entry.prototype)
    if stored["kind"] == "tokenizers":
        component = as_tokenizer(component)
    elif stored["kind"] == "encoders":
        component = as_encoder(component)
    parameters = {name: unpack(value) for name, value in stored["parameters"].items()}
    try:
        component.set_params(**parameters)
        if isinstance(component, Component):
            component.check_params()
    except InputError as error:
        raise InputError(f"In the model's {in_words(stored)}: {error!s:.250}") from None
    for name, value in stored.get("state", {}).items():
        vars(component)[name] = unpack(value)
    return component
