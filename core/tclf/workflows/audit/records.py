"""What an audit finds. Rows are the data rows of the user's file, from 1."""

from dataclasses import dataclass
from typing import Any, Literal

FindingKind = Literal[
    "label_leak",
    "group_leak",
    "label_column",
    "wrong_labels",
    "conflicting_labels",
    "near_duplicates",
    "placeholder_class",
    "tiny_class",
    "confusable_classes",
    "unlabelled",
]


@dataclass(frozen=True)
class Finding:
    kind: FindingKind
    message: str


@dataclass(frozen=True)
class AuditedRow:
    """A row in one of the audit's lists. What that list does not say of it is None."""

    row: int
    id: str | None
    text: str
    label: Any
    """A list for multi-label data."""
    suggested: Any = None
    words: list[str] | None = None
    """Those of the text that speak most for the suggestion."""
    score: float | None = None
    """The probability that the label is wrong."""

    def record(self) -> dict[str, Any]:
        fields = vars(self).items()
        return {key: value for key, value in fields if key != "text" and value is not None}


def labels_conflict(copies: list[AuditedRow]) -> bool:
    return any(row.label != copies[0].label for row in copies)
