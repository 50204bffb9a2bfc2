"""Which columns hold the text and the label. Where that is not certain, the user is asked."""

from collections.abc import Sequence

from tclf.base.errors import InputError, Question
from tclf.corpus import names
from tclf.corpus.samples import NUMBER, are_figures, are_prose, repeat, words
from tclf.corpus.table import DataTable, Request

_LABEL_WORDS = 8
_HANDFUL = 10
"""In so few rows, labels need not repeat."""
_LEAST_FILLED = 0.1


def text_columns(table: DataTable, request: Request) -> list[int]:
    if request.text:
        return named_columns(table, request, request.text, "--text")
    trained = table.recalled(request.trained_text)
    named = [name for name in request.trained_text if not name.isdigit()]
    if trained and (named or any(are_prose(table.values(at)) for at in trained)):
        return trained
    if table.names == ["1"]:
        return [0]
    found = _texts(table, request)
    if named and not (len(found) == 1 and _stands_in(table.names[found[0]], request)):
        problem = f"the text column used in training, {table.missing(named)!r}, is missing."
        raise _ask(table, request, problem, "--text")
    if len(found) != 1:
        raise _ask(table, request, f"{_how_many(found)} the text.", "--text")
    return _title(table, request, found[0]) + found


def label_columns(table: DataTable, request: Request, text: list[int]) -> list[int]:
    if request.label:
        positions = named_columns(table, request, request.label, "--label")
        if set(positions) & set(text):
            raise InputError("one column cannot be both the text and the label.")
        return positions
    for name in request.trained_label, table.label:
        if (positions := table.recalled(name)) and not set(positions) & set(text):
            return positions
    if len(table.names) == 1:
        raise table.question(
            "it has only one column, so there are no labels. If there are several, name the "
            "character between them with --delimiter, which may be the word space."
        )
    found = _labels(table, text)
    if len({table.names[at] for at in found}) != 1:
        raise _ask(table, request, f"{_how_many(found)} the label.", "--label")
    return found


def named_columns(
    table: DataTable, request: Request, wanted: str | Sequence[str], option: str
) -> list[int]:
    if positions := table.positions(wanted):
        return positions
    raise _ask(table, request, f"there is no column {table.missing(wanted)!r}.", option)


def _texts(table: DataTable, request: Request) -> list[int]:
    """The column named `text`, or else what is left by each test that leaves any."""
    free = _free(table, table.positions(request.label or table.label))
    if exact := [at for at in free if names.is_among(table.names[at], {"text"})]:
        return exact
    values = {at: table.values(at) for at in free}
    found = [at for at in free if values[at] and not names.is_among(table.names[at], names.LABEL)]
    found = [at for at in found if not are_figures(values[at])]
    usual = {at for at in found if names.is_body(table.names[at])}
    prose = {at for at in found if are_prose(values[at]) and (at in usual or _filled(table, at))}
    varied = {at for at in found if not repeat(values[at])}
    if not request.labelled and not prose and not usual:
        return []  # Names or codes are texts only to someone who has labelled them.
    for passing in prose, usual, varied:
        found = [at for at in found if at in passing] or found
    return found


def _title(table: DataTable, request: Request, body: int) -> list[int]:
    """Beside a column named `text`, a "subject" of a few short values is a kind of label."""
    if len(request.trained_text) == 1 or not names.is_body(table.names[body]):
        return []
    for at in _free(table, [body, *table.positions(request.label)]):
        if names.is_among(table.names[at], names.TITLE) and not are_figures(table.values(at)):
            like_a_label = repeat(table.values(at)) and not are_prose(table.values(at))
            return [] if like_a_label and names.key(table.names[body]) == "text" else [at]
    return []


def _labels(table: DataTable, text: list[int]) -> list[int]:
    free = _free(table, text)
    return (
        [at for at in free if names.key(table.names[at]) in ("label", "labels")]
        or [at for at in free if names.is_among(table.names[at], names.LABEL)]
        or [at for at in free if _holds_classes(table, at)]
        or [at for at in free if len(table.sample) <= _HANDFUL and len(table.names) == 2]
    )


def _holds_classes(table: DataTable, at: int) -> bool:
    values = table.values(at)
    dated = are_figures(values) and not NUMBER.fullmatch(values[0])
    few = repeat(values) and words(values) < _LABEL_WORDS and _filled(table, at) and not dated
    # Where rows are sorted by class, the sample may show a single one.
    return few and (len(set(values)) > 1 or not table.whole)


def _stands_in(name: str, request: Request) -> bool:
    """Whether it is surely the whole text, though it is not called what it was in training."""
    usual = names.TEXT if request.labelled else {"text"}
    is_part = names.key(name) in map(names.key, request.trained_text)
    return name.isdigit() or (names.is_among(name, usual) and not is_part)


def _free(table: DataTable, taken: list[int]) -> list[int]:
    return [at for at, name in enumerate(table.names) if at not in taken and not names.is_id(name)]


def _filled(table: DataTable, at: int) -> bool:
    return len(table.values(at)) > _LEAST_FILLED * len(table.thinned)


def _ask(table: DataTable, request: Request, problem: str, option: str) -> Question:
    """With the likeliest text and label as its answer, so that one command settles both."""
    joining = ", or join several as A,B" if option == "--text" else ""
    problem += f" Give {option} the name or number of one of these{joining}:"
    every = range(len(table.names))
    if option not in ("--text", "--label") or not every:
        return table.question(problem)
    text = table.positions(request.text)
    text = text or [max(_texts(table, request) or every, key=lambda at: words(table.values(at)))]
    answer = ["--text", table.argument(text[0])] if option == "--text" else []
    labels = _labels(table, text) or [at for at in every if at not in text]
    if request.labelled and labels and not table.positions(request.label):
        answer += ["--label", table.argument(labels[0])]
    return table.question(problem, answer)


def _how_many(found: list[int]) -> str:
    return f"{len(found)} columns could be" if found else "no column looks like"
