"""Components and their fitted state as JSON and arrays. Classes are found by registered name."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from tclf.base.arrays import Array
from tclf.base.component import Component, clone, has_params
from tclf.base.errors import InputError
from tclf.base.registry import Entry, Registry, current, kind_of
from tclf.features.specs import NOUNS
from tclf.features.tokenizer import FunctionTokenizer, as_tokenizer
from tclf.learning.classifier import Classifier
from tclf.learning.learners import Always

_SPARSE = {"csr": sparse.csr_matrix, "csc": sparse.csc_matrix}


class Encoder:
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
            matrix = value if value.format in _SPARSE else value.tocsr()
            parts = [self.array(part) for part in (matrix.data, matrix.indices, matrix.indptr)]
            return {"sparse": matrix.format, "shape": list(map(int, matrix.shape)), "parts": parts}
        if isinstance(value, Always):
            return {"always": True}
        if type(value).__module__.startswith("sklearn."):
            from tclf.model.skops_parts import to_parts

            return to_parts(value, self)
        return self._component(value)

    def _component(self, component: Any) -> dict[str, Any]:
        entry, kind = self._entry(component), kind_of(component)
        params = component.get_params(deep=False) if has_params(component) else {}
        # A loose file is named without its folder, which is no business of the model's users.
        loose = not entry.provider.version
        encoded = {
            "component": entry.name,
            "kind": kind,
            "provider": Path(entry.provider.name).name if loose else entry.provider.name,
            "parameters": {name: self(value) for name, value in params.items()},
        }
        if kind == "classifiers":
            state = {name: value for name, value in vars(component).items() if name not in params}
            if isinstance(component, Classifier):
                state = {name: value for name, value in state.items() if name.endswith("_")}
            encoded["state"] = {name: self(value) for name, value in state.items()}
        return encoded

    def _entry(self, component: Any) -> Entry:
        function = component._function if isinstance(component, FunctionTokenizer) else component
        for entry in self._entries:
            same_class = has_params(function) and type(entry.prototype) is type(function)
            if same_class or entry.prototype is function:
                return entry
        name = getattr(function, "__name__", type(function).__name__)
        raise InputError(
            f"The model cannot be saved: it holds a {name}, which is neither plain data nor "
            "registered by a plugin. A model file has no code, only names; see docs/plugins.md."
        )


class Decoder:
    def __init__(self, arrays: dict[str, Array], registry: Registry) -> None:
        self.arrays, self._registry = arrays, registry
        self.entries: list[Entry] = []

    def __call__(self, value: Any) -> Any:
        match value:
            case list():
                return list(map(self, value))
            case {"array": name}:
                return self.arrays[name]
            case {"scalar": name}:
                return self.arrays[name][()]
            case {"float": text}:
                return float(text)
            case {"tuple": items}:
                return tuple(self(items))
            case {"dict": pairs}:
                return dict(self(pairs))
            case {"sparse": layout, "shape": shape, "parts": parts}:
                matrix = _SPARSE[layout](tuple(self.arrays[name] for name in parts), tuple(shape))
                matrix.check_format(full_check=True)
                return matrix
            case {"always": True}:
                return Always()
            case {"skops": _}:
                from tclf.model.skops_parts import from_parts

                return from_parts(value, self)
            case dict():
                return self._component(value)
        return value

    def _component(self, encoded: dict[str, Any]) -> Any:
        kind, name, provider = encoded["kind"], encoded["component"], encoded["provider"]
        if (entry := self._registry.entries[kind].get(name)) is None:
            loose = provider.endswith(".py")
            remedy = f"Give that file again with --plugin {provider}" if loose else "Install it"
            raise InputError(
                f"The model needs the {NOUNS[kind]} {name!r}, from the plugin {provider}. {remedy}."
            )
        self.entries.append(entry)
        component = clone(entry.prototype)
        component = as_tokenizer(component) if kind == "tokenizers" else component
        try:
            component.set_params(**{key: self(v) for key, v in encoded["parameters"].items()})
            if isinstance(component, Component):
                component.check_params()
        except InputError as error:
            raise InputError(f"In the model's {NOUNS[kind]} {name!r}: {error}") from None
        for key, value in encoded.get("state", {}).items():
            vars(component)[key] = self(value)
        return component
