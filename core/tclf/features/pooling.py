"""Running a scheme's or selector's formula, and pooling its classes into one score a term."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tclf.base.arrays import Array
from tclf.features.stats import TermStats

Formula = Callable[[TermStats], Any]

WHOLE_CELLS = 1 << 20
"""Larger class-by-term tables are worked through in blocks of terms, where the formula allows."""
BLOCK_CELLS = 1 << 17
"""Small enough that a formula's temporary arrays stay in the processor's cache."""
MERGED_FROM_CLASSES = 5
"""With fewer, a formula is run on every term sooner than like terms are found."""


def is_termwise(component: Any) -> bool:
    """Whether `termwise = True` was said of the very code that runs.

    The claim does not pass to a subclass with any method of its own, which the formula may call.
    """
    for owner in type(component).__mro__:
        if "termwise" in vars(owner):
            return bool(component.termwise)
        members = [value for name, value in vars(owner).items() if not name.startswith("__")]
        if any(callable(member) or hasattr(member, "__get__") for member in members):
            return False
    return False


def pooled(
    formula: Formula,
    stats: TermStats,
    pooling: str,
    two_sided: bool,
    classes: slice = slice(None),
    termwise: bool = False,
) -> Array:
    """One value a term or, for `per-class` pooling of class-by-term values, a row a class."""
    stand_ins = None
    if termwise and stats.n_classes >= MERGED_FROM_CLASSES:
        stats, stand_ins = stats.distinct
    parts = [
        pool(formula_values(formula, block), stats.positive, pooling, two_sided, classes)
        for block in _blocks(stats, termwise)
    ]
    values = np.concatenate(parts, axis=-1)
    return values if stand_ins is None else values.take(stand_ins, axis=-1)


def pool(
    values: Array, positive: int | None, pooling: str, two_sided: bool, classes: slice = slice(None)
) -> Array:
    if values.ndim == 1:
        return values
    if positive is not None:
        return values[positive]
    if pooling == "per-class":
        return values[classes].astype(np.float32)
    values = np.abs(values) if two_sided else values
    return values.max(0) if pooling == "max" else values.mean(0)


def formula_values(formula: Formula, stats: TermStats) -> Array:
    """The formula's values, by term or class by term, if they are of that shape and finite."""
    # A formula may divide by zero on the side of an np.where that it discards.
    with np.errstate(all="ignore"):
        result = formula(stats)
    values = np.asarray(result.toarray() if hasattr(result, "toarray") else result, float)
    table = stats.n_classes, len(stats.df)
    if values.shape == (1, table[1]):
        values = values[0]
    if values.shape not in (table, table[1:]):
        raise ValueError(
            f"it returned shape {values.shape}, not class-by-term {table} or by term {table[1:]}"
        )
    if not np.isfinite(values).all():
        term = np.nonzero(~np.isfinite(values))[-1][0]
        raise ValueError(
            f"it gave NaN or infinity for a term in {stats.df[term]:.0f} of "
            f"{stats.n_documents:.0f} documents and {stats.class_frequency[term]:.0f} of "
            f"{stats.n_classes} classes"
        )
    return values


def _blocks(stats: TermStats, termwise: bool) -> Iterator[TermStats]:
    terms, width = len(stats.df), max(BLOCK_CELLS // stats.n_classes, 1)
    if stats.n_classes * terms <= WHOLE_CELLS:
        yield stats
    elif termwise:
        yield from (stats[start : start + width] for start in range(0, terms, width))
    else:
        yield stats[:]  # A copy, so that its large tables are dropped after use.
