"""`tclf.Audit`, as a summary for the terminal, a workbook, a page or JSON."""

import json
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any

from tclf.base.errors import InputError
from tclf.base.escaping import printable, shorten
from tclf.base.files import atomic_write, protect_inputs
from tclf.report.tables import Shown, Table, paragraph, render
from tclf.workflows.audit.records import AuditedRow, Finding, labels_conflict

ENDINGS = (".xlsx", ".html", ".json", ".csv")
ROWS_IN_A_SUMMARY, ROWS_ON_A_PAGE = 5, 300
CHARACTERS_IN_A_SUMMARY, CHARACTERS_ON_A_PAGE = 70, 600
CHARACTERS_IN_A_LINE = 90
LIKELY = 0.5
NOTHING_FOUND = "Nothing was found that needs attention."

_TITLES = {
    "label_leak": "Leak",
    "group_leak": "Leak",
    "label_column": "Leak",
    "wrong_labels": "Wrong labels",
    "conflicting_labels": "Conflicts",
    "near_duplicates": "Near-copies",
    "placeholder_class": "Placeholder",
    "tiny_class": "Tiny classes",
    "confusable_classes": "Alike classes",
    "unlabelled": "To label",
}


@dataclass(frozen=True, repr=False)
class Audit:
    """The result of `tclf.audit`. Print it for the summary."""

    name: str
    texts: int
    classes: int
    id_column: str | None
    findings: list[Finding]
    estimated_wrong: int
    suspects: list[AuditedRow]
    """Worst first. The list goes on past `estimated_wrong`, into mere doubts."""
    copies: list[list[AuditedRow]]
    """Groups whose labels conflict come first."""
    placeholders: list[AuditedRow]
    to_label: list[AuditedRow]
    """Most useful first."""
    sources: tuple[str, ...]
    """The files that were read, which `save` will not replace."""

    @property
    def near_duplicates(self) -> list[list[int]]:
        return _row_numbers(self.copies)

    def to_dict(self) -> dict[str, Any]:
        """What `tclf audit --format json` prints."""
        return {
            "corpus": self.name,
            "texts": self.texts,
            "findings": list(map(asdict, self.findings)),
            "estimated_wrong": self.estimated_wrong,
            "suspects": [row.record() for row in self.suspects],
            "near_duplicates": self.near_duplicates,
            "conflicts": _row_numbers(filter(labels_conflict, self.copies)),
            "placeholders": [row.record() for row in self.placeholders],
            "to_label": [row.record() for row in self.to_label],
        }

    def save(self, path: str | PathLike[str]) -> None:
        """As a workbook (.xlsx), a page (.html), JSON (.json), or the suspects alone (.csv)."""
        protect_inputs(Path(path), self.sources)
        _write(self, Path(path))

    def render(self, format: str = "table") -> str:
        """As table, json, csv, markdown, latex or html."""
        return _summary(self, format)

    def __repr__(self) -> str:
        return self.render()

    def _repr_html_(self) -> str:
        return self.render("html")


def check_output(path: Path) -> None:
    if path.suffix.lower() not in ENDINGS:
        raise InputError(f"Name the audit's file with one of {', '.join(ENDINGS)}; not {path}.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent} to write {path.name} in.")


def _write(audit: Audit, path: Path) -> None:
    check_output(path)
    ending = path.suffix.lower()
    if ending == ".xlsx":
        from tclf.report.tables.workbook import write_workbook

        write_workbook(path, {"Summary": _in_lines(_findings(audit)), **_lists(audit)})
    elif ending == ".csv":
        from tclf.report.writers import write_table

        suspects = _suspects(audit)
        write_table(path, suspects.columns, [suspects.values()])
    else:
        content = _page(audit) if ending == ".html" else _summary(audit, "json") + "\n"
        with atomic_write(path) as file:
            file.write(content.encode())


def _summary(audit: Audit, format: str) -> str:
    """The findings and the top of each list. JSON has everything, and CSV all the suspects."""
    if format == "json":
        return json.dumps(audit.to_dict(), indent=2, default=str)
    if format == "csv":
        return render(_suspects(audit), format)
    messages = [f"{title}: {message}" for title, message in _findings(audit).rows]
    parts = [paragraph(message, format) for message in messages]
    likely = [row for row in audit.suspects[:ROWS_IN_A_SUMMARY] if (row.score or 0) > LIKELY]
    top = replace(audit, suspects=likely, to_label=audit.to_label[:ROWS_IN_A_SUMMARY])
    for table in _suspects(top), _to_label(top):
        if table.rows:
            brief = _without(_shortened(table, CHARACTERS_IN_A_SUMMARY), "words for it")
            parts.append(render(replace(brief, notes=[]), format))
    return "\n\n".join(parts)


def _page(audit: Audit) -> str:
    import jinja2

    sections = []
    for name, table in _lists(audit).items():
        notes = list(table.notes)
        if len(table.rows) > ROWS_ON_A_PAGE:
            notes.append(f"The first {ROWS_ON_A_PAGE} are shown; a workbook (.xlsx) has them all.")
        top = Table(table.columns, table.rows[:ROWS_ON_A_PAGE])
        html = render(_shortened(top, CHARACTERS_ON_A_PAGE), "html")
        sections.append({"name": name, "rows": len(table.rows), "notes": notes, "html": html})
    source = (files("tclf.report") / "audit.html").read_text("utf-8")
    template = jinja2.Template(source, autoescape=True, undefined=jinja2.StrictUndefined)
    findings = _findings(audit).rows
    return printable(template.render(name=audit.name, findings=findings, sections=sections))


def _findings(audit: Audit) -> Table:
    rows = [["Audited", f"{audit.name}, {audit.texts:,} texts in {audit.classes:,} classes."]]
    rows += [[_TITLES[finding.kind], finding.message] for finding in audit.findings]
    if not audit.findings:
        rows.append(["Result", NOTHING_FOUND])
    return Table(["topic", "finding"], rows)


def _in_lines(findings: Table) -> Table:
    """A cell does not wrap, so a long finding would run off the screen."""
    rows = []
    for topic, message in findings.rows:
        first, *rest = textwrap.wrap(message, CHARACTERS_IN_A_LINE, break_on_hyphens=False)
        rows += [[topic, first], *([None, line] for line in rest)]
    return replace(findings, rows=rows)


def _lists(audit: Audit) -> dict[str, Table]:
    tables = {
        "Suspects": _suspects(audit),
        "Near-copies": _copies(audit),
        "Placeholders": _placeholders(audit),
        "To label": _to_label(audit),
    }
    return {name: table for name, table in tables.items() if table.rows}


def _suspects(audit: Audit) -> Table:
    suspects = audit.suspects
    columns: dict[str, list[Any]] = {
        "label": [_spelled(suspect.label) for suspect in suspects],
        **_suggested(suspects),
        "score": [Shown(round(one.score or 0, 4), f"{one.score:.2f}") for one in suspects],
    }
    note = "Worst first. The score is the probability that the label is wrong."
    return _table(audit, suspects, columns, "The likeliest wrong labels", note)


def _copies(audit: Audit) -> Table:
    rows = [row for group in audit.copies for row in group]
    columns: dict[str, list[Any]] = {"group": [], "labels conflict": []}
    for number, group in enumerate(audit.copies, 1):
        columns["group"] += [number] * len(group)
        columns["labels conflict"] += ["yes" if labels_conflict(group) else "no"] * len(group)
    columns["label"] = [_spelled(row.label) for row in rows]
    return _table(audit, rows, columns, "Near-copies", "Groups whose labels conflict come first.")


def _row_numbers(groups: Iterable[list[AuditedRow]]) -> list[list[int]]:
    return [[member.row for member in group] for group in groups]


def _placeholders(audit: Audit) -> Table:
    rows = audit.placeholders
    columns = {"label": [_spelled(row.label) for row in rows], **_suggested(rows)}
    return _table(audit, rows, columns, "Placeholders", "Rows whose label names no class.")


def _to_label(audit: Audit) -> Table:
    note = "Most useful first: the least sure, and unlike each other. Expect many wrong guesses."
    return _table(audit, audit.to_label, _suggested(audit.to_label), "To label next", note)


def _suggested(rows: Sequence[AuditedRow]) -> dict[str, list[Any]]:
    return {
        "suggested": [_spelled(row.suggested) for row in rows],
        "words for it": [", ".join(row.words or ()) for row in rows],
    }


def _table(
    audit: Audit,
    rows: Sequence[AuditedRow],
    columns: dict[str, list[Any]],
    title: str,
    note: str,
) -> Table:
    """The row and its id, then `columns`, then the text."""
    known_by: dict[str, list[Any]] = {"row": [Shown(row.row, str(row.row)) for row in rows]}
    if audit.id_column:
        known_by["id"] = [row.id for row in rows]
    columns = known_by | columns | {"text": [row.text for row in rows]}
    return Table.of_columns(columns, title, [note])


def _shortened(table: Table, characters: int) -> Table:
    rows = [[*cells, shorten(text, characters)] for *cells, text in table.rows]
    return replace(table, rows=rows)


def _without(table: Table, column: str) -> Table:
    at = table.columns.index(column)
    columns, *rows = (cells[:at] + cells[at + 1 :] for cells in [table.columns, *table.rows])
    return replace(table, columns=columns, rows=rows)


def _spelled(label: Any) -> str:
    return ", ".join(map(str, label)) if isinstance(label, list) else str(label)
