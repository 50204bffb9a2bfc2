"""A paper's tables, in one of two layouts."""

from collections import Counter

from tclf.report.papers import selection, sweep
from tclf.report.tables import Table, render
from tclf.workflows.paper import Paper
from tclf.workflows.results import Results

LAYOUTS = {"sweep": sweep.tables, "selection": selection.tables}


def render_paper(paper: Paper, comparison: Results, format: str) -> str:
    remarks = Counter((row.status, row.reason) for row in comparison.rows if row.reason)
    notes = [
        f"In {count:,} {'' if status == 'ok' else status} cell{'s' * (count > 1)}: {reason}."
        for (status, reason), count in remarks.items()
    ]
    tables = [
        Table([], [], paper.title, [paper.note]),
        *LAYOUTS[paper.layout](paper, comparison, format),
        Table([], [], notes=notes),
    ]
    return "\n\n".join(filter(None, (render(table, format) for table in tables)))
