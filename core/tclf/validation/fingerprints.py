"""Naming a stored result by everything that it depends on, so that a stale one is never found."""

import sys
from collections.abc import Callable, Iterable
from functools import cache
from importlib.metadata import version
from pathlib import Path

from tclf.base.code import digest, hash_source, source_files
from tclf.base.registry import DISTRIBUTION, Entry
from tclf.features.specs import Spec
from tclf.learning.setup import Setup

LIBRARIES = (DISTRIBUTION, "numpy", "scipy", "scikit-learn", "numba", "regex", "pystemmer")


@cache
def library_versions() -> dict[str, str]:
    return {"python": sys.version.split()[0]} | {name: version(name) for name in LIBRARIES}


def fingerprints(setups: Iterable[Setup], of_file: Callable[[Path], str]) -> dict[Setup, str]:
    """Without the setups that have an object of the user's own, whose code cannot be traced."""

    @cache
    def of_spec(spec: Spec) -> str:
        params = sorted(spec.component.get_params(deep=True).items())
        return digest([(entry.name, code_hash(entry, of_file)) for entry in spec.entries], params)

    def of_setup(setup: Setup) -> str:
        return digest(
            library_versions(),
            of_file(Path(__file__)),  # The whole engine.
            {role: of_spec(spec) for role, spec in setup.specs.items()},
            setup.preparation.settings(),
            (setup.cut.features, setup.cut.threshold, setup.cut.normalise_first),
            setup.train_size,
            [variant.tuned for variant in setup.variants or [setup]],
        )

    return {setup: of_setup(setup) for setup in setups if _is_traceable(setup)}


def code_hash(entry: Entry, of_file: Callable[[Path], str] = hash_source) -> str:
    return digest(entry.provider.version, *sorted(map(of_file, source_files(entry))))


def _is_traceable(setup: Setup) -> bool:
    return bool(setup.specs) and all(spec.entries for spec in setup.specs.values())
