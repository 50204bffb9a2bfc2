"""Tables in Markdown and HTML."""

from collections.abc import Iterable
from itertools import chain

from tclf.base.escaping import for_html, for_markdown
from tclf.report.tables.table import Patterns, Shown, Table, decorated

_ARROWS: Patterns = {"up": "%s↑", "down": "%s↓"}
_MARKDOWN: Patterns = {"best": "**%s**", "tied": "*%s*", **_ARROWS}
_HTML: Patterns = {"best": "<b>%s</b>", "tied": "<u>%s</u>", **_ARROWS}


def markdown_lines(table: Table, rows: list[list[Shown]], numeric: list[bool]) -> Iterable[str]:
    if table.title:
        yield f"**{for_markdown(table.title)}**\n"
    head = [map(for_markdown, table.headings()), ("---:" if right else "---" for right in numeric)]
    body = [[decorated(cell, for_markdown, _MARKDOWN) for cell in row] for row in rows]
    yield from (f"| {' | '.join(cells)} |" for cells in chain(head, body))
    yield from ("\n" + for_markdown(note) for note in table.notes)


def html_lines(table: Table, rows: list[list[Shown]], numeric: list[bool]) -> Iterable[str]:
    sides = [f' style="text-align:{"right" if right else "left"}"' for right in numeric]

    def line(tag: str, cells: Iterable[str]) -> str:
        parts = (f"<{tag}{side}>{cell}</{tag}>" for side, cell in zip(sides, cells, strict=True))
        return f"<tr>{''.join(parts)}</tr>"

    if table.title:
        yield f"<p><b>{for_html(table.title)}</b></p>"
    yield f"<table><thead>{line('th', map(for_html, table.headings()))}</thead><tbody>"
    for row in rows:
        yield line("td", [decorated(cell, for_html, _HTML) for cell in row])
    yield "</tbody></table>"
    yield from (html_paragraph(note) for note in table.notes)


def html_paragraph(text: str) -> str:
    return f"<p>{for_html(text)}</p>"
