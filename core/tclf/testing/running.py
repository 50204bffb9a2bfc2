"""Running checks over small inputs, and saying what went wrong."""

import textwrap
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from tclf.base.errors import PLUGIN_FAULTS, Unsuitable, describe

_LIBRARIES = {"tclf", "numpy", "scipy", "sklearn"}
_MOST_TELLING = ["failed", "ok", "skipped"]
_BLOCKED = "Its inputs did not get past an earlier check."


@dataclass(frozen=True)
class Check:
    name: str
    test: Callable[[Any, Any], object]
    """Takes the component and one input, and raises `InputError` with what it finds wrong."""
    blocking: bool = False
    """Whether later checks leave out the inputs that fail here, so a fault is told once."""
    only: Sequence[Any] | None = None
    """The inputs to try, if not all."""


@dataclass(frozen=True)
class Outcome:
    check: str
    status: Literal["ok", "skipped", "failed"]
    reason: str = ""
    input: str = ""

    def __str__(self) -> str:
        status = "FAILED" if self.status == "failed" else self.status
        details = textwrap.indent(f"{self.reason}\n{self.input}", " " * 11)
        return f"  {status:<9}{self.check}\n{details}".rstrip()


def run_checks(component: Any, checks: Sequence[Check], cases: Sequence[Any]) -> list[Outcome]:
    outcomes, usable = [], list(cases)
    for check in checks:
        results = []
        for case in [case for case in usable if check.only is None or case in check.only]:
            result = _attempt(check, component, case)
            results.append(result)
            if check.blocking and result.status != "ok":
                usable.remove(case)
        if results:
            outcomes.append(min(results, key=lambda one: _MOST_TELLING.index(one.status)))
        else:
            outcomes.append(Outcome(check.name, "skipped", _BLOCKED))
    return outcomes


def _attempt(check: Check, component: Any, case: Any) -> Outcome:
    try:
        check.test(component, case)
    except Unsuitable as error:
        return Outcome(check.name, "skipped", f"It declines the input: {error}")
    except PLUGIN_FAULTS as error:
        shown = f"on the text {case!r}" if isinstance(case, str) else str(case)
        return Outcome(check.name, "failed", describe(error) + _place(error), shown)
    return Outcome(check.name, "ok")


def _place(error: BaseException) -> str:
    """The last line of the author's own code that the error passed through."""
    places = [
        f"\nat {frame.f_code.co_filename}, line {line}"
        for frame, line in traceback.walk_tb((error.__cause__ or error).__traceback__)
        if frame.f_globals.get("__name__", "").partition(".")[0] not in _LIBRARIES
    ]
    return places[-1] if places else ""
