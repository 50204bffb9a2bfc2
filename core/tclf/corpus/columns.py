"""Which columns hold the text and the label."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tclf.base.errors import InputError
from tclf.corpus.table import SAMPLE_ROWS, Request, Table, cell_text

TEXT_NAMES = frozenset(
    """text sentence review content body message document doc comment description tweet post
    question query utterance abstract article email sms feedback narrative headline phrase
    texte texto testo tekst""".split()  # noqa: SIM905
)
LABEL_NAMES = frozenset(
    """label class category categories cats target y sentiment polarity topic intent tag emotion
    stance genre classe catégorie categoria categoría kategorie klasse""".split()  # noqa: SIM905
)
_NUMBER_OR_DATE = re.compile(r"[-+\d\s.,:/TZ%]+(?:[AP]M|UTC)?")
_DATE = re.compile(
    r"(\w+,? )?(\d{1,4}[-/. ]+\w{1,9}[-/., ]+\d{2,4}|\w{3,9}\.? \d\d?,? \d{4})"
    r"([T, ]+\d\d?:[-+\d:. A-Z]+)?"
)
_IDENTIFIER = re.compile(r"(.*[\W_])?(id|index|key|uuid)|unnamed: \d+|split|fold", re.IGNORECASE)


def name_key(name: str) -> str:
    return " ".join(name.replace("_", " ").split()).casefold()


def is_named(name: str, usual: frozenset[str] | set[str]) -> bool:
    return name_key(name) in usual or name_key(name).removesuffix("s") in usual


def listed(names: str | Sequence[str] | None) -> list[str]:
    return names.split(",") if isinstance(names, str) else list(map(str, names or ()))


@dataclass
class _Column:
    position: int
    name: str
    values: list[str]
    """Those in the sample that are not blank."""

    def __post_init__(self) -> None:
        self.distinct = len(set(self.values))
        some = [value[:200] for value in self.values[:200]]
        self.wordy = sum(not _NUMBER_OR_DATE.fullmatch(value) for value in some) > len(some) / 2
        self.dated = sum(bool(_DATE.fullmatch(value)) for value in some) > len(some) / 2
        # Scripts that are written without spaces count a word for every few characters.
        words = [max(len(v.split()), (len(v.encode(errors="replace")) - len(v)) / 5) for v in some]
        self.words = sum(words) / max(len(some), 1)
        self.repeats = self.distinct <= max(len(self.values) / 2, min(len(self.values) - 1, 5))


def choose_text(table: Table, request: Request) -> list[int]:
    if request.text:
        return find(table, request.text, "--text")
    hinted = [name_key(name) for name in listed(request.hint)]
    keys = list(map(name_key, table.names))
    if hinted and all(key in keys and not key.isdigit() for key in hinted):
        return [keys.index(key) for key in hinted]
    if len(table.names) == 1:
        return [0]
    taken = find(table, request.label, "--label") if request.label else []
    if exact := [at for at, key in enumerate(keys) if key == "text" and at not in taken]:
        return exact[:1] if len(exact) == 1 else [_one("text", _columns(table, taken), table)]
    columns = [c for c in _columns(table, taken) if c.values and not is_named(c.name, LABEL_NAMES)]
    wordy = [c for c in columns if c.wordy and not _IDENTIFIER.fullmatch(c.name)]
    long = [c for c in wordy if c.words >= 3 and not c.dated]
    plausible = (
        [c for c in long if not c.repeats or c.words >= 6]
        or [c for c in wordy if not c.repeats]
        or long
        or wordy
    )
    named = [c for c in columns if is_named(c.name, TEXT_NAMES)]
    found = (
        [c for c in named if c in plausible or (c in wordy and not c.repeats)]
        or [c for c in plausible if TEXT_NAMES & set(name_key(c.name).split())]
        or plausible
        or named
    )
    return [_one("text", found, table)]


def choose_label(table: Table, request: Request, text: list[int]) -> list[int]:
    if request.label:
        positions = find(table, request.label, "--label")
        if set(positions) & set(text):
            raise InputError("one column cannot be both the text and the label.")
        return positions
    if len(table.names) == 1:
        raise InputError(
            "it has only one column, so there are no labels. "
            "If that is wrong, name the character between the columns with --delimiter."
        )
    columns = _columns(table, text)
    filled = [c for c in columns if c.values and not _IDENTIFIER.fullmatch(c.name) and not c.dated]
    few = [c for c in filled if c.repeats and c.words < 8]
    few = [c for c in few if 5 * len(c.values) >= max(len(other.values) for other in few)]
    found = (
        [c for c in columns if is_named(c.name, {"label"})]
        or [c for c in columns if is_named(c.name, LABEL_NAMES)]
        # Where rows are sorted by class, the sample may show a single one.
        or [c for c in few if c.distinct > 1 or not table.whole]
        or few
        or [
            c
            for c in filled
            if len(filled) == 1 and (c.wordy or len(c.values) < 10) and c.words < 8
        ]
    )
    return [_one("label", found, table)]


def find(table: Table, wanted: str | Sequence[str], option: str) -> list[int]:
    """The positions of columns given by name, in any letter case, or by number from 1."""
    keys, positions = list(map(name_key, table.names)), []
    has_comma = isinstance(wanted, str) and name_key(wanted) in keys
    for name in [str(wanted)] if has_comma else listed(wanted):
        matches = [at for at, own in enumerate(table.names) if own == name] or [
            at for at, key in enumerate(keys) if key == name_key(name)
        ]
        if not matches and name.strip().isdecimal() and 1 <= int(name) <= len(keys):
            matches = [int(name) - 1]
        if len(matches) != 1:
            problem = "several columns are named" if matches else "there is no column"
            raise InputError(
                f"{problem} {name!r}. Give {option} the name or number of one of these:"
                + _described(_columns(table, []))
            )
        positions += matches
    return positions


def _columns(table: Table, taken: list[int]) -> list[_Column]:
    rows = table.sample[:: len(table.sample) // SAMPLE_ROWS + 1]
    return [
        _Column(at, name, [text for row in rows if (text := cell_text(row[at]).strip())])
        for at, name in enumerate(table.names)
        if at not in taken
    ]


def _one(role: str, found: list[_Column], table: Table) -> int:
    if len(found) == 1:
        return found[0].position
    if not found:
        raise InputError(
            f"no column looks like the {role}. Choose one with --{role} COLUMN:"
            + _described(_columns(table, []))
        )
    joined = ", or join several with --text A,B" if role == "text" else ""
    raise InputError(
        f"{len(found)} columns could be the {role}. Choose one with --{role} COLUMN{joined}:"
        + _described(found)
    )


def _described(columns: list[_Column]) -> str:
    lines = []
    for column in columns[:20]:
        values = list(dict.fromkeys(column.values))[:3]
        shown = ", ".join(repr(value[:27] + "..." if value[30:] else value) for value in values)
        lines.append(f"\n  {column.name[:60]}: {shown or '(empty)'}")
    return "".join(lines) + (f"\n  and {len(columns) - 20:,} more" if columns[20:] else "")
