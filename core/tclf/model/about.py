"""What `tclf info` shows of a model's training. It is plain data, on which no answer depends."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Estimate:
    """Scores on held-out training texts, from 0 to 1."""

    metrics: dict[str, float]
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict)
    """At 95%."""
    texts: int | None = None


@dataclass(frozen=True)
class Promise:
    """What the model's `min_probability` was chosen for, and the share of texts it answers."""

    precision: float
    coverage: float


@dataclass(frozen=True)
class Shrinking:
    """What rounding the weights and dropping terms did, as measured on held-out texts."""

    terms_before: int
    bytes_before: int
    texts: int
    agreement: float
    """The share of those texts whose answer stayed the same."""
    metric: str
    change: float
    """In that metric, which runs from 0 to 1."""
    max_size: float | None = None


@dataclass(frozen=True)
class About:
    """A version-1 file holds only `texts`, `members`, `settings`, `candidates` and `estimate`."""

    version: str | None = None
    """Of the tclf that trained the model."""
    texts: int = 0
    taught: int = 0
    """Unlabelled texts that it also learned from, as a teacher labelled them."""
    fingerprint: str | None = None
    """Of the training texts and their labels."""
    members: tuple[str, ...] = ()
    settings: dict[str, Any] = field(default_factory=dict)
    """Those that were not left at their defaults."""
    candidates: int | None = None
    estimate: Estimate | None = None
    promise: Promise | None = None
    shrinking: Shrinking | None = None
