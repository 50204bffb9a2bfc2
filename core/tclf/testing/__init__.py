"""Checks for what plugin authors get wrong. In a test: `tclf.testing.check(MyScheme())`."""

from typing import Any

from tclf.base.errors import InputError
from tclf.base.registry import kind_of
from tclf.testing import classifiers, encoders, schemes, tokenizers
from tclf.testing.running import Check, Outcome, run_checks

__all__ = ["Outcome", "check", "outcomes"]

_SUITES: dict[str, tuple[list[Check], list[Any]]] = {
    "tokenizers": (tokenizers.CHECKS, tokenizers.CASES),
    "weightings": (schemes.SCHEME_CHECKS, schemes.CASES),
    "selectors": (schemes.SELECTOR_CHECKS, schemes.CASES),
    "classifiers": (classifiers.CHECKS, classifiers.CASES),
    "encoders": (encoders.CHECKS, tokenizers.CASES),
}


def outcomes(component: Any) -> list[Outcome]:
    """How a component fares on each check for its kind. A plain function is a tokenizer."""
    kind = kind_of(component)
    if kind is None:
        raise InputError(
            "Give an instance of a scheme, selector, tokenizer, classifier or encoder, "
            f"not {component!r}."
        )
    return run_checks(component, *_SUITES[kind])


def check(component: Any) -> None:
    """Raise `AssertionError` with every failed check, and the small input that caused it."""
    __tracebackhide__ = True
    if failed := [str(outcome) for outcome in outcomes(component) if outcome.status == "failed"]:
        raise AssertionError(
            "\n".join([f"{component!r} failed {len(failed)} of its checks", *failed])
        )
