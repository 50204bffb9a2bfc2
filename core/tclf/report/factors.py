"""What sets rows apart: their axes, with `tf-igm:lam=5` taken as a scheme and a value of lam."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from tclf.base.component import parse_value
from tclf.workflows.results import Row, varying

COMPONENTS = ("scheme", "tokenizer", "selector", "classifier")
SETTINGS = ("local", "norm", "pooling", "ngrams", "min_df")
"""Axes that may also be set inline, and are then the same factor."""
DEFAULT = "default"


class Factor(NamedTuple):
    axis: str
    parameter: str = ""

    @property
    def title(self) -> str:
        if self.parameter and self.axis != "scheme":
            return f"{self.axis} {self.parameter}"
        return self.parameter or self.axis.replace("_", "-")

    @property
    def is_setting(self) -> bool:
        """Whether it adjusts a method, and does not name one or cut its terms."""
        return bool(self.parameter) or self.axis in SETTINGS


SCHEME = Factor("scheme")
Levels = dict[Factor, Any]


def levels_of(rows: Sequence[Row]) -> dict[Row, Levels]:
    """Each row's value of each factor that differs among the rows. None where it does not apply."""
    own = {row: _split(row) for row in rows}
    axes = [Factor(axis) for axis in varying(rows) if axis not in COMPONENTS]
    stated = [factor for levels in own.values() for factor in levels]
    factors = list(dict.fromkeys([SCHEME, *stated, *axes]))
    for factor in filter(lambda factor: factor.is_setting, factors):
        owner = Factor(factor.axis) if factor.parameter else SCHEME
        takers = {levels.get(owner) for levels in own.values() if factor in levels}
        for levels in own.values():
            if levels.get(owner) in takers:
                levels.setdefault(factor, DEFAULT)
    differing = [
        factor
        for factor in factors
        if factor in axes
        or len({levels[factor] for levels in own.values() if factor in levels}) > 1
    ]
    return {row: {factor: own[row].get(factor) for factor in differing} for row in rows}


def scheme_name(row: Row) -> str:
    return str(_split(row)[SCHEME])


def adjusted(rows: Sequence[Row]) -> list[Row]:
    """The rows of each scheme that was run under several values of some setting."""
    by_scheme: dict[str, list[Row]] = {}
    for row in rows:
        by_scheme.setdefault(scheme_name(row), []).append(row)
    return [
        row
        for same in by_scheme.values()
        if any(factor.is_setting for factor in levels_of(same)[same[0]])
        for row in same
    ]


def swept(levels: dict[Row, Levels]) -> list[Factor]:
    """The settings that take several numbers, against which a score can be plotted."""
    factors = [factor for factor in next(iter(levels.values()), {}) if factor.is_setting]
    return [
        factor
        for factor in factors
        if len({own[factor] for own in levels.values() if is_number(own[factor])}) > 1
    ]


def is_number(value: Any) -> bool:
    return type(value) in (int, float)


def level_text(factor: Factor, value: Any) -> str:
    if value is None:
        return "all" if factor.axis in ("features", "train_size") else ""
    return f"{value:g}" if isinstance(value, float) else str(value)


def _split(row: Row) -> Levels:
    levels: Levels = {}
    for axis, value in row.axes.items():
        if value is not None:
            levels[Factor(axis)] = value
            levels |= _inline(axis, value) if axis in COMPONENTS else {}
    return levels


def _inline(axis: str, label: str) -> Levels:
    name, *settings = label.split(":")
    if not all("=" in setting for setting in settings):  # The user's own label has a colon.
        return {}
    levels: Levels = {Factor(axis): name}
    for key, _, text in (setting.partition("=") for setting in settings):
        factor = Factor(key) if key in SETTINGS else Factor(axis, key)
        number = parse_value(text)
        levels[factor] = number if is_number(number) and key != "ngrams" else text
    return levels
