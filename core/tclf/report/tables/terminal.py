"""Tables and prose that fit the terminal."""

import shutil
import textwrap
from collections.abc import Iterable

from tclf.base.escaping import one_line
from tclf.report.tables.table import Patterns, Shown, Table, decorated

_LONGEST_WORD = 24
"""A longer word is broken before any shorter one."""
_NARROWEST_TEXT = 4
_PATTERNS: Patterns = {"best": "*%s", "tied": "=%s", "up": "↑%s", "down": "↓%s"}
_RULE_UNDER_THE_HEAD = "    \n    \n -- \n    \n    \n    \n    \n    \n"


def wrap(text: str, width: int | None = None, indent: str = "") -> list[str]:
    """Lines that fit the terminal, or `width`, counting a wide character as two."""
    from rich.cells import cell_len, chop_cells

    in_cell = width is not None
    text, width = one_line(text), width or shutil.get_terminal_size().columns
    if cell_len(text) <= width:
        return [text]
    lines = textwrap.wrap(text, width, subsequent_indent=indent, break_on_hyphens=in_cell)
    return [piece for line in lines for piece in chop_cells(line, width)]


def terminal_lines(table: Table, rows: list[list[Shown]], numeric: list[bool]) -> Iterable[str]:
    if table.title:
        yield from [*wrap(table.title), ""]
    head = list(map(one_line, table.columns))
    if table.groups:
        head = [
            f"{one_line(group)}\n{name}" for group, name in zip(table.groups, head, strict=True)
        ]
    body = [[decorated(cell, one_line, _PATTERNS) for cell in row] for row in rows]
    yield from _drawn(head, body, numeric)
    if table.notes:
        yield ""
    for note in table.notes:
        yield from wrap(note, indent="  ")


def _drawn(head: list[str], rows: list[list[str]], numeric: list[bool]) -> list[str]:
    """Rich wraps the widest columns. Left to itself, it would also cut numbers and short words."""
    from rich import box, cells, console, table, text

    room = shutil.get_terminal_size().columns
    columns = list(zip(head, *rows, strict=True))
    whole = [max(map(cells.cell_len, "\n".join(column).split("\n"))) for column in columns]
    words = [max(map(cells.cell_len, " ".join(column).split()), default=1) for column in columns]
    least = [min(width, _LONGEST_WORD) for width in words]
    roomy = sum(least) + 2 * (len(columns) - 1) <= room
    gaps = (2 if roomy else 1) * (len(columns) - 1)
    fits = sum(whole) + gaps <= room

    grid = table.Table(
        box=box.Box(_RULE_UNDER_THE_HEAD, ascii=True),
        show_edge=False,
        pad_edge=False,
        padding=(0, 1 if roomy else 0, 0, 0),
    )
    needed = gaps
    for name, right, width in zip(head, numeric, words, strict=True):
        fixed = width if right and not fits else None
        justify: console.JustifyMethod = "right" if right else "left"
        grid.add_column(text.Text(name), justify=justify, overflow="fold", width=fixed)
        needed += fixed or _NARROWEST_TEXT
    for row in rows:
        grid.add_row(*map(text.Text, row))
    screen = console.Console(width=max(room, needed), color_system=None, force_jupyter=False)
    lines = screen.render_lines(grid, pad=False)
    return ["".join(piece.text for piece in line).rstrip() for line in lines]
