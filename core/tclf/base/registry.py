"""Finding plugins, and recording who provides each name. One plugin's fault spares the rest."""

import logging
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import redirect_stdout
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache, partial
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, Literal, get_args

import pluggy

from tclf.base import hookspecs
from tclf.base.errors import PLUGIN_FAULTS, InputError, describe
from tclf.base.plugin_files import import_file

Kind = Literal["tokenizers", "weightings", "selectors", "classifiers", "encoders"]
KINDS: tuple[Kind, ...] = get_args(Kind)
_HOOKS = (*KINDS, "readers")
GROUPS = ("all", "supervised", "unsupervised")
DISTRIBUTION = "tclf-text"
COMPONENTS, READERS = "tclf", "tclf.readers"
"""The groups of entry points. Readers have their own, so that reading loads nothing else."""
_GENERAL_READERS = "tclf.corpus.formats.general"
"""Named here and not by an entry point, since it must be registered first."""

log = logging.getLogger("tclf")
_loading: "ContextVar[Registry | None]" = ContextVar("loading", default=None)


@dataclass(frozen=True)
class Provider:
    """Where a plugin came from: a distribution's entry point, or a loose file."""

    name: str
    version: str
    module: str

    def __str__(self) -> str:
        return f"{self.name} ({self.module})" if self.version else self.name


@dataclass(frozen=True)
class Entry:
    name: str
    prototype: Any
    provider: Provider
    source: Path | None
    plugin: Any = field(default=None, compare=False)
    """The module that holds its hook."""

    def __getstate__(self) -> dict[str, Any]:
        """A fitted model holds its entries, and a module cannot be pickled."""
        return vars(self) | {"plugin": None}


class Registry:
    """Every installed plugin, and those in `files`. The first provider of a name keeps it."""

    def __init__(
        self, files: Iterable[Path | str] = (), only: str | None = None, group: str = COMPONENTS
    ) -> None:
        """With `only`, the one installed plugin of that module."""
        self.entries: dict[str, dict[str, Entry]] = {kind: {} for kind in _HOOKS}
        self._group = group
        self.failures: list[tuple[Provider, str]] = []
        """Who failed, and why."""
        self.plugins: dict[Provider, Any] = {}
        for provider, load in _installed_plugins(group):
            if only in (None, provider.module):
                self._add(provider, load)
        for file in {Path(file).resolve(): Path(file) for file in files}.values():
            if not file.is_file():
                raise InputError(f"The plugin file {file} does not exist.")
            self._add(Provider(str(file), "", file.stem), partial(import_file, file))

    def _add(self, provider: Provider, load: Callable[[], Any]) -> None:
        token = _loading.set(self)
        try:
            # A stray print must not end up inside the JSON on standard output.
            with redirect_stdout(sys.stderr):
                plugin = load()
                offers = _call_hooks(plugin)
        except PLUGIN_FAULTS as error:
            self._fail(provider, describe(error))
            return
        finally:
            _loading.reset(token)
        self.plugins[provider] = plugin
        file = getattr(plugin, "__file__", None)
        for kind, name, prototype in offers:
            if kind == "readers" and provider.version and self._group != READERS:
                self._fail(provider, f"a reader belongs in the entry-point group {READERS}")
            elif taken := self.entries[kind].get(name):
                self._fail(provider, f"{name!r} is already provided by {taken.provider}; rename it")
            else:
                source = Path(file) if file else None
                self.entries[kind][name] = Entry(name, prototype, provider, source, plugin)

    def _fail(self, provider: Provider, reason: str) -> None:
        self.failures.append((provider, reason))
        log.warning("Plugin %s: %s", provider, reason)


@cache
def installed() -> Registry:
    """The installed plugins, found once for each process."""
    return Registry()


@cache
def bundled(module: str) -> Registry:
    """One of tclf's own plugins, for a saved model that has no use for the others."""
    return Registry(only=module)


def current() -> Registry:
    """The installed plugins or, for one that builds on others as it loads, those before it."""
    return _loading.get() or installed()


def with_files(files: Iterable[Path | str] | None) -> Registry:
    files = list(files or ())
    return Registry(files) if files else installed()


def readers(files: Sequence[Path | str] = ()) -> list[Entry]:
    """The readers of file formats: those in `files` first, and the general ones last."""
    registry = Registry(files, group=READERS) if files else _installed_readers()
    return list(reversed(registry.entries["readers"].values()))


@cache
def _installed_readers() -> Registry:
    return Registry(group=READERS)


def _installed_plugins(group: str) -> list[tuple[Provider, Callable[[], Any]]]:
    found, identities = [], {}
    for point in entry_points(group=group):
        assert point.dist is not None
        # Each look at a distribution's name parses its whole metadata file.
        if id(point.dist) not in identities:
            identities[id(point.dist)] = point.dist.name, point.dist.version
        found.append((Provider(*identities[id(point.dist)], point.value), point.load))
    found.sort(key=lambda pair: (pair[0].name != DISTRIBUTION, pair[0].name))
    if group == READERS:
        general = Provider(DISTRIBUTION, "", _GENERAL_READERS)
        found.insert(0, (general, partial(import_module, _GENERAL_READERS)))
    return found


def _call_hooks(plugin: Any) -> list[tuple[str, str, Any]]:
    """What one plugin offers. It has a manager to itself, so that any fault is surely its own."""
    manager = pluggy.PluginManager("tclf")
    manager.add_hookspecs(hookspecs)
    hooks = ", ".join(f"tclf_{kind}()" for kind in _HOOKS)
    try:
        manager.register(plugin)
        manager.check_pending()
    except pluggy.PluginValidationError as error:
        cause = str(error).split(" in plugin ")[0].splitlines()[0]
        raise InputError(f"{cause}; the hooks are {hooks}") from None
    offers = []
    for kind in _HOOKS:
        hook = getattr(manager.hook, f"tclf_{kind}")
        if not hook.get_hookimpls() and callable(getattr(plugin, hook.name, None)):
            raise InputError(f"{hook.name} needs @tclf.hookimpl on the line above it")
        if hook.get_hookimpls():
            # pluggy drops a result of None, which here is a forgotten `return`.
            for offered in hook() or [None]:
                _validate(kind, offered)
                offers += [(kind, name, prototype) for name, prototype in offered.items()]
    if not offers:
        raise InputError(f"it provides nothing; put @tclf.hookimpl on one of {hooks}")
    return offers


def _validate(kind: str, offered: Any) -> None:
    if not isinstance(offered, dict):
        raise InputError(f"tclf_{kind} must return a dict, not {type(offered).__name__}")
    for name, value in offered.items():
        if not isinstance(name, str) or not name or set(name) & set(",:=*?[] "):
            raise InputError(f"the name {name!r} must be text without spaces or any of ,:=*?[]")
        if name in GROUPS:
            raise InputError(f"the name {name!r} is reserved for a group of schemes")
        if problem := mismatch(kind, value):
            raise InputError(f"{name!r} {problem}")


def kind_of(value: Any) -> Kind | None:
    """What a component is. Schemes have `fit` too and anything may be callable, so order counts."""
    if _declared_kind(value) == "encoders":
        return "encoders"
    kinds: tuple[Kind, ...] = ("weightings", "selectors", "classifiers", "tokenizers")
    return next((kind for kind in kinds if not mismatch(kind, value)), None)


def _declared_kind(value: Any) -> str | None:
    """The base classes lie in higher layers, so each names its kind itself."""
    return getattr(type(value), "_kind", None)


def mismatch(kind: str, value: Any) -> str:
    """Why a value cannot serve as this kind of component; empty if it can."""
    if isinstance(value, type):
        return f"is a class; give an instance, as in {value.__name__}()"
    if kind == "tokenizers":
        fits, wanted = callable(value), "a function from a string to tokens"
    elif kind == "readers":
        fits, wanted = callable(value), "a function from a tclf.DataSource to a table or None"
    elif kind == "encoders":
        fits, wanted = callable(value), "a function from a list of texts to vectors"
    elif kind == "weightings":
        fits, wanted = _declared_kind(value) == kind, "a tclf.Weighting"
    elif kind == "selectors":
        fits, wanted = _declared_kind(value) == kind, "a tclf.Selector"
    else:
        fits = hasattr(value, "fit") and hasattr(value, "get_params")
        wanted = "a scikit-learn classifier"
    return "" if fits else f"must be {wanted}, not {type(value).__name__}"
