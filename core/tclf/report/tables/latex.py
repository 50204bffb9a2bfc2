"""Tables for a paper."""

import re
from collections.abc import Iterable

from tclf.base.escaping import for_latex
from tclf.report.tables.table import Patterns, Shown, Table, decorated, even_parts

_ROWS_ON_A_PAGE = 40
_MOST_FLOATS = 16
_MINUS = re.compile(r"^-(?=\d+\.\d+$)")
# The arrows take no room, so that digits stay in line.
_PATTERNS: Patterns = {
    "best": r"\textbf{%s}",
    "tied": r"\underline{%s}",
    "up": r"%s\rlap{$^\uparrow$}",
    "down": r"%s\rlap{$^\downarrow$}",
}


def latex_lines(table: Table, rows: list[list[Shown]], numeric: list[bool]) -> Iterable[str]:
    """Needs booktabs and graphicx. A float cannot break, so a long table becomes several."""
    parts = filter(None, [table.title, *table.notes])
    caption = for_latex(" ".join(f"{part.removesuffix('.')}." for part in parts))
    for number, part in enumerate(even_parts(rows, _ROWS_ON_A_PAGE)):
        yield r"\begin{table}[htbp]\centering\small"
        if caption:
            yield rf"\caption{{{'Continued.' if number else caption}}}\medskip"
        if caption and table.label and not number:
            yield rf"\label{{tab:{table.label}}}"
        yield r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
        yield rf"\begin{{tabular}}{{{''.join('r' if right else 'l' for right in numeric)}}}"
        yield r"\toprule"
        if table.groups:
            yield from _spanning_lines(table)
        yield " & ".join(map(for_latex, table.columns)) + " \\\\\n\\midrule"
        for row in part:
            yield " & ".join(decorated(cell, _cell_text, _PATTERNS) for cell in row) + r" \\"
        yield "\\bottomrule\n\\end{tabular}}\n\\end{table}"


def _cell_text(text: str) -> str:
    return _MINUS.sub("$-$", for_latex(text))


def _spanning_lines(table: Table) -> Iterable[str]:
    cells, rules, first = [], [], 1
    for group, count in table.spans():
        cells.append(rf"\multicolumn{{{count}}}{{c}}{{{for_latex(group)}}}")
        if group:
            rules.append(rf"\cmidrule(lr){{{first}-{first + count - 1}}}")
        first += count
    yield " & ".join(cells) + r" \\"
    yield "".join(rules)


def with_page_breaks(latex: str) -> str:
    """LaTeX stops with an error once too many floats are waiting for a page."""
    parts = latex.split(r"\begin{table}")
    for at in range(_MOST_FLOATS, len(parts) - 1, _MOST_FLOATS):
        parts[at] += "\\clearpage\n"
    return r"\begin{table}".join(parts)
