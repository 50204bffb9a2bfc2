"""`tclf inspect`."""

import json
from typing import Annotated, Any

from typer import Argument

from tclf.base.errors import Question
from tclf.cli import options
from tclf.cli.settings import with_reading

_CLASSES_ON_A_SCREEN = 30


@with_reading
def inspect(
    data: Annotated[str, Argument(help="A file, a folder, a corpus name, or - for stdin.")],
    *,
    reading: dict[str, Any],
    plugins: options.Plugins = None,
    format: options.Format = "table",
) -> None:
    """Show how data is read: its columns, classes, text lengths and duplicates."""
    from tclf.corpus.profile import profile
    from tclf.corpus.reading import read
    from tclf.report.tables import Table, percent, render

    try:
        corpus = read(data, plugins=plugins, **reading)
    except Question as question:
        _describe(question, format)
        raise
    found = profile(corpus)
    if format == "json":
        print(json.dumps(found, indent=2))
        return
    sizes = sorted(found["classes"].items(), key=lambda pair: -pair[1])
    rows = [[name, size, percent(size / found["documents"])] for name, size in sizes]
    classes = Table(["class", "texts", "share" if format == "csv" else "%"], rows)
    if format == "table" and (more := len(rows[_CLASSES_ON_A_SCREEN:])):
        classes.rows = rows[:_CLASSES_ON_A_SCREEN]
        classes.notes.append(f"And {more:,} more; --format csv lists them all.")
    if format != "csv":
        print(render(Table(["corpus", found["name"]], _facts(found)), format), end="\n\n")
    print(render(classes, format))


def _describe(question: Question, format: str) -> None:
    """What was found before the question arose."""
    from tclf.corpus.reading import described_format
    from tclf.report.tables import Table, render

    found = question.found
    if format == "json":
        print(json.dumps(found | {"question": str(question)}, indent=2))
    elif found:
        facts = [["format", described_format(found)]]
        for what in "sheets", "files":
            facts += [[what, ", ".join(found[what])]] if what in found else []
        for number, name in enumerate(found.get("columns", ()), 1):
            facts.append([f"column {number}", "(no name)" if name == str(number) else name])
        print(render(Table(["source", question.source], facts), format), flush=True)


def _facts(found: dict[str, Any]) -> list[list[str]]:
    from tclf.corpus.profile import RARE
    from tclf.corpus.reading import described_format

    rare, chosen = found["rare_classes"], [*found["text"], *found["label"].split(",")]
    conflicts = f"{found['conflicting_duplicates']:,}"
    for example in found["conflict_examples"][:1]:
        conflicts += f", such as {example['text'][:60]!r} ({', '.join(example['labels'][:5])})"
    lengths = "median {median:,.0f}, mean {mean:,.1f}, from {min:,} to {max:,}"
    facts = {
        "format": described_format(found),
        "text column": ", ".join(found["text"]),
        "label column": found["label"],
        "other columns": ", ".join(name for name in found["columns"] if name not in chosen),
        "texts": f"{found['documents']:,}",
        "classes": f"{len(found['classes']):,}" + (", multi-label" if found["multilabel"] else ""),
        "words in a text": lengths.format(**found["words"]),
        "characters in a text": lengths.format(**found["characters"]),
        "empty texts": f"{found['empty_texts']:,}",
        "duplicates": f"{found['duplicates']:,}",
        "texts with conflicting labels": conflicts,
        f"classes with under {RARE} texts": f"{len(rare):,}"
        + (f": {', '.join(rare[:5])}{', ...' if rare[5:] else ''}" if rare else ""),
    }
    return [[name, value] for name, value in facts.items() if value]
