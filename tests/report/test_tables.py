import random
from html import unescape

import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len

from report.handmade import HOSTILE
from tclf.report.tables import Table, percent, render


def random_texts(alphabet, count=200):
    rng = random.Random(0)
    return ["".join(rng.choices(alphabet, k=rng.randrange(12))) for _ in range(count)]


def test_markdown_shows_text_as_text():
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    for text in [*HOSTILE[:4], *random_texts("a*_`|\\[]()<>&!~#;")]:
        html = parser.render(render(Table(["a", "b"], [[text, "end"]]), "markdown"))
        cell = html.partition("<td>")[2].partition("</td>")[0]
        assert "<" not in cell and unescape(cell) == text and "<td>end</td>" in html


def test_terminal_keeps_markup_and_drops_controls():
    shown = render(Table(["label"], [[text] for text in HOSTILE], "\x1b]0;title\x07"), "table")
    assert all(text in shown for text in HOSTILE[:4])
    assert "\x1b" not in shown and "\x07" not in shown


def test_terminal_wraps_wide_text_and_loses_none(monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    shown = render(Table(["a", "b", "n"], [["中" * 50, "word " * 30, 1234567]]), "table")
    assert max(map(cell_len, shown.splitlines())) <= 40
    assert (shown.count("中"), shown.count("word"), shown.count("1,234,567")) == (50, 30, 1)


@pytest.mark.parametrize(
    ("format", "best", "tied"),
    [
        ("table", "*90.00", "=89.50"),
        ("markdown", "| **90.00** |", "| *89.50* |"),
        ("latex", r"\textbf{90.00}", r"\underline{89.50}"),
        ("html", "<b>90.00</b>", "<u>89.50</u>"),
    ],
)
def test_marks(format, best, tied):
    shown = render(Table(["f1"], [[percent(0.9, "best")], [percent(0.895, "tied")]]), format)
    assert best in shown and tied in shown
