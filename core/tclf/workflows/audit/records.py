"""What an audit finds. Rows are the data rows of the user's file, from 1."""

from dataclasses import dataclass, field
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
class SheetRow:
    row: int
    id: str | None
    text: str
    label: Any
    """A list for multi-label data, and None if there is no label."""


@dataclass(frozen=True)
class Suggestion(SheetRow):
    suggested: Any
    words: list[str]
    """Those of the text that speak most for the suggestion."""


@dataclass(frozen=True)
class Suspect(Suggestion):
    score: float
    """The probability that the label is wrong."""


@dataclass(frozen=True)
class Copies:
    members: list[SheetRow]
    conflicting: bool


@dataclass(frozen=True, repr=False)
class AuditResults:
    name: str
    texts: int
    classes: int
    id_column: str | None
    findings: list[Finding]
    estimated_wrong: int = 0
    suspects: list[Suspect] = field(default_factory=list)
    """Worst first. The list goes on past `estimated_wrong`, into mere doubts."""
    copies: list[Copies] = field(default_factory=list)
    """Those whose labels conflict come first."""
    placeholders: list[Suggestion] = field(default_factory=list)
    to_label: list[Suggestion] = field(default_factory=list)
    """Most useful first."""

    @property
    def near_duplicates(self) -> list[list[int]]:
        return [[member.row for member in group.members] for group in self.copies]

    def to_dict(self) -> dict[str, Any]:
        """What `tclf audit --format json` prints."""
        return {
            "corpus": self.name,
            "texts": self.texts,
            "findings": [vars(finding).copy() for finding in self.findings],
            "estimated_wrong": self.estimated_wrong,
            "suspects": list(map(_record, self.suspects)),
            "near_duplicates": self.near_duplicates,
            "conflicts": [
                rows
                for rows, group in zip(self.near_duplicates, self.copies, strict=True)
                if group.conflicting
            ],
            "placeholders": list(map(_record, self.placeholders)),
            "to_label": list(map(_record, self.to_label)),
        }


def _record(suggestion: Suggestion) -> dict[str, Any]:
    fields = vars(suggestion).items()
    return {key: value for key, value in fields if key != "text" and value is not None}
