"""Components and their fitted state as JSON and arrays. Classes are found by registered name."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from tclf.base.arrays import Array
from tclf.base.component import Component, clone, has_params
from tclf.base.errors import InputError
from tclf.base.registry import Entry, current
from tclf.features.encoder import FunctionEncoder, as_encoder
from tclf.features.tokenizer import FunctionTokenizer, as_tokenizer
from tclf.model.providers import Needed, in_words, provenance
from tclf.runtime.archive import Archive, Stored

_LAYOUTS = ("csr", "csc")


class Packer:
    """Plain values and lists stay as they are. All else becomes an object that names its type."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self.arrays: dict[str, Array] = {}
        installed = (entry for named in current().entries.values() for entry in named.values())
        self._entries = [*entries, *installed]

    def array(self, array: Array) -> str:
        name = f"{len(self.arrays)}.npy"
        self.arrays[name] = array
        return name

    def __call__(self, value: Any) -> Any:
        from scipy import sparse

        from tclf.learning.learners import Always

        if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
            kind = "array" if isinstance(value, np.ndarray) else "scalar"
            return {kind: self.array(np.asarray(value))}
        if isinstance(value, float) and not math.isfinite(value):
            return {"float": str(value)}
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, list):
            return list(map(self, value))
        if isinstance(value, tuple | set | frozenset):
            return {"tuple": self(list(value) if isinstance(value, tuple) else sorted(value))}
        if isinstance(value, dict):
            return {"dict": [self(list(pair)) for pair in value.items()]}
        if sparse.issparse(value):
            matrix = value if value.format in _LAYOUTS else value.tocsr()
            parts = [self.array(part) for part in (matrix.data, matrix.indices, matrix.indptr)]
            return {"sparse": matrix.format, "shape": list(map(int, matrix.shape)), "parts": parts}
        if isinstance(value, Always):
            return {"always": True}
        if type(value).__module__.startswith("sklearn."):
            from tclf.model.skops_parts import to_parts

            return to_parts(value, self)
        return self._component(value)

    def _component(self, component: Any) -> Stored:
        from tclf.learning.classifier import Classifier

        params = component.get_params(deep=False) if has_params(component) else {}
        encoded = provenance(self._entry(component), component)
        encoded["parameters"] = {name: self(value) for name, value in params.items()}
        if encoded["kind"] == "classifiers":
            state = {name: value for name, value in vars(component).items() if name not in params}
            if isinstance(component, Classifier):
                state = {name: value for name, value in state.items() if name.endswith("_")}
            encoded["state"] = {name: self(value) for name, value in state.items()}
        return encoded

    def _entry(self, component: Any) -> Entry:
        is_wrapped = isinstance(component, FunctionTokenizer | FunctionEncoder)
        function = component._function if is_wrapped else component
        for entry in self._entries:
            same_class = has_params(function) and type(entry.prototype) is type(function)
            if same_class or entry.prototype is function:
                return entry
        name = getattr(function, "__name__", type(function).__name__)
        raise InputError(
            f"The model cannot be saved: it holds a {name}, which is neither plain data nor "
            "registered by a plugin. A model file has no code, only names; see docs/plugins.md."
        )


def unpacked(archive: Archive, needed: Needed, value: Any) -> Any:
    """The inverse of `Packer`. It imports no library that the value does not need."""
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
        raise InputError(f"In the model's {in_words(stored)}: {error}") from None
    for name, value in stored.get("state", {}).items():
        vars(component)[name] = unpack(value)
    return component
