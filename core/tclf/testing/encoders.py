"""Checks for encoders."""

from typing import Any

import numpy as np

from tclf.base.arrays import Array
from tclf.base.errors import InputError
from tclf.features.encoding import facets_of
from tclf.testing.running import Check
from tclf.testing.tokenizers import CASES

_NEIGHBOURS = ["ok", "Please close my account, and send what is left in it to my new bank."]
_ROUNDING = 1e-4


def _vector(encoder: Any, text: str) -> Array:
    return facets_of(encoder, [text])[0]


def _same(first: Array, second: Array) -> bool:
    allowed = _ROUNDING * np.abs(first).max()
    return first.shape == second.shape and bool(np.abs(first - second).max() <= allowed)


def _stateless(encoder: Any, text: str) -> None:
    first = _vector(encoder, text)
    facets_of(encoder, _NEIGHBOURS)
    if not _same(first, _vector(encoder, text)):
        raise InputError("it gave another vector the second time")


def _alone_as_in_a_batch(encoder: Any, text: str) -> None:
    """A corpus is encoded once for all folds, so whatever passed between texts would leak."""
    alone = _vector(encoder, text)
    if not _same(alone, facets_of(encoder, [_NEIGHBOURS[0], text, _NEIGHBOURS[1]])[1]):
        raise InputError("the text's vector changed when other texts came with it")


CHECKS = [
    Check("gives each text a row of finite numbers", _vector, blocking=True),
    Check("gives the same result twice", _stateless, blocking=True, only=CASES[:1]),
    Check("gives a text the same vector alone as in a batch", _alone_as_in_a_batch),
]
