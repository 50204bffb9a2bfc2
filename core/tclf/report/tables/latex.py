"""Tables for a paper."""

from collections.abc import Iterable

from tclf.base.escaping import for_latex
from tclf.report.tables.table import Shown, Table, even_parts, marked

_ROWS_ON_A_PAGE = 40


def latex_lines(table: Table, rows: list[list[Shown]], numeric: list[bool]) -> Iterable[str]:
    """Needs booktabs and graphicx. A float cannot break, so a long table becomes several."""
    caption = for_latex(" ".join([table.title.removesuffix(".") + ".", *table.notes]).lstrip(". "))
    for number, part in enumerate(even_parts(rows, _ROWS_ON_A_PAGE)):
        yield r"\begin{table}[htbp]\centering\small"
        if caption:
            yield rf"\caption{{{'Continued.' if number else caption}}}\smallskip"
        yield r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
        yield rf"\begin{{tabular}}{{{''.join('r' if right else 'l' for right in numeric)}}}"
        yield "\\toprule\n" + " & ".join(map(for_latex, table.columns)) + " \\\\\n\\midrule"
        for row in part:
            cells = (marked(cell, for_latex, r"\textbf{%s}", r"\underline{%s}") for cell in row)
            yield " & ".join(cells) + r" \\"
        yield "\\bottomrule\n\\end{tabular}}\n\\end{table}"
