"""The values that tuning tries for a component's parameters."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

from tclf.base.component import clone, has_params
from tclf.base.errors import InputError, describe
from tclf.features.specs import Spec, check_component, parameter_key

Grid = Mapping[str, Sequence[Any]]

ESTIMATOR_TUNING = {
    "C": (0.1, 1.0, 10.0, 100.0),
    "alpha": (1e-5, 1e-4, 1e-3, 0.01, 0.1, 1.0),
    "n_neighbors": (1, 3, 5, 9, 15),
}
"""For scikit-learn's classifiers, which do not declare what to tune."""
ANY_SCALE = tuple(10.0**power for power in range(-6, 5))
"""For C and alpha where rows are not of unit length, and so may be of any size."""


def usual_grid(component: Any) -> dict[str, Sequence[Any]]:
    """What the component and those inside it declare, by `set_params` key."""
    if not has_params(component):
        return {}
    params = component.get_params(deep=False)
    declared = getattr(component, "tuning", ESTIMATOR_TUNING)
    grid = {name: values for name, values in declared.items() if name in params}
    for name, inner in params.items():
        grid |= {f"{name}__{key}": values for key, values in usual_grid(inner).items()}
    return grid


def variants_of(
    spec: Spec, usual: bool, stated: Grid, any_scale: bool = False
) -> Iterator[tuple[dict[str, Any], Any]]:
    """Each setting worth trying, with the component so set. What was set inline is left alone.

    `usual` is whether to try what the component declares. The `stated` grid is always tried.
    """
    grid = usual_grid(spec.component) if usual else {}
    if any_scale:
        grid |= {key: ANY_SCALE for key in grid if _short(key) in ("C", "alpha")}
    for name, values in stated.items():
        if key := parameter_key(spec.component, name.replace("-", "_")):
            grid[key] = values
    inline = {setting.partition("=")[0].lower() for setting in spec.text.split(":")[1:]}
    grid = {key: values for key, values in grid.items() if _short(key).lower() not in inline}
    if not grid:
        yield {}, spec.component
        return
    for values in product(*grid.values()):
        settings = dict(zip(grid, values, strict=True))
        try:
            component = clone(spec.component).set_params(**settings)
            check_component(component)
        except (ValueError, TypeError) as error:
            raise InputError(f"In the grid for {spec.label!r}: {describe(error)}") from None
        yield {_short(key): value for key, value in settings.items()}, component


def at_edges(chosen: Sequence[Mapping[str, Any]], tried: Sequence[Mapping[str, Any]]) -> list[str]:
    """The settings, as in "C=10", at which most splits stopped only because the grid did."""
    edges = []
    for name in tried[0] if tried else ():
        values = {settings[name] for settings in tried}
        numbers = [value for value in values if type(value) in (int, float)]
        if len(numbers) < 2:
            continue
        low, high = min(numbers), max(numbers)
        # Nothing lies below a threshold of 0 or one neighbour, nor above keeping every term.
        is_least_possible = low == 0 or (isinstance(low, int) and low == 1 and name != "C")
        ends = ([] if is_least_possible else [low]) + ([] if None in values else [high])
        for end in ends:
            if 2 * sum(choice.get(name) == end for choice in chosen) > len(chosen):
                edges.append(f"{name}={end:g}")
    return edges


def _short(key: str) -> str:
    return key.split("__")[-1]
