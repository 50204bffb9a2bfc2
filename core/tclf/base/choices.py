"""What some settings may be. It stands apart so that `--help` need not import the engine."""

from typing import Any, Literal

from tclf.base.errors import InputError

LONGEST_NGRAM = 10

Metric = Literal["accuracy", "macro-f1", "micro-f1", "weighted-f1"]
Norm = Literal["l2", "l1", "none"]
Pooling = Literal["max", "mean", "per-class"]
DateOrder = Literal["dmy", "mdy", "ymd"]


def parse_ngrams(value: Any) -> tuple[int, int] | None:
    if value is None:
        return None
    parts = (
        [str(part) for part in value] if isinstance(value, list | tuple) else str(value).split("-")
    )
    if len(parts) in (1, 2) and all(part.strip().isdecimal() for part in parts):
        low, high = int(parts[0]), int(parts[-1])
        if 1 <= low <= high <= LONGEST_NGRAM:
            return low, high
    raise InputError(
        f"ngrams must be a length or a range, from 1 to {LONGEST_NGRAM}, as in 1-2; not {value!r}."
    )
