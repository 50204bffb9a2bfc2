"""From the ways in which a setting may be typed to its one form. `--help` imports this too."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from tclf.base.choices import parse_ngrams
from tclf.base.component import check_value, parse_value
from tclf.base.errors import InputError


def underscored(table: Mapping[str, Any]) -> dict[str, Any]:
    return {key.replace("-", "_"): value for key, value in table.items()}


def read_stop_words(value: Any) -> tuple[str, ...]:
    """From words, or the path of a file of them."""
    if isinstance(value, str | Path):
        from tclf.corpus.stream import read_text

        value = read_text(Path(value)).split()
    return tuple(sorted(set(() if value is None else value)))


def items_of(value: Any) -> list[Any]:
    if value is None:
        return []
    if isinstance(value, str):
        return [item.strip() for item in value.split(",") if item.strip()]
    return list(value) if isinstance(value, Iterable) else [value]


def numbers_of(name: str, value: Any, annotation: Any) -> tuple[Any, ...]:
    """None stands for "all"."""
    numbers = [
        None if item in (None, "all") else parse_value(str(item)) for item in items_of(value)
    ]
    for number in numbers:
        if number is not None:
            check_value(f"each of {name}", number, annotation)
    return tuple(dict.fromkeys(numbers))


def axis_values(name: str, value: Any, annotation: Any) -> Any:
    """One value, or a tuple of several."""
    values = items_of(value)
    if name == "min_df":
        values = [parse_value(str(item)) for item in values] or [1]
    for item in values:
        check_value(name.replace("_", "-"), item, annotation)
    values = list(dict.fromkeys(values))
    return tuple(values) if len(values) > 1 else next(iter(values), None)


def ngram_ranges(value: Any) -> Any:
    """A pair of numbers is one range. Several ranges are kept as text, such as "1" and "1-2"."""
    items = items_of(value)
    if not items:
        return None
    if len(items) == 2 and not any(isinstance(item, str | list | tuple) for item in items):
        return parse_ngrams(items)
    ranges = list(dict.fromkeys(filter(None, map(parse_ngrams, items))))
    if len(ranges) == 1:
        return ranges[0]
    return tuple(str(low) if low == high else f"{low}-{high}" for low, high in ranges)


def table_of(name: str, value: Any) -> dict[Any, Any]:
    """From a mapping, or from `key=value` strings."""
    if isinstance(value, Mapping):
        return dict(value)
    table = {}
    for pair in [value] if isinstance(value, str) else items_of(value):
        key, equals, text = str(pair).partition("=")
        if not equals:
            raise InputError(f"Write {name} as KEY=VALUE, not {pair!r}.")
        table[key.strip()] = text.strip()
    return table


def grid_values(parameter: str, value: Any) -> tuple[Any, ...]:
    values = [parse_value(item) if isinstance(item, str) else item for item in items_of(value)]
    if not values:
        raise InputError(f"Give the grid at least one value of {parameter}.")
    are_numbers = all(isinstance(item, int | float) for item in values)
    return tuple(sorted(set(values)) if are_numbers else values)
