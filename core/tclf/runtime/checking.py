"""Noticing that the code which reads a model's texts is no longer the code that trained it."""

import unicodedata
import zlib
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from .local import local_factors
from .terms import TermCounts, TermFinder

# Only characters that every version of Unicode in use treats alike.
_PROBES = (
    "The Cat's well-known e-mail (Ann@example.com, http://example.com/a_b) cost $1,234.50: I ran!",
    "Ünïcode Straße İstanbul ΟΔΟΣ Ｆｕｌｌ cafe\u0301 Москва 北京人 ภาษาไทย 👍🏽 #tag @name",
    "a\tb\nrunning  RUNS 2x no, not <b>bold</b> aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa?",
)
_COUNTS = TermCounts(
    np.array([0, 1, 4, 8]), np.arange(8), np.array([1, 1, 2, 3, 1, 5, 20, 300], np.float32)
)
STEMMER = "PyStemmer"


def terms_check(finder: TermFinder, words: Sequence[str]) -> int:
    """A checksum of the terms of some fixed texts, and of words from the training texts."""
    checksum = 0
    for text in *_PROBES, " ".join(words):
        try:
            found = "\n".join(sorted(finder.terms(text))).encode()
        except Exception:  # A plugin need not cope with every script, but must stay the same.
            found = b""
        checksum = zlib.crc32(found, checksum)
    return checksum


def factors_check(scheme: Any, mean_length: float) -> list[float]:
    """What a scheme's own local formula makes of some fixed counts."""
    return local_factors(scheme, _COUNTS, mean_length, float).tolist()


def library_releases() -> dict[str, str]:
    """The versions of what the bundled tokenizers rest on."""
    from importlib.metadata import PackageNotFoundError, version

    releases = {"Unicode": unicodedata.unidata_version}
    for name in STEMMER, "regex":
        with suppress(PackageNotFoundError):  # An exported model may have no stemmer.
            releases[name] = version(name)
    return releases


def library_cause(recorded: dict[str, str], refines: bool) -> str:
    """Which library has changed and what to do about it, or nothing if none has."""
    now = library_releases()
    for name in [STEMMER, "regex", "Unicode"] if refines else ["regex", "Unicode"]:
        if (then := recorded.get(name)) != now.get(name):
            remedy = f"Install {name}=={then}" if name != "Unicode" else "Use the earlier Python"
            return f"It was trained with {name} {then}, and this is {now.get(name)}. {remedy}"
    return ""
