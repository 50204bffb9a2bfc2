"""The ways in which tclf declines to go on."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any

_NAMES_SHOWN = 5


class InputError(ValueError):
    """The user's data or request is at fault. The message says where, and what to do."""


class Question(InputError):
    """The data can be read in several ways. `options`, or the path `inside` it, give one."""

    def __init__(self, message: str, options: Sequence[str] = (), inside: str = "") -> None:
        super().__init__(message)
        self.options, self.inside = list(options), inside
        self.source = ""
        self.found: dict[str, Any] = {}
        """What is known all the same, such as the format and the columns."""


class Unsuitable(ValueError):
    """A combination cannot work, such as signed weights with multinomial naive Bayes.

    A comparison shows it as a skipped row, with this message as the reason.
    """


@contextmanager
def naming(place: str) -> Iterator[None]:
    """Says where any `InputError` inside arose, as in "tickets.csv: it has no rows."."""
    try:
        yield
    except InputError as error:
        error.args = (f"{place}: {error}",)
        raise


PLUGIN_FAULTS = (Exception, SystemExit)
"""What someone else's code may raise. A call of `sys.exit` must not pass for success."""


def some(names: Sequence[object]) -> str:
    """The first few names, for a message."""
    shown = ", ".join(repr(str(name)[:40]) for name in names[:_NAMES_SHOWN])
    more = len(names) - _NAMES_SHOWN
    return f"{shown} and {more:,} more" if more > 0 else shown


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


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
    if isinstance(error, SystemExit):
        return f"a plugin called sys.exit({error.code!r})"
    message = " ".join(str(error).split())
    if isinstance(error, InputError | Unsuitable):
        return message
    return f"{type(error).__name__}: {message}".rstrip(": ")
