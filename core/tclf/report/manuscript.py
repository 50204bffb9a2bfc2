"""report.tex: a whole document, with every table and figure."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from tclf.base.escaping import for_latex
from tclf.report import layout
from tclf.report.entrants import cost_table
from tclf.report.figures import Picture
from tclf.report.formats import render_comparison
from tclf.report.tables import Table, render_blocks
from tclf.report.verdict import overall_verdict
from tclf.workflows.results import Results

_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=2.2cm]{geometry}
\usepackage{booktabs,graphicx}
\renewcommand{\floatpagefraction}{0.9}
\renewcommand{\topfraction}{0.9}
\renewcommand{\bottomfraction}{0.9}
\renewcommand{\textfraction}{0.05}
\setcounter{totalnumber}{6}
\setcounter{topnumber}{4}"""
_FIGURE = r"""\begin{figure}[htbp]\centering
\includegraphics[width=\linewidth,height=0.8\textheight,keepaspectratio]{%s.pdf}
\caption{%s}\label{fig:%s}
\end{figure}"""
_SYMBOLS = "ßæÆøØœŒłŁ±·–—…‘’“”→"
_ACCENTS = "\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327"
_LAST_LATIN = "\u017f"
_FIGURES_BETWEEN_BREAKS = 8


def render_manuscript(results: Results, pictures: Sequence[Picture]) -> str:
    body = "\n\n".join(_body(results, pictures))
    parts = [_PREAMBLE, *_stand_ins(body), r"\begin{document}", body, r"\end{document}"]
    return "\n".join(parts) + "\n"


def _body(results: Results, pictures: Sequence[Picture]) -> Iterator[str]:
    own = [picture for picture in pictures if picture.study is None]
    costs = [picture for picture in own if picture.kind == "costs"]
    if results.paper:
        yield from [render_comparison(results, "latex"), r"\clearpage", *_figures(own)]
        return
    summary = list(layout.summary_blocks(results, "latex"))
    if not results.ranking:
        summary.append(overall_verdict(results, "latex"))
    summary += layout.setting_tables(results, "latex")
    yield from _section("Results", summary, [picture for picture in own if picture not in costs])
    if table := cost_table(results):
        yield from _section("Costs", [table], costs)
    for name in results.studies:
        its_own = [picture for picture in pictures if picture.study == name]
        yield from _section(name, layout.study_blocks(results, name, "latex"), its_own)
    yield from _section("Each corpus", layout.corpus_blocks(results, "latex"), [])


def _section(
    title: str, blocks: Iterable[Table | str], pictures: Sequence[Picture]
) -> Iterator[str]:
    yield rf"\section{{{for_latex(title[:1].upper() + title[1:])}}}\suppressfloats[t]"
    yield render_blocks(blocks, "latex")
    yield from _figures(pictures)
    yield r"\clearpage"


def _figures(pictures: Sequence[Picture]) -> Iterator[str]:
    for number, picture in enumerate(pictures, 1):
        yield _FIGURE % (picture.name, for_latex(picture.caption), picture.name)
        if number % _FIGURES_BETWEEN_BREAKS == 0:
            yield r"\clearpage"


def _stand_ins(text: str) -> Iterator[str]:
    """pdfLaTeX stops at a letter that its fonts lack, so there it is shown by its code."""
    if lacking := sorted(letter for letter in set(text) if not _is_in_the_fonts(letter)):
        yield r"\ifdefined\DeclareUnicodeCharacter"
        for code in (f"{ord(letter):04X}" for letter in lacking):
            yield rf"\DeclareUnicodeCharacter{{{code}}}{{{{\tiny U+{code}}}}}"
        yield r"\fi"


def _is_in_the_fonts(letter: str) -> bool:
    base, *accents = list(unicodedata.normalize("NFD", letter))
    is_latin = letter <= _LAST_LATIN and base.isascii() and set(accents) <= set(_ACCENTS)
    return is_latin or letter in _SYMBOLS
