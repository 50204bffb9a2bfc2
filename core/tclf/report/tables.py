"""Tables in every format. Cells hold raw text: it is escaped here, and nowhere else."""

import io
import re
import shutil
import textwrap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from typing import Any, Literal, TextIO

from tclf.base.escaping import for_csv, for_html, for_latex, for_markdown, one_line, printable

Mark = Literal["best", "tied"]
_NEEDS_QUOTES = re.compile(r'[",\r\n]')
_ROWS_ON_A_PAGE = 40


@dataclass(frozen=True)
class Shown:
    """A cell that people read as `text`, and that CSV holds as `value`."""

    value: Any
    text: str
    mark: Mark | None = None


@dataclass
class Table:
    """Cells are text, numbers, None or `Shown`. CSV leaves out the title and the notes."""

    columns: list[str]
    rows: list[list[Any]]
    title: str = ""
    notes: list[str] = field(default_factory=list)


def percent(share: float | None, mark: Mark | None = None) -> Shown:
    """A score: 0.85123 in CSV, and 85.12 elsewhere."""
    return Shown(share, "" if share is None else f"{100 * share:.2f}", mark)


def render(table: Table, format: str) -> str:
    """As table (the terminal), csv, markdown, latex or html, with no final line break."""
    if format == "csv":
        file = io.StringIO()
        write_csv(file, table.columns, table.rows)
        return printable(file.getvalue()).removesuffix("\n")
    if not table.columns:
        return "\n\n".join(paragraph(text, format) for text in [table.title, *table.notes] if text)
    rows = [[shown(cell) for cell in row] for row in table.rows]
    numeric = [
        all(not isinstance(row[at].value, str) for row in rows) for at in range(len(table.columns))
    ]
    layouts = {"table": _terminal, "markdown": _markdown, "latex": _latex, "html": _html}
    return "\n".join(layouts[format](table, rows, numeric))


def paragraph(text: str, format: str) -> str:
    """Prose to stand between tables."""
    if format == "table":
        return "\n".join(wrap(text))
    if format == "html":
        return f"<p>{for_html(text)}</p>"
    return for_latex(text) if format == "latex" else for_markdown(text)


def write_csv(file: TextIO, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Writes each row as it comes, so `rows` may be a generator of any length."""
    on_screen = file.isatty()
    for row in chain([columns], rows):
        line = ",".join(map(csv_field, row)) or '""'
        file.write((printable(line) if on_screen else line) + "\n")


def csv_field(cell: Any) -> str:
    value = cell.value if type(cell) is Shown else cell
    if isinstance(value, int | float):
        return str(value)
    text = "" if value is None else for_csv(str(value))
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def wrap(text: str, width: int | None = None, indent: str = "") -> list[str]:
    """Lines that fit the terminal, or `width`, counting a wide character as two."""
    from rich.cells import cell_len, chop_cells

    in_cell = width is not None
    text, width = one_line(text), width or shutil.get_terminal_size().columns
    if cell_len(text) <= width:
        return [text]
    lines = textwrap.wrap(text, width, subsequent_indent=indent, break_on_hyphens=in_cell)
    return [piece for line in lines for piece in chop_cells(line, width)]


def even_parts(items: list[Any], most: int) -> list[list[Any]]:
    """As few runs of at most `most` items as will do, and always one."""
    count = max(-(-len(items) // max(most, 1)), 1)
    return [items[at * len(items) // count : (at + 1) * len(items) // count] for at in range(count)]


def shown(cell: Any) -> Shown:
    if isinstance(cell, Shown):
        return cell
    if isinstance(cell, bool):
        return Shown(str(cell), "yes" if cell else "no")
    if isinstance(cell, int | float):
        return Shown(cell, f"{cell:,}" if isinstance(cell, int) else f"{cell:.4f}")
    return Shown(cell, "" if cell is None else str(cell))


def _marked(cell: Shown, escape: Callable[[str], str], best: str, tied: str) -> str:
    return {"best": best, "tied": tied, None: "%s"}[cell.mark] % escape(cell.text)


def _terminal(table: Table, rows: list[list[Shown]], numeric: list[bool]) -> Iterable[str]:
    from rich.cells import cell_len

    texts = [[_marked(cell, one_line, "*%s", "=%s") for cell in row] for row in rows]
    widths, gap = _fit([list(map(one_line, table.columns)), *texts], numeric)

    def lines(row: list[str]) -> Iterable[str]:
        for pieces in zip_longest(*map(wrap, row, widths), fillvalue=""):
            padded = []
            for piece, width, right in zip(pieces, widths, numeric, strict=True):
                space = " " * (width - cell_len(piece))
                padded.append(space + piece if right else piece + space)
            yield gap.join(padded).rstrip()

    if table.title:
        yield from [*wrap(table.title), ""]
    yield from lines(table.columns)
    yield gap.join("-" * width for width in widths)
    yield from chain.from_iterable(map(lines, texts))
    if table.notes:
        yield ""
        yield from chain.from_iterable(wrap(note, indent="  ") for note in table.notes)


def _fit(rows: list[list[str]], numeric: list[bool]) -> tuple[list[int], str]:
    """Column widths and the gap between them. The widest gives way first, and numbers never do."""
    from rich.cells import cell_len

    columns = [set(column) for column in zip(*rows, strict=True)]
    room = shutil.get_terminal_size().columns

    def widest(pattern: str, most: int) -> list[int]:
        pieces = (re.findall(pattern, "\n".join(column)) for column in columns)
        return [min(max(map(cell_len, found), default=1), most) for found in pieces]

    widths, words = widest(".+", room), widest(r"\S+", 24)
    # Wrap at spaces; then close up the columns; then wrap at hyphens; then anywhere.
    stages = [(2, words), (1, words), (1, widest(r"[^\s-]+-?", 16)), (1, widest(".+", 4))]
    for gap, floors in stages:
        while sum(widths) + gap * (len(widths) - 1) > room:
            loose = [
                at
                for at, width in enumerate(widths)
                if width > (words if numeric[at] else floors)[at]
            ]
            if not loose:
                break
            widths[max(loose, key=widths.__getitem__)] -= 1
        else:
            break
    return widths, " " * gap


def _markdown(table: Table, rows: list[list[Shown]], numeric: list[bool]) -> Iterable[str]:
    if table.title:
        yield f"**{for_markdown(table.title)}**\n"
    head = [map(for_markdown, table.columns), ("---:" if right else "---" for right in numeric)]
    body = [[_marked(cell, for_markdown, "**%s**", "*%s*") for cell in row] for row in rows]
    yield from (f"| {' | '.join(cells)} |" for cells in chain(head, body))
    yield from ("\n" + for_markdown(note) for note in table.notes)


def _latex(table: Table, rows: list[list[Shown]], numeric: list[bool]) -> Iterable[str]:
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
            cells = (_marked(cell, for_latex, r"\textbf{%s}", r"\underline{%s}") for cell in row)
            yield " & ".join(cells) + r" \\"
        yield "\\bottomrule\n\\end{tabular}}\n\\end{table}"


def _html(table: Table, rows: list[list[Shown]], numeric: list[bool]) -> Iterable[str]:
    sides = [f' style="text-align:{"right" if right else "left"}"' for right in numeric]

    def line(tag: str, cells: Iterable[str]) -> str:
        parts = (f"<{tag}{side}>{cell}</{tag}>" for side, cell in zip(sides, cells, strict=True))
        return f"<tr>{''.join(parts)}</tr>"

    if table.title:
        yield f"<p><b>{for_html(table.title)}</b></p>"
    yield f"<table><thead>{line('th', map(for_html, table.columns))}</thead><tbody>"
    for row in rows:
        yield line("td", (_marked(cell, for_html, "<b>%s</b>", "<u>%s</u>") for cell in row))
    yield "</tbody></table>"
    yield from (paragraph(note, "html") for note in table.notes)
