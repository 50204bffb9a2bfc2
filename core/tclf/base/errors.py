"""The two ways in which tclf declines to go on."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """The user's data or request is at fault. The message says where, and what to do."""


class Unsuitable(ValueError):
    """A combination cannot work, such as signed weights with multinomial naive Bayes.

    A comparison shows it as a skipped row, with this message as the reason.
    """


def unknown_name(what: str, name: str, known: Iterable[str], hint: str = "") -> InputError:
    """An error for a mistyped name that offers near matches, or else the choices."""
    known = sorted(known)
    if near := get_close_matches(name.lower(), known, n=4):
        advice = f"Did you mean {' or '.join(near)}?"
    else:
        advice = hint or f"Choose from: {', '.join(known) or 'none'}."
    return InputError(f"Unknown {what} {name!r}. {advice}")


def describe(error: BaseException) -> str:
    """One line for an exception raised by someone else's code."""
    message = " ".join(str(error).split())
    if isinstance(error, InputError | Unsuitable):
        return message
    return f"{type(error).__name__}: {message}".rstrip(": ")
