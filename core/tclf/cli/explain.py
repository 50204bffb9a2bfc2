"""`tclf explain`."""

import json
import sys
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from tclf.cli import options
from tclf.cli.predict import ModelFile

if TYPE_CHECKING:
    from tclf.runtime.explaining import Explanation

_FAINT, _STRONG = 0.15, 0.5
"""Shares of the strongest word's contribution, from which a word is marked, and is bold."""


def explain(
    model: ModelFile,
    text: Annotated[
        str | None, Argument(metavar="[TEXT]", help="A text to explain, or - for stdin.")
    ] = None,
    label: Annotated[
        str | None,
        Option("--class", metavar="LABEL", help="[default: the predicted one; all without a TEXT]"),
    ] = None,
    top: Annotated[int, Option(min=1, metavar="N", help="How many terms to list.")] = 10,
    terms: Annotated[
        bool, Option("--terms", help="List the model's terms, not the words as they were typed.")
    ] = False,
    plugins: options.Plugins = None,
    format: options.Format = "table",
) -> None:
    """Show each class's top terms, or how the words of one text add up to its label."""
    from tclf.model import explaining
    from tclf.model.storage import read_model

    trained = read_model(model, plugins)
    if text is not None:
        text = sys.stdin.buffer.read().decode(errors="replace").strip() if text == "-" else text
        _show_text(explaining.explain(trained, text, label), top, terms, format)
        return
    leaders = explaining.top_terms(trained, top)
    if label is not None:
        name = trained.classes[explaining.class_number(trained, label)]
        leaders = {name: leaders[name]}
    _show_classes(dict(sorted(leaders.items(), key=lambda pair: str(pair[0]))), format)


def _show_classes(leaders: dict[Any, list[tuple[str, float]]], format: str) -> None:
    from tclf.report.tables import Table, render

    if format == "json":
        classes = [
            {"label": name, "terms": [{"term": term, "weight": weight} for term, weight in terms]}
            for name, terms in leaders.items()
        ]
        print(json.dumps({"classes": classes}, indent=2))
    elif format == "csv" or len(leaders) == 1:
        rows = [[str(name), *pair] for name, terms in leaders.items() for pair in terms]
        print(render(Table(["class", "term", "weight"], rows), format))
    else:
        rows = [[str(name), " · ".join(dict(terms))] for name, terms in leaders.items()]
        print(render(Table(["class", "top terms"], rows), format))


def _show_text(found: "Explanation", top: int, terms: bool, format: str) -> None:
    from tclf.report.tables import Table, render

    if format == "json":
        print(json.dumps(found.record(), indent=2))
        return
    shares = found.contributions if terms else found.by_word
    listed = shares if format == "csv" else shares[:top]
    rows: list[list[Any]] = list(map(list, listed))
    notes = ["The figures are how far the class's lead falls without each term, one at a time."]
    if found.additive:
        if rest := [share for _, share in shares[len(listed) :]]:
            rows.append([f"({len(rest):,} more)", sum(rest)])
        rows.append(["(intercept)", found.intercept])
        if found.meaning is not None:
            rows.append([f"(meaning, by {found.encoder})", found.meaning])
        if format != "csv":
            rows.append(["(score)", found.score])
        notes = []
    if not found.contributions:
        notes = ["The model knows no term of this text."]
    if found.encoder and found.meaning is None:
        notes.append("The words were sure enough, so the encoder had no say.")
    if format == "table" and found.text:
        _highlight(found)
    title = f"{found.label}, with probability {found.probability:.1%}"
    print(render(Table(["term", "contribution"], rows, title, notes), format))
    if found.examples and format != "csv":
        nearest = [[one.text, str(one.label), one.similarity] for one in found.examples]
        table = Table(["text", "label", "similarity"], nearest, "Nearest training examples")
        print("", render(table, format), sep="\n")


def _highlight(found: "Explanation") -> None:
    """Green for the class and red against it or, without colour, [+marks] and [-marks]."""
    from rich.console import Console
    from rich.text import Text

    from tclf.base.escaping import printable

    console, line, done = Console(), Text(), 0
    coloured = console.color_system and not console.no_color
    strongest = max((abs(share) for *_, share in found.words), default=0)
    for start, end, share in found.words:
        if start > done:
            line.append(" ")
        word, done = printable(found.text[start:end]), end
        if abs(share) <= _FAINT * strongest:
            line.append(word)
        elif coloured:
            style = "green" if share > 0 else "underline red"
            is_strong = abs(share) > _STRONG * strongest
            line.append(word, f"{style} bold reverse" if is_strong else style)
        else:
            line.append(f"[{'+' if share > 0 else '-'}{word}]")
    console.print(line)
    console.print()
