"""A paper's tables, in one of two layouts."""

from collections import Counter

from tclf.base.errors import counted
from tclf.report.papers import selection, sweep
from tclf.report.tables import Table, render
from tclf.workflows.paper import Paper
from tclf.workflows.results import Results

LAYOUTS = {"sweep": sweep.tables, "selection": selection.tables}


def render_paper(paper: Paper, comparison: Results, format: str) -> str:
    remarks = Counter((row.status, row.reason) for row in comparison.rows if row.reason)
    notes = []
    for (status, reason), count in remarks.items():
        cells = counted(count, "cell" if status == "ok" else f"{status} cell")
        notes.append(f"In {cells}: {reason}.")
    tables = [
        Table([], [], paper.title, [paper.note]),
        *LAYOUTS[paper.layout](paper, comparison, format),
        Table([], [], notes=notes),
    ]
    return "\n\n".join(filter(None, (render(table, format) for table in tables)))
