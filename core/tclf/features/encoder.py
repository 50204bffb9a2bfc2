"""Encoders: functions from texts to vectors, which never see labels."""

import copy
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from tclf.base.arrays import Array
from tclf.base.component import Component
from tclf.base.errors import InputError


class Encoder(Component):
    """Override `__call__`. A text's vector must not depend on the other texts of the call."""

    _kind: ClassVar[str] = "encoders"
    threaded: ClassVar[bool] = False
    """Whether it releases the GIL, and may be called from several threads at once."""

    def __call__(self, texts: list[str]) -> Array:
        """A text-by-dimension array."""
        raise NotImplementedError

    def facets(self, texts: list[str]) -> Array:
        """Text-by-facet-by-dimension: each text's vector, then any others that come free with it.

        A blend learns from each facet. A comparison uses the first.
        """
        return np.asarray(self(texts))[:, None]

    def pinned(self) -> Self:
        """A copy whose parameters say exactly which weights it uses, as by revision and hash.

        The cache is keyed by these parameters, and a model file records them.
        """
        return self

    def export(self, folder: Path) -> list[str]:
        """Fill `folder` with a package whose `encoder` has the same `facets`, without tclf.

        Returns what pip must install for it.
        """
        raise InputError(
            f"The encoder {self!r} cannot be exported, since it does not say which files it "
            "needs. Train with --distill for a model that needs no encoder."
        )


class FunctionEncoder(Encoder):
    """A plain function."""

    _function: Any = None

    def __call__(self, texts: list[str]) -> Array:
        return self._function(texts)

    def __sklearn_clone__(self) -> Self:
        return copy.copy(self)

    def __repr__(self) -> str:
        return getattr(self._function, "__name__", type(self._function).__name__)


def as_encoder(function: Any) -> Encoder:
    if isinstance(function, Encoder):
        return function
    encoder = FunctionEncoder()
    encoder._function = function
    return encoder
