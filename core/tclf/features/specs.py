"""From what a user types, such as `tf-igm:lam=5` or `tf-*`, to configured components."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from itertools import product
from pathlib import Path
from typing import Any

from tclf.base.component import Component, check_value, clone, has_params, parse_value
from tclf.base.errors import InputError, describe, unknown_name
from tclf.base.registry import Entry, Kind, Registry, current, kind_of, mismatch
from tclf.features.encoder import as_encoder
from tclf.features.tokenizer import as_tokenizer

NOUNS: dict[Kind, str] = {
    "tokenizers": "tokenizer",
    "weightings": "scheme",
    "selectors": "selector",
    "classifiers": "classifier",
    "encoders": "encoder",
}
_ALWAYS_TEXT = ("positive", "model", "revision", "sha256")
_ITEM_END = re.compile(r",(?!\s*[-+.\d][-+.\deE]*\s*(?:[,:]|$))")
"""A comma, unless a bare number follows it, which is one more value of the last parameter."""
ANY_MODEL = "pretrained"
"""The encoder that is meant where a model on a hub, or a folder, stands for a name."""
ENCODERS_INSTALL = "pip install ./plugins/tclf-encoders"


@dataclass(frozen=True, eq=False)
class Spec:
    """A configured component, with the label that results show for it."""

    label: str
    component: Any
    entries: tuple[Entry, ...] = ()
    """The registered names it was built from, outermost first. Empty for a user's own object."""
    text: str = ""
    """The name and inline parameters that it was built from."""

    def labelled(self, label: str) -> "Spec":
        return replace(self, label=label)


def create(kind: Kind, spec: str) -> Any:
    """The installed component that `spec` names, as in `create("weightings", "tf-igm:lam=5")`."""
    return choose(kind, spec, current()).component


def choose_many(
    kind: Kind, named: Any, registry: Registry, defaults: Mapping[str, Any] | None = None
) -> list[Spec]:
    """Specs from a comma-separated string, an object, a list of those, or a dict by label."""
    if isinstance(named, Mapping):
        return [
            choose(kind, item, registry, defaults).labelled(str(label))
            for label, item in named.items()
        ]
    if isinstance(named, str) or has_params(named) or not isinstance(named, Iterable):
        named = [named]
    specs: dict[str, Spec] = {}
    for item in named:
        for one in expand(kind, item, registry) if isinstance(item, str) else [item]:
            spec = choose(kind, one, registry, defaults)
            if spec.label in specs and not isinstance(one, str):
                spec = spec.labelled(f"{spec.label} #{len(specs) + 1}")
            specs.setdefault(spec.label, spec)
    if not specs:
        raise InputError(f"Name at least one {NOUNS[kind]}.")
    return list(specs.values())


def choose(
    kind: Kind, spec: Any, registry: Registry, defaults: Mapping[str, Any] | None = None
) -> Spec:
    """`defaults` apply where the component has such a parameter; inline ones win."""
    if isinstance(spec, Spec):
        return spec
    if isinstance(spec, str):
        name, *settings = spec.strip().split(":")
        if kind == "encoders" and _names_a_model(name, registry):
            name, settings = ANY_MODEL, [f"model={name}", *settings]
        entries = [_entry(kind, name, registry)]
        label, component = spec.strip(), clone(entries[0].prototype)
    elif problem := mismatch(kind, spec):
        raise InputError(f"The {NOUNS[kind]} {spec!r} {problem}.")
    else:
        settings, entries, component = [], [], clone(spec)
        label = getattr(spec, "__name__", None) or " ".join(repr(spec).split()).removesuffix("()")
    if kind == "tokenizers":
        component = as_tokenizer(component)
    elif kind == "encoders":
        component = as_encoder(component)
    try:
        _set_defaults(component, defaults or {})
        for setting in settings:
            entries += _apply(kind, component, setting, registry, defaults or {})
        check_component(component)
    except (ValueError, TypeError) as error:
        cause = describe(error).removeprefix("InvalidParameterError: ")
        raise InputError(f"In {NOUNS[kind]} {label!r}: {cause}") from None
    return Spec(label, component, tuple(entries), label if entries else "")


def parameter_key(component: Any, name: str) -> str | None:
    """The `set_params` key for a name, looking inside wrapped components too."""
    keys = component.get_params(deep=True) if has_params(component) else {}
    matches = [key for key in keys if key == name or key.lower().split("__")[-1] == name.lower()]
    return min(matches, key=len, default=None)


def expand(kind: Kind, text: str, registry: Registry) -> list[str]:
    """The specs in a list, with groups, globs and lists of parameter values spelled out."""
    entries, specs = registry.entries[kind], []
    for item in _items(text):
        pattern, colon, settings = item.partition(":")
        if kind == "weightings" and pattern in ("supervised", "unsupervised"):
            wanted = pattern == "supervised"
            names = [name for name in entries if entries[name].prototype.supervised == wanted]
        else:
            glob = "*" if pattern == "all" else pattern
            names = [name for name in entries if fnmatchcase(name, glob) and name != ANY_MODEL]
        specs += [name + colon + settings for name in names] or [item]
    return specs


def _names_a_model(name: str, registry: Registry) -> bool:
    return name not in registry.entries["encoders"] and ("/" in name or Path(name).is_dir())


def _items(text: str) -> Iterator[str]:
    """In `tf-igm:lam=3,5` and `tf-rf:local=tf|log`, each value makes an item."""
    for item in _ITEM_END.split(text):
        name, *settings = item.strip().split(":")
        choices = []
        for setting in settings:
            key, equals, values = setting.partition("=")
            listed = [values] if key in _ALWAYS_TEXT else re.split(r"\s*[,|]\s*", values)
            choices.append([key + equals + value for value in listed])
        if name:
            yield from (":".join([name, *chosen]) for chosen in product(*choices))


def _entry(kind: Kind, name: str, registry: Registry) -> Entry:
    entries = registry.entries[kind]
    if kind == "encoders" and name not in entries and ANY_MODEL not in entries:
        raise InputError(
            f"Unknown encoder {name!r}. Pretrained ones, such as minilm, are a separate install: "
            f"run `{ENCODERS_INSTALL}` in tclf's source folder. `tclf plugins list` shows the rest."
        )
    if name not in entries:
        raise unknown_name(NOUNS[kind], name, entries, "`tclf plugins list` shows them all.")
    return entries[name]


def _set_defaults(component: Any, defaults: Mapping[str, Any]) -> None:
    for name, value in defaults.items():
        if value is not None and (key := parameter_key(component, name)):
            component.set_params(**{key: value})


def _apply(
    kind: Kind, component: Any, setting: str, registry: Registry, defaults: Mapping[str, Any]
) -> list[Entry]:
    """Set one `key=value`. Returns the entry that the value names, if it names a component."""
    name, equals, text = setting.partition("=")
    if not equals:
        raise InputError(f"write parameters as key=value, not {setting!r}.")
    params = component.get_params(deep=True) if has_params(component) else {}
    key = parameter_key(component, name.replace("-", "_"))
    if key is None:
        raise unknown_name("parameter", name, {key.split("__")[-1] for key in params})
    before, value = params[key], parse_value(text)
    if has_params(before):
        inner = choose(kind_of(before) or kind, text, registry, defaults)
        component.set_params(**{key: inner.component})
        return list(inner.entries)
    if (isinstance(before, str) and value is None) or name in _ALWAYS_TEXT:
        value = text  # `norm=none` names a choice, and the label 007 is not the number 7.
    if isinstance(component, Component) and key not in component._declared:
        # An ordinary constructor declares no types, so its default stands for one.
        check_value(name, value, float if type(before) in (int, float) else Any)
    component.set_params(**{key: value})
    return []


def check_component(component: Any) -> None:
    """Reject bad parameters now, before any work, and not once in every fold."""
    if isinstance(component, Component):
        component.check_params()
    elif hasattr(component, "_parameter_constraints"):
        component._validate_params()
    for value in component.get_params(deep=False).values() if has_params(component) else ():
        if has_params(value):
            check_component(value)
