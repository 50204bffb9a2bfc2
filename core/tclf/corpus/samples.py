"""What a column's first values are like."""

import re

NUMBER = re.compile(r"[-+]?[\d.,]+")
_PROSE_WORDS = 3
_VALUES_JUDGED, _CHARACTERS_JUDGED = 100, 200


def is_figure(value: str) -> bool:
    """Whether it is a number, a date, a time or a serial number, by its share of digits."""
    digits = sum(map(str.isdigit, value[:50]))
    return bool(NUMBER.fullmatch(value)) or (digits >= 4 and 5 * digits >= len(value))


def are_figures(values: list[str]) -> bool:
    some = values[:_VALUES_JUDGED]
    return 2 * sum(map(is_figure, some)) > len(some)


def words(values: list[str]) -> float:
    """Their mean length. Scripts that are written without spaces count a word for a few bytes."""
    some = [value[:_CHARACTERS_JUDGED] for value in values[:_VALUES_JUDGED]]
    counts = [max(len(v.split()), (len(v.encode(errors="replace")) - len(v)) / 5) for v in some]
    return sum(counts) / max(len(some), 1)


def are_prose(values: list[str]) -> bool:
    return words(values) >= _PROSE_WORDS and not are_figures(values)


def repeat(values: list[str]) -> bool:
    """Whether they are few, as classes are. In a handful of rows, one repeat is enough."""
    return len(set(values)) <= max(len(values) / 2, min(len(values) - 1, 5))
