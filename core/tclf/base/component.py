"""Named parameters for everything that plugins provide.

This is scikit-learn's estimator protocol. Inheriting it from scikit-learn would add that
library's import, which takes longer than a small comparison, to every command.
"""

import copy
import inspect
import math
import numbers
import sys
import types
import typing
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar, dataclass_transform

from tclf.base.errors import InputError, unknown_name

T = TypeVar("T")
Positive = Annotated[float, "a number above 0", lambda value: value > 0]
NonNegative = Annotated[float, "a number, 0 or more", lambda value: value >= 0]
Share = Annotated[float, "a number from 0 to 1", lambda value: 0 <= value <= 1]
Count = Annotated[int, "a whole number, 1 or more", lambda value: value >= 1]


@dataclass_transform(kw_only_default=True, eq_default=False)
class Component:
    """Annotated class attributes are parameters: `lam: float = 7.0` makes `name:lam=5` work.

    A constructor in scikit-learn's style, which only stores its arguments, works as well.
    The first line of the docstring is the description that `tclf plugins list` shows.
    """

    citation: ClassVar[str] = ""
    formula: ClassVar[str] = ""
    evidence: ClassVar[str] = ""
    """What the formula was checked against: "paper", "code", or nothing."""

    _declared: ClassVar[dict[str, Any]] = {}

    def __init_subclass__(cls, parameters: Mapping[str, Any] | None = None) -> None:
        """`parameters` are further ones that are declared elsewhere, with their defaults."""
        super().__init_subclass__()
        for name, default in (parameters or {}).items():
            cls.__annotations__[name] = Any
            setattr(cls, name, default)
        cls._declared = {
            name: _resolved(annotation, base)
            for base in reversed(cls.__mro__)
            for name, annotation in inspect.get_annotations(base).items()
            if "ClassVar" not in str(annotation) and name.strip("_") == name
        }
        if cls.__init__ is object.__init__ or hasattr(cls.__init__, "__signature__"):
            cls.__init__ = _constructor(cls)  # type: ignore[method-assign]

    @classmethod
    def _arguments(cls) -> list[str]:
        parameters = inspect.signature(cls.__init__).parameters.values()
        named = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
        return [parameter.name for parameter in parameters if parameter.kind in named][1:]

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        params = {name: getattr(self, name) for name in [*self._declared, *self._arguments()]}
        for name, value in list(params.items()):
            if deep and has_params(value):
                params |= {f"{name}__{key}": inner for key, inner in value.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        known = self.get_params(deep=False)
        for key in sorted(params, key=lambda key: "__" in key):
            name, _, inner = key.partition("__")
            if name not in known:
                raise unknown_name("parameter", name, known)
            if inner:
                getattr(self, name).set_params(**{inner: params[key]})
            else:
                setattr(self, name, params[key])
        return self

    def check_params(self) -> None:
        """Raise `InputError` for a value that does not fit its annotation. Extend as needed."""
        for name, annotation in self._declared.items():
            check_value(name, getattr(self, name), annotation)

    def __sklearn_clone__(self) -> Self:
        params = {name: clone(value) for name, value in self.get_params(deep=False).items()}
        twin = type(self)(**{name: params[name] for name in self._arguments()})
        return twin.set_params(**params)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags

        return Tags(estimator_type=None, target_tags=TargetTags(required=False))

    def __repr__(self) -> str:
        changed = [
            f"{name}={value!r}"
            for name, value in self.get_params(deep=False).items()
            if repr(value) != repr(getattr(type(self), name, ...))
        ]
        return f"{type(self).__name__}({', '.join(changed)})"


def keep_sparse(self: T, *, transform: str | None = None) -> T:
    """`set_output` for our transformers: as a data frame, a vocabulary would fill the memory."""
    return self


def _resolved(annotation: Any, owner: type) -> Any:
    """Under `from __future__ import annotations`, an annotation arrives as its source text."""
    if not isinstance(annotation, str):
        return annotation
    holder = types.SimpleNamespace(__annotations__={"value": annotation})
    names = getattr(sys.modules.get(owner.__module__), "__dict__", {})
    try:
        return typing.get_type_hints(holder, names, include_extras=True)["value"]
    except NameError:  # A name that is imported for type checkers alone.
        return Any


def _constructor(cls: type[Component]) -> Any:
    defaults = {name: getattr(cls, name, None) for name in cls._declared}

    def __init__(self: Component, **params: Any) -> None:
        if unknown := params.keys() - self._declared.keys():
            raise TypeError(f"{type(self).__name__} has no parameter {min(unknown)!r}")
        for name in self._declared:
            default = getattr(type(self), name, None)
            # Copied, so that setting an inner component's parameter leaves the class alone.
            setattr(self, name, params[name] if name in params else clone(default))

    Parameter = inspect.Parameter
    __init__.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [Parameter("self", Parameter.POSITIONAL_OR_KEYWORD)]
        + [Parameter(name, Parameter.KEYWORD_ONLY, default=v) for name, v in defaults.items()]
    )
    return __init__


def has_params(value: Any) -> bool:
    return hasattr(value, "get_params") and not isinstance(value, type)


def clone(value: Any) -> Any:
    """An unfitted copy of a component. Functions and plain values come back as they are."""
    if hasattr(value, "__sklearn_clone__") and not isinstance(value, type):
        return value.__sklearn_clone__()
    return copy.deepcopy(value) if hasattr(value, "fit") else value


def check_value(name: str, value: Any, annotation: Any) -> None:
    if expected := _expectation(value, annotation):
        raise InputError(f"{name} must be {expected}, not {value!r}.")


def _expectation(value: Any, annotation: Any) -> str:
    """What the annotation asks for, in words; empty if the value satisfies it."""
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is Literal:
        fits = isinstance(value, str | int) and value in arguments
        return "" if fits else " or ".join(map(str, arguments))
    if origin in (typing.Union, types.UnionType):
        options = [_expectation(value, option) for option in arguments]
        return " or ".join(options) if all(options) else ""
    if origin is Annotated and len(arguments) == 3:
        base, wording, holds = arguments
        return wording if _expectation(value, base) or not holds(value) else ""
    is_number = isinstance(value, numbers.Real) and math.isfinite(value)
    checks = {
        float: (is_number, "a number"),
        int: (isinstance(value, numbers.Integral), "a whole number"),
        bool: (is_number and value in (0, 1), "true or false"),
        str: (isinstance(value, str), "text"),
        type(None): (value is None, "none"),
    }
    fits, wording = checks.get(annotation, (True, "")) if origin is None else (True, "")
    return "" if fits else wording


def parse_value(text: str) -> Any:
    """What a user typed, as a number, true, false, none or text."""
    for parse in (int, float):
        try:
            return parse(text)
        except ValueError:
            continue
    return {"true": True, "false": False, "none": None}.get(text.lower(), text)
