"""Corpora small enough to work through by hand, each awkward in one way."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from tclf.base.arrays import Array, Matrix
from tclf.base.errors import InputError

SHOWN_DOCUMENTS = 8
SHOWN_LETTERS = 60


@dataclass(frozen=True)
class Case:
    documents: tuple[tuple[Any, str], ...]
    """A label, or a tuple of labels, with each text."""

    @classmethod
    def of(cls, **texts_by_label: list[str]) -> "Case":
        return cls(tuple((key, text) for key, texts in texts_by_label.items() for text in texts))

    @cached_property
    def terms(self) -> list[str]:
        return sorted({term for _, text in self.documents for term in text.split()})

    @cached_property
    def _table(self) -> Array:
        rows = [Counter(text.split()) for _, text in self.documents]
        return np.array([[row[term] for term in self.terms] for row in rows], np.float32)

    def counts(self) -> Matrix:
        """A new matrix each time, since the component under test may change it."""
        return sparse.csr_matrix(self._table)

    def labels(self) -> list[Any]:
        return [label for label, _ in self.documents]

    def relabelled(self, labels: list[Any]) -> "Case":
        texts = [text for _, text in self.documents]
        return replace(self, documents=tuple(zip(labels, texts, strict=True)))

    def __str__(self) -> str:
        lines = [
            f"  {label}: {text[:SHOWN_LETTERS]!r}"
            for label, text in self.documents[:SHOWN_DOCUMENTS]
        ]
        if (more := len(self.documents) - len(lines)) > 0:
            lines.append(f"  and {more} more like these")
        return "\n".join(["on these documents:", *lines])


ONE_CLASS = Case.of(pos=["good fun", "good good plot", "fun"], neg=["bad plot", "bad fun", "dull"])
EVERY_DOCUMENT = Case.of(pos=["the plot", "the the cast", "the"], neg=["the plot", "the cast"])
# "late" is tied between two classes of different sizes.
UNEVEN = Case.of(
    billing=["late fee fee", "late card", "card fee", ""],
    delivery=["late parcel", "late parcel parcel fee"],
    account=["login card"],
)
MANY_CLASSES = Case(
    tuple((f"class{n % 40}", f"own{n % 40} odd{n % 2} third{n % 3}") for n in range(90))
)
# A formula that keeps its best thousands of terms changes nothing in a small vocabulary.
LARGE = Case(
    tuple(
        (f"class{n % 3}", " ".join(f"w{term}" for term in range(0, 24_000, n + 1)))
        for n in range(8)
    )
)
MULTI_LABEL = Case(
    (
        (("wheat", "trade"), "crop export export"),
        (("wheat",), "crop rain"),
        (("trade", "oil"), "export price"),
        (("oil",), "price barrel barrel"),
        ((), "rain price"),
    )
)


def require_same(
    first: Array, second: Array, change: str, name: Callable[..., str], atol: float = 1e-12
) -> None:
    """Raise for the first value that differs. `name` says what its position means."""
    if first.shape != second.shape:
        raise InputError(f"{change}, the shape went from {first.shape} to {second.shape}")
    differing = np.argwhere(~np.isclose(first, second, rtol=1e-6, atol=atol))
    if len(differing):
        position = tuple(differing[0])
        before, after = first[position], second[position]
        raise InputError(f"{change}, {name(*position)} went from {before:.7g} to {after:.7g}")


def require_untouched(counts: Matrix, case: Case) -> None:
    if counts.shape != case.counts().shape or (counts != case.counts()).nnz:
        raise InputError("it changed the matrix that it was given; work on a copy")
