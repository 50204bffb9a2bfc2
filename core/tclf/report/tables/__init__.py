"""Tables for people, in every format. Cells hold raw text: it is escaped here, and nowhere else."""

from collections.abc import Iterable

from tclf.base.escaping import for_latex, for_markdown, printable
from tclf.report.tables.latex import latex_lines, with_page_breaks
from tclf.report.tables.markup import html_lines, html_paragraph, markdown_lines
from tclf.report.tables.table import ABSENT, Mark, Shown, Table, even_parts, percent, shown
from tclf.report.tables.terminal import terminal_lines, wrap
from tclf.report.writers.delimited import csv_field, csv_text

__all__ = [
    "ABSENT",
    "Mark",
    "Shown",
    "Table",
    "csv_field",
    "even_parts",
    "paragraph",
    "percent",
    "render",
    "render_blocks",
    "shown",
    "wrap",
]
_LAYOUTS = {
    "table": terminal_lines,
    "markdown": markdown_lines,
    "latex": latex_lines,
    "html": html_lines,
}


def render(table: Table, format: str) -> str:
    """As table (the terminal), csv, markdown, latex or html, with no final line break."""
    if format == "csv":
        text = "".join(csv_text(table.columns, [table.values()]))
        return printable(text).removesuffix("\n")
    if not table.columns:
        return "\n\n".join(paragraph(text, format) for text in [table.title, *table.notes] if text)
    rows = [[shown(cell) for cell in row] for row in table.rows]
    numeric = [
        all(not isinstance(row[at].value, str) for row in rows) for at in range(len(table.columns))
    ]
    return "\n".join(_LAYOUTS[format](table, rows, numeric))


def paragraph(text: str, format: str) -> str:
    """Prose to stand between tables."""
    if format == "table":
        return "\n".join(wrap(text))
    if format == "html":
        return html_paragraph(text)
    return for_latex(text) if format == "latex" else for_markdown(text)


def render_blocks(blocks: Iterable[Table | str], format: str) -> str:
    text = "\n\n".join(
        render(block, format) if isinstance(block, Table) else paragraph(block, format)
        for block in blocks
    )
    return with_page_breaks(text) if format == "latex" else text
