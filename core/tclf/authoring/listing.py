"""What each registered component says about itself."""

import inspect
import math
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from tclf.base.component import Component, has_params
from tclf.base.registry import KINDS, Entry, Kind, Registry, readers
from tclf.features.selection import SchemeSelector, Selector
from tclf.features.specs import NOUNS
from tclf.features.weighting import Weighting
from tclf.learning.tuning import usual_grid
from tclf.report.tables import Table, wrap

_COMMON = {"weightings": Weighting().get_params(), "selectors": Selector().get_params()}
_INDENT = " " * 20


def component_facts(entry: Entry) -> dict[str, Any]:
    component = entry.prototype
    parameters = component.get_params(deep=False) if has_params(component) else {}
    if isinstance(component, SchemeSelector) and component.scheme is not None:
        component = parameters.pop("scheme")
        parameters |= {
            name: value
            for name, value in component.get_params(deep=False).items()
            if name not in _COMMON["weightings"]
        }
    # __doc__ is not inherited, so a class without one does not borrow its base's.
    description, _, details = inspect.cleandoc(component.__doc__ or "").partition("\n\n")
    facts = ("citation", "formula", "evidence")
    return {
        "name": entry.name,
        "provider": entry.provider.name,
        "version": entry.provider.version,
        "module": entry.provider.module,
        "description": " ".join(description.split()),
        "details": " ".join(details.split()) if isinstance(component, Component) else "",
        "parameters": {name: _plain(value) for name, value in parameters.items()},
        "tuning": {
            key.split("__")[-1]: _plain(values)
            for key, values in usual_grid(entry.prototype).items()
            if not isinstance(entry.prototype, Selector)
        },
        **{fact: str(getattr(component, fact, "")) for fact in facts},
        **({"supervised": component.supervised} if isinstance(component, Weighting) else {}),
    }


def as_json(registry: Registry) -> dict[str, Any]:
    failures = [
        {"provider": provider.name, "module": provider.module, "reason": reason}
        for provider, reason in registry.failures
    ]
    return {**{kind: _summaries(registry, kind) for kind in KINDS}, "failures": failures}


def as_table(registry: Registry) -> Table:
    columns = ["name", "provider", "version", "description", "citation"]
    rows = [
        [
            NOUNS[kind],
            *(item[column] for column in columns),
            own_parameters(kind, item),
            tuning_grid(item),
        ]
        for kind in KINDS
        for item in _summaries(registry, kind)
    ]
    return Table(["kind", *columns, "parameters", "tuning"], rows)


def as_lines(registry: Registry, width: int) -> Iterator[str]:
    """For the terminal, where seven columns of prose would not fit side by side."""
    for kind in KINDS:
        items = _summaries(registry, kind)
        yield f"{NOUNS[kind].capitalize()}s ({len(items)})"
        if kind in _COMMON:
            yield from wrap(f"Each takes {_inline(_COMMON[kind])}", width)
        for source, group in groupby(items, lambda item: f"{item['provider']} {item['version']}"):
            yield from ["", *wrap(f"From {source}".strip(), width)]
            for item in group:
                tuned = tuning_grid(item) and f"Tuning tries {tuning_grid(item)}"
                facts = item["description"], own_parameters(kind, item), tuned, item["citation"]
                room = max(width - len(_INDENT), 20)
                lines = [line for fact in facts if fact for line in wrap(fact, room, "  ")]
                name = f"  {wrap(item['name'], 200)[0]}  ".ljust(len(_INDENT))
                if lines and len(name) == len(_INDENT):
                    name += lines.pop(0)
                yield from [name.rstrip(), *(_INDENT + line for line in lines)]
        yield ""
    formats = sorted({*registry.entries["readers"], *(entry.name for entry in readers())})
    yield f"Readers ({len(formats)})"
    yield from wrap(", ".join(formats), width)


def own_parameters(kind: Kind, item: dict[str, Any]) -> str:
    """Defaults, but for those that are the same throughout the kind."""
    common = _COMMON.get(kind, {}).items()
    return _inline(dict(pair for pair in item["parameters"].items() if pair not in common))


def tuning_grid(item: dict[str, Any]) -> str:
    """As `--grid` takes it."""
    grid = item["tuning"].items()
    return "; ".join(f"{name}={','.join(map(_typed, values))}" for name, values in grid)


def _summaries(registry: Registry, kind: Kind) -> list[dict[str, Any]]:
    items = map(component_facts, registry.entries[kind].values())
    return sorted(items, key=lambda item: (item["provider"], item["name"]))


def _inline(parameters: dict[str, Any]) -> str:
    return ", ".join(f"{name}={_typed(value)}" for name, value in parameters.items())


def _typed(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool | None) else str(value)


def _plain(value: Any) -> Any:
    """A value that JSON can hold."""
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    finite = isinstance(value, float) and math.isfinite(value)
    return value if finite or isinstance(value, str | int | None) else repr(value)
