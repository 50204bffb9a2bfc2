"""Naming a stored result by everything that it depends on, so that a stale one is never found."""

import sys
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


class Fingerprints:
    """Reads each file once, so make a new one for each run."""

    def __init__(self) -> None:
        self._of_file = cache(hash_source)
        self._of_spec = cache(self._hash_spec)

    def of(self, setup: Setup) -> str | None:
        """None for a setup with an object of the user's own, whose code cannot be traced."""
        if not all(spec.entries for spec in setup.specs.values()):
            return None
        return digest(
            library_versions(),
            self._of_file(Path(__file__)),  # The whole engine.
            type(setup.classifier).__name__,
            *map(self._of_spec, setup.specs.values()),
            setup.preparation.settings(),
            (setup.cut.features, setup.cut.threshold, setup.cut.normalise_first),
            setup.train_size,
            [variant.tuned for variant in setup.variants or [setup]],
        )

    def of_code(self, entry: Entry) -> str:
        return digest(entry.provider.version, *sorted(map(self._of_file, source_files(entry))))

    def _hash_spec(self, spec: Spec) -> str:
        params = sorted(spec.component.get_params(deep=True).items())
        return digest([(entry.name, self.of_code(entry)) for entry in spec.entries], params)
