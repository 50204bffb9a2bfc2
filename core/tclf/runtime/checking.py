"""Noticing that the code which reads a model's texts is no longer the code that trained it."""

import unicodedata
import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from ..base.errors import InputError
from .archive import Stored
from .counts import TermCounts
from .local import local_factors
from .model import View
from .terms import TermFinder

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


def require_same_code(manifest: Stored, views: list[View], edits: Mapping[str, str]) -> None:
    """Repeats the checks that were stored. `edits` says how each changed plugin has changed."""

    def changed(noun: str, component: Stored, what: str, refines: bool) -> InputError:
        if edit := edits.get(component["provider"]):
            remedy = f"{edit}. Restore it"
        else:
            remedy = _library_remedy(manifest["libraries"], refines)
        return InputError(
            f"The {noun} {component['component']!r} now gives other {what} than when the model was "
            f"trained, so its answers would be wrong. {remedy}, or train the model again."
        )

    for view, stored in zip(views, manifest["views"], strict=True):
        if "check" in stored and terms_check(view.finder, manifest["probe"]) != stored["check"]:
            raise changed("tokenizer", stored["tokenizer"], "terms", view.finder.refines)
        for scorer, own in zip(view.scorers, stored["scorers"], strict=True):
            if "check" in own and not np.allclose(factors_check(scorer), own["check"]):
                scheme = own.get("scheme") or own["local"]
                raise changed("scheme", scheme, "local factors", refines=False)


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


def factors_check(scorer: Any) -> list[float]:
    """What a scorer's local formula makes of some fixed counts."""
    return local_factors(scorer.local, _COUNTS, scorer.mean_length, float).tolist()


def library_releases() -> dict[str, str]:
    """The versions of what the bundled tokenizers rest on."""
    from importlib.metadata import PackageNotFoundError, version

    releases = {"Unicode": unicodedata.unidata_version}
    for name in STEMMER, "regex":
        with suppress(PackageNotFoundError):  # An exported model may have no stemmer.
            releases[name] = version(name)
    return releases


def _library_remedy(recorded: dict[str, str], refines: bool) -> str:
    """Which library has changed, if any has, and what to do about it."""
    now = library_releases()
    for name in [STEMMER, "regex", "Unicode"] if refines else ["regex", "Unicode"]:
        if (then := recorded.get(name)) != now.get(name):
            remedy = f"Install {name}=={then}" if name != "Unicode" else "Use the earlier Python"
            return f"It was trained with {name} {then}, and this is {now.get(name)}. {remedy}"
    return "Restore its settings and all that it uses"
