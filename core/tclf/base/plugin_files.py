"""Plugins that are loose files, and the modules beside them that they import."""

import ast
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.machinery import PathFinder
from importlib.util import cache_from_source
from pathlib import Path
from types import ModuleType

_added_folders: set[str] = set()


def import_file(file: Path) -> ModuleType:
    """Runs the file, and its helpers, afresh. As a script does, it finds modules beside it."""
    file = file.resolve()
    module = ModuleType(f"tclf_plugin_file_{file.stem}")
    module.__file__ = str(file)
    with _importing_from(file):
        sys.modules[module.__name__] = module
        try:
            exec(compile(file.read_bytes(), str(file), "exec"), module.__dict__)
        finally:
            del sys.modules[module.__name__]
    return module


def helper_files(file: Path, folders: Sequence[Path]) -> list[Path]:
    """The modules in `folders` that a file imports, even inside a function or through another."""
    found, waiting = {file}, [file]
    while waiting:
        for name in _imported_names(waiting.pop()):
            spec = PathFinder.find_spec(name, list(map(str, folders)))
            if spec is None:
                continue
            files = [
                path
                for package in spec.submodule_search_locations or ()
                for path in Path(package).rglob("*.py")
            ]
            if spec.origin and spec.origin.endswith(".py"):
                files.append(Path(spec.origin))
            waiting += set(files) - found
            found.update(files)
    return sorted(found - {file})


def _imported_names(file: Path) -> Iterator[str]:
    """At the top level. A file that does not parse fails when it is run, with a better message."""
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names = [node.module]
        else:
            continue
        tops = (name.partition(".")[0] for name in names)
        yield from (top for top in tops if top != "tclf" and top not in sys.stdlib_module_names)


@contextmanager
def _importing_from(file: Path) -> Iterator[None]:
    """Helpers are forgotten afterwards, so that their code reaches other workers by value."""
    folder = str(file.parent)
    if not (helpers := set(map(str, helper_files(file, [file.parent])))):
        yield
        return

    def forget_helpers() -> dict[str, ModuleType]:
        modules = list(sys.modules.items())
        names = [name for name, one in modules if vars(one or sys).get("__file__", "") in helpers]
        return {name: sys.modules.pop(name) for name in names}

    # Bytecode would be taken for current if its source was edited within the same second.
    for helper in helpers:
        with suppress(OSError):
            Path(cache_from_source(helper)).unlink()
    imported_before = forget_helpers()
    sys.path.insert(0, folder)
    try:
        yield
    finally:
        sys.path.remove(folder)
        forget_helpers()
        if folder not in sys.path:  # For imports inside functions; last, so that it hides nothing.
            sys.path.append(folder)
            _added_folders.add(folder)
        if folder not in _added_folders:  # The user's own program imported these.
            sys.modules.update(imported_before)
