"""Checks for tokenizers."""

from typing import Any

from tclf.base.errors import InputError
from tclf.testing.running import Check

_PLAIN = ["The parcel didn't arrive, again: order #4417 (2 days late)!"]
_EMPTY = ["", " \t\r\n", "?!"]
_SCRIPTS = ["Déjà vu, cafe\u0301", "包裹没有到 हिन्दी พัสดุ طرد", "👍🏽 a\x00b"]
CASES = [*_PLAIN, *_EMPTY, *_SCRIPTS]


def _tokens(tokenizer: Any, text: str) -> list[str]:
    result = tokenizer(text)
    if isinstance(result, str) or result is None:
        raise InputError(f"it returned {result!r}, not a list of tokens")
    tokens = list(result)
    for token in tokens:
        if not isinstance(token, str):
            raise InputError(f"it returned the token {token!r}, which is not a string")
    return tokens


def _stateless(tokenizer: Any, text: str) -> None:
    """Texts are counted once for all folds, so anything that a tokenizer learned would leak."""
    first = _tokens(tokenizer, text)
    _tokens(tokenizer, f"{text} and more")
    if first != (second := _tokens(tokenizer, text)):
        raise InputError(f"it gave {first}, and after another text, {second}")


CHECKS = [
    Check("returns strings", _tokens, blocking=True, only=_PLAIN),
    Check("copes with a text that has no words", _tokens, blocking=True, only=_EMPTY),
    Check("copes with any script", _tokens, blocking=True, only=_SCRIPTS),
    Check("gives the same result twice", _stateless),
]
