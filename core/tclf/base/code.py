"""Naming a plugin's code by a hash, so that what it once computed is not taken for current."""

import inspect
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import xxhash

from tclf.base.plugin_files import helper_files
from tclf.base.registry import DISTRIBUTION, Entry

_KNOWN_BY_VERSION = {"tclf", "numpy", "scipy", "sklearn", "numba", *sys.stdlib_module_names}


def digest(*parts: object) -> str:
    """An array among the parts is hashed whole, since its `repr` would leave out the middle."""
    whole = [
        xxhash.xxh3_128_hexdigest(part.tobytes()) if isinstance(part, np.ndarray) else part
        for part in parts
    ]
    return xxhash.xxh3_128_hexdigest(repr(whole).encode())


def source_files(entry: Entry) -> list[Path]:
    """The plugin's file, and those of the modules from which it takes anything."""
    used = [entry.plugin, *vars(entry.plugin).values(), *type(entry.prototype).__mro__]
    modules = (item if inspect.ismodule(item) else inspect.getmodule(item) for item in used)
    files = {
        Path(str(module.__file__))
        for module in filter(None, modules)
        if getattr(module, "__file__", None)
        and module.__name__.split(".")[0] not in _KNOWN_BY_VERSION
    }
    if entry.source and entry.provider.name != DISTRIBUTION:
        # A constant, a helper's own helper or an import inside a function leaves no such trace.
        own, is_loose = entry.source.parent, not entry.provider.version
        folders = (
            [own, *_working_folders(sys.path)] if is_loose else _working_folders([own, *sys.path])
        )
        files.update(helper_files(entry.source, folders))
    return sorted(files)


def _working_folders(paths: Sequence[Path | str]) -> list[Path]:
    """Those that hold people's own code, and not what pip has installed.

    Following imports there would read every library that the plugin uses, and all that those do.
    """
    libraries = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]
    folders = (Path(path).resolve() for path in paths)
    return [
        folder
        for folder in folders
        if folder.name not in ("site-packages", "dist-packages")
        and not any(map(folder.is_relative_to, libraries))
        and not any(folder.glob("*.dist-info"))
    ]


def hash_source(file: Path) -> str:
    """Of a lone module, or of all the modules in the package that it belongs to."""
    top = file
    while (top.parent / "__init__.py").exists():
        top = top.parent
    files = sorted(top.rglob("*.py")) if top.is_dir() else [file]
    return xxhash.xxh3_128_hexdigest(b"\0".join(path.read_bytes() for path in files))
