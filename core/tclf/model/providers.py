"""The plugins that a saved model needs, and whether they have changed since it was trained."""

from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any

from tclf.base.code import digest, hash_source, source_files
from tclf.base.component import has_params
from tclf.base.errors import InputError
from tclf.base.registry import DISTRIBUTION, Entry, bundled, current, kind_of, with_files
from tclf.features.encoder import FunctionEncoder
from tclf.features.tokenizer import FunctionTokenizer
from tclf.runtime.archive import Stored

Needed = dict[tuple[str, str], Entry]
"""By a component's kind and name."""


def provenance(component: Any, entries: Iterable[Entry]) -> Stored:
    """What a model file says of where a component came from: `entries`, or an installed plugin."""
    installed = (entry for named in current().entries.values() for entry in named.values())
    entry = _entry_of(component, chain(entries, installed))
    # A loose file is named without its folder, which is no business of the model's users.
    loose = not entry.provider.version
    return {
        "component": entry.name,
        "kind": kind_of(component),
        "provider": Path(entry.provider.name).name if loose else entry.provider.name,
        "module": entry.provider.module,
        "release": entry.provider.version,
        "source": _source_digest(entry),
    }


def needed_entries(manifest: Stored, plugin_files: Iterable[Path | str] | None) -> Needed:
    """Where it can, it loads no plugin but those that the model names."""
    every_plugin, needed = cache(partial(with_files, plugin_files)), Needed()
    for stored in _components(manifest):
        kind, name, provider = stored["kind"], stored["component"], stored["provider"]
        # A classifier's plugin may build on others, and so needs them all.
        alone = provider == DISTRIBUTION and kind != "classifiers" and "module" in stored
        entry = bundled(stored["module"]).entries[kind].get(name) if alone else None
        entry = entry or every_plugin().entries[kind].get(name)
        if entry is None:
            loose = provider.endswith(".py")
            remedy = f"Give that file again with --plugin {provider}" if loose else "Install it"
            raise InputError(
                f"The model needs the {in_words(stored)}, from the plugin {provider}. {remedy}."
            )
        needed[kind, name] = entry
    return needed


def plugin_edits(manifest: Stored, needed: Needed) -> dict[str, str]:
    """For each plugin that differs from the one that trained the model, how it does."""
    edits = {}
    for stored in _components(manifest):
        entry = needed[stored["kind"], stored["component"]]
        if stored.get("source") not in (None, _source_digest(entry)):
            provider, then, now = stored["provider"], stored["release"], entry.provider.version
            change = "has been edited" if then == now else f"has gone from version {then} to {now}"
            edits[provider] = f"The plugin {provider} {change} since the model was trained"
    return edits


def in_words(component: Stored) -> str:
    from tclf.features.specs import NOUNS

    return f"{NOUNS[component['kind']]} {component['component']!r:.60}"


def objects_with(keys: set[str], value: Any) -> Iterator[Stored]:
    """The JSON objects, at any depth, that have all these keys."""
    if isinstance(value, dict) and keys <= value.keys():
        yield value
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from objects_with(keys, inner)


def _entry_of(component: Any, entries: Iterable[Entry]) -> Entry:
    is_wrapped = isinstance(component, FunctionTokenizer | FunctionEncoder)
    function = component._function if is_wrapped else component
    for entry in entries:
        same_class = has_params(function) and type(entry.prototype) is type(function)
        if same_class or entry.prototype is function:
            return entry
    name = getattr(function, "__name__", type(function).__name__)
    raise InputError(
        f"The model cannot be saved: it holds a {name}, which is neither plain data nor "
        "registered by a plugin. A model file has no code, only names; see docs/plugins.md."
    )


def _components(manifest: Stored) -> Iterator[Stored]:
    parts = [manifest["views"], manifest.get("meaning")]
    return objects_with({"component", "kind", "provider", "parameters"}, parts)


def _source_digest(entry: Entry) -> str | None:
    """Of another author's plugin. The bundled ones keep old models' answers in every release."""
    if entry.provider.name == DISTRIBUTION or entry.plugin is None:
        return None
    return digest(sorted(set(map(hash_source, source_files(entry)))))
