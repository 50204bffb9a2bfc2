"""Naming a stored result by everything that it depends on, so that a stale one is never found."""

import inspect
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import xxhash

import tclf
from tclf.base.registry import DISTRIBUTION, Entry, Registry
from tclf.features.specs import Choice
from tclf.workflows.grid import Cell

LIBRARIES = (DISTRIBUTION, "numpy", "scipy", "scikit-learn", "numba", "regex", "pystemmer")


def digest(*parts: Any) -> str:
    return xxhash.xxh3_128_hexdigest(repr(parts).encode())


@cache
def library_versions() -> dict[str, str]:
    return {"python": sys.version.split()[0]} | {name: version(name) for name in LIBRARIES}


class Fingerprints:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._source = cache(_hash_source)
        self._choice = cache(self._hash_choice)
        self._engine = digest(library_versions(), self._source(Path(tclf.__file__)))

    def of(self, cell: Cell) -> str | None:
        """None for a cell with an object of the user's own, whose code cannot be traced."""
        if not all(choice.entries for choice in cell.choices):
            return None
        cut = cell.features, cell.threshold, cell.job.recipe.normalise_first
        return digest(
            self._engine, *map(self._choice, cell.choices), cut, *cell.candidates.values()
        )

    def _hash_choice(self, choice: Choice) -> str:
        params = sorted(choice.component.get_params(deep=True).items())
        code = [
            (e.name, e.provider.version, *map(self._source, self._files(e))) for e in choice.entries
        ]
        return digest(code, params)

    def _files(self, entry: Entry) -> list[Path]:
        """The plugin's file, and those of the modules from which it takes anything."""
        plugin = self._registry.plugins[entry.provider]
        used = [plugin, *vars(plugin).values(), *type(entry.prototype).__mro__]
        modules = (item if inspect.ismodule(item) else inspect.getmodule(item) for item in used)
        files = {
            Path(str(module.__file__))
            for module in filter(None, modules)
            if getattr(module, "__file__", None) and module.__name__.split(".")[0] not in _VERSIONED
        }
        return sorted(files)


_VERSIONED = {"tclf", "numpy", "scipy", "sklearn", "numba", *sys.stdlib_module_names}


def _hash_source(file: Path) -> str:
    """Of a lone module, or of all the modules in the package that it belongs to."""
    top = file
    while (top.parent / "__init__.py").exists():
        top = top.parent
    files = sorted(top.rglob("*.py")) if top.is_dir() else [file]
    return xxhash.xxh3_128_hexdigest(b"\0".join(path.read_bytes() for path in files))
