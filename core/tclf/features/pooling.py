"""Running a scheme's or selector's formula, and pooling its classes into one score a term."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tclf.base.arrays import Array
from tclf.base.memory import require_memory
from tclf.features.stats import TermStats

Formula = Callable[[TermStats], Any]

WHOLE_CELLS = 1 << 20
"""Larger class-by-term tables are worked through in blocks of terms."""
BLOCK_CELLS = 1 << 17
"""Small enough that a formula's temporary arrays stay in the processor's cache."""


def pooled(
    formula: Formula, stats: TermStats, pooling: str, two_sided: bool, classes: slice = slice(None)
) -> Array:
    """One value a term or, for `per-class` pooling of class-by-term values, a row a class."""
    parts = []
    for block in _blocks(formula, stats):
        values = _evaluate(formula, block)
        if values.ndim == 1:
            parts.append(values)
        elif stats.positive is not None:
            parts.append(values[stats.positive])
        elif pooling == "per-class":
            parts.append(values[classes].astype(np.float32))
        else:
            values = np.abs(values) if two_sided else values
            parts.append(values.max(0) if pooling == "max" else values.mean(0))
    return np.concatenate(parts, axis=-1)


def _evaluate(formula: Formula, stats: TermStats) -> Array:
    # A formula may divide by zero on the side of an np.where that it discards.
    with np.errstate(all="ignore"):
        values = np.asarray(formula(stats), float)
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


def _blocks(formula: Formula, stats: TermStats) -> Iterator[TermStats]:
    terms, width = len(stats.df), max(BLOCK_CELLS // stats.n_classes, 1)
    if stats.n_classes * terms <= WHOLE_CELLS:
        yield stats
    elif _treats_terms_separately(formula, stats):
        yield from (stats[start : start + width] for start in range(0, terms, width))
    else:
        require_memory(
            8 * 8 * stats.n_classes * terms,
            "A formula that compares terms with each other",
            "Raise --min-df to shrink the vocabulary.",
        )
        yield stats[:]


def _treats_terms_separately(formula: Formula, stats: TermStats) -> bool:
    """Whether blocks give what the whole would. A sum or a maximum over terms shows up here."""
    last = len(stats.df) - 1
    probe = stats[np.append(np.linspace(0, last, 200).astype(int), stats.df.argmax())]
    try:
        halves = _evaluate(formula, probe[:100]), _evaluate(formula, probe[100:])
        whole = _evaluate(formula, probe)
    except Exception:  # It may need the whole vocabulary; if not, the real run shows the fault.
        return False
    return np.allclose(whole, np.concatenate(halves, -1), rtol=1e-11, atol=0)
