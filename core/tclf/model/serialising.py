"""Components and their fitted state as JSON and arrays. Classes are found by registered name."""

import logging
import math
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from tclf.base.arrays import Array
from tclf.base.code import digest, hash_source, source_files
from tclf.base.component import Component, clone, has_params
from tclf.base.errors import InputError
from tclf.base.registry import DISTRIBUTION, Entry, Registry, bundled, current, kind_of, with_files
from tclf.features.encoder import FunctionEncoder, as_encoder
from tclf.features.tokenizer import FunctionTokenizer, as_tokenizer
from tclf.runtime.archive import Archive, ModelError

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

    def _component(self, component: Any) -> dict[str, Any]:
        from tclf.learning.classifier import Classifier

        entry, kind = self._entry(component), kind_of(component)
        params = component.get_params(deep=False) if has_params(component) else {}
        # A loose file is named without its folder, which is no business of the model's users.
        loose = not entry.provider.version
        encoded = {
            "component": entry.name,
            "kind": kind,
            "provider": Path(entry.provider.name).name if loose else entry.provider.name,
            "module": entry.provider.module,
            "release": entry.provider.version,
            "source": _source_digest(entry),
            "parameters": {name: self(value) for name, value in params.items()},
        }
        if kind == "classifiers":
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


class Unpacker:
    """The inverse of `Packer`. It loads no plugin and no library that the model does not need."""

    def __init__(self, archive: Archive, plugin_files: Iterable[Path | str] | None) -> None:
        self._archive, self._plugin_files = archive, plugin_files
        self.entries: list[Entry] = []
        self._edits: dict[str, str] = {}

    def edit_to(self, encoded: dict[str, Any]) -> str:
        """How a component's plugin differs from the one that trained the model, if at all."""
        return self._edits.get(encoded["provider"], "")

    def warn_of_edits(self) -> None:
        for edit in self._edits.values():
            logging.getLogger("tclf").warning(
                f"{edit}. It passes the model's own checks, but those cannot try every text."
            )

    def __call__(self, value: Any) -> Any:
        match value:
            case list():
                return list(map(self, value))
            case {"array": name}:
                return self._archive.array(name)
            case {"scalar": name}:
                return self._archive.array(name)[()]
            case {"float": text}:
                return float(text)
            case {"tuple": items}:
                return tuple(self(items))
            case {"dict": pairs}:
                return dict(self(pairs))
            case {"sparse": layout, "shape": shape, "parts": parts} if layout in _LAYOUTS:
                from scipy import sparse

                arrays = tuple(map(self._archive.array, parts))
                matrix = getattr(sparse, f"{layout}_matrix")(arrays, tuple(shape))
                matrix.check_format(full_check=True)
                return matrix
            case {"always": True}:
                from tclf.learning.learners import Always

                return Always()
            case {"skops": _}:
                from tclf.model.skops_parts import from_parts

                return from_parts(value, self)
            case dict():
                return self._component(value)
        return value

    def _component(self, encoded: dict[str, Any]) -> Any:
        entry = self._entry(encoded)
        self.entries.append(entry)
        self._note_edit(entry, encoded)
        component = clone(entry.prototype)
        component = as_tokenizer(component) if encoded["kind"] == "tokenizers" else component
        component = as_encoder(component) if encoded["kind"] == "encoders" else component
        try:
            component.set_params(**{key: self(v) for key, v in encoded["parameters"].items()})
            if isinstance(component, Component):
                component.check_params()
        except InputError as error:
            raise ModelError(f"In the model's {_named(encoded)}: {error}") from None
        for key, value in encoded.get("state", {}).items():
            vars(component)[key] = self(value)
        return component

    def _entry(self, encoded: dict[str, Any]) -> Entry:
        kind, name, provider = encoded["kind"], encoded["component"], encoded["provider"]
        # A classifier's plugin may build on others, and so needs them all.
        alone = provider == DISTRIBUTION and kind != "classifiers" and "module" in encoded
        if alone and (entry := bundled(encoded["module"]).entries[kind].get(name)):
            return entry
        if entry := self._registry.entries[kind].get(name):
            return entry
        loose = provider.endswith(".py")
        remedy = f"Give that file again with --plugin {provider}" if loose else "Install it"
        raise ModelError(
            f"The model needs the {_named(encoded)}, from the plugin {provider}. {remedy}."
        )

    @cached_property
    def _registry(self) -> Registry:
        try:
            return with_files(self._plugin_files)
        except InputError as error:
            raise ModelError(str(error)) from None

    def _note_edit(self, entry: Entry, encoded: dict[str, Any]) -> None:
        if encoded.get("source") in (None, _source_digest(entry)):
            return
        provider, then, now = encoded["provider"], encoded["release"], entry.provider.version
        change = "has been edited" if then == now else f"has gone from version {then} to {now}"
        self._edits[provider] = f"The plugin {provider} {change} since the model was trained"


def _named(encoded: dict[str, Any]) -> str:
    from tclf.features.specs import NOUNS

    return f"{NOUNS[encoded['kind']]} {encoded['component']!r}"


def _source_digest(entry: Entry) -> str | None:
    """Of another author's plugin. The bundled ones keep old models' answers in every release."""
    if entry.provider.name == DISTRIBUTION or entry.plugin is None:
        return None
    return digest(sorted(set(map(hash_source, source_files(entry)))))
