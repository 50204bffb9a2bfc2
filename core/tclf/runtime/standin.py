"""Takes the place of `tclf` for the bundled plugins that an exported package carries.

Only their rules for characters and their local factors are ever run there.
"""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from .rules import TokenRules

Tokenizer = TokenRules
Weighting = SimpleNamespace


def hookimpl(hook: Callable[..., Any]) -> Callable[..., Any]:
    return hook


def __getattr__(name: str) -> type:
    """Any other name stands in an annotation, or in code that only training runs."""
    if name.startswith("_"):
        raise AttributeError(name)
    return object
