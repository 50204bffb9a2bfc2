"""Which columns hold the text and the label. Where that is not certain, the user is asked."""

import re
from collections.abc import Sequence
from functools import cached_property

from tclf.base.errors import InputError, Question
from tclf.corpus import names
from tclf.corpus.table import SAMPLE_ROWS, DataTable, Request, cell_text

_LISTED_COLUMNS = 300
_PROSE_WORDS = 3
_LABEL_WORDS = 8
_DIGITS = re.compile(r"\d")
_NUMBER = re.compile(r"[-+]?[\d.,]+")


def is_figure(value: str) -> bool:
    """Whether it is a number, a date, a time or a serial number, by its share of digits."""
    if len(value) > 50:
        return False
    digits = len(_DIGITS.findall(value))
    return bool(_NUMBER.fullmatch(value)) or (digits >= 4 and 5 * digits >= len(value))


class ColumnSample:
    def __init__(self, table: DataTable, position: int) -> None:
        self.position, self.name = position, table.names[position]
        rows = table.sample[:: len(table.sample) // SAMPLE_ROWS + 1]
        self.values = [text for row in rows if (text := cell_text(row[position]).strip())]
        self.distinct = list(dict.fromkeys(self.values))
        some = [value[:200] for value in self.values[:100]]
        self.figures = 2 * sum(map(is_figure, some)) > len(some)
        # Scripts that are written without spaces count a word for every few characters.
        words = [max(len(v.split()), (len(v.encode(errors="replace")) - len(v)) / 5) for v in some]
        self.words = sum(words) / max(len(some), 1)
        self.repeats = len(self.distinct) <= max(len(self.values) / 2, min(len(self.values) - 1, 5))
        self.stray = self.name.isdigit() and 10 * len(self.values) < len(rows)
        """Nameless and nearly always empty, as where a few texts spilled over."""
        self.usable = bool(some) and not self.stray and not names.IDENTIFIER.fullmatch(self.name)
        self.prose = self.words >= _PROSE_WORDS and not self.figures


class ColumnChooser:
    def __init__(self, table: DataTable, request: Request) -> None:
        self.table, self.request = table, request

    @cached_property
    def columns(self) -> list[ColumnSample]:
        return [ColumnSample(self.table, at) for at in range(len(self.table.names))]

    def text(self) -> list[int]:
        request, trained = self.request, self.request.trained_text
        if request.text:
            return self.find(request.text, "--text")
        by_name = bool(trained) and not any(name.isdigit() for name in trained)
        known = self._remembered(trained)
        if known and (by_name or any(self.columns[at].prose for at in known)):
            return known
        if self.table.names == ["1"] or (len(self.table.names) == 1 and not by_name):
            return [0]
        found = self._texts()
        if by_name and not (len(found) == 1 and self._stands_in(found[0])):
            missing = next((name for name in trained if not self._matches([name])), trained[0])
            raise self.question(
                f"the text column used in training, {missing!r}, is missing.", "--text"
            )
        sure = request.labelled or any(c.prose or names.has_word(c.name, names.TEXT) for c in found)
        if len(found) != 1 or not sure:
            problem = f"{len(found)} columns could be" if found[1:] else "no column looks like"
            raise self.question(f"{problem} the text.", "--text")
        return [*self._title(found[0]), found[0].position]

    def label(self, text: list[int]) -> list[int]:
        if self.request.label:
            positions = self.find(self.request.label, "--label")
            if set(positions) & set(text):
                raise InputError("one column cannot be both the text and the label.")
            return positions
        for name in self.request.trained_label, self.table.label:
            if (positions := self._remembered(name)) and not set(positions) & set(text):
                return positions
        if len(self.table.names) == 1:
            raise self.question(
                "it has only one column, so there are no labels. If there are several, name the "
                "character between them with --delimiter, which may be the word space."
            )
        found = self._labels(text)
        if len({column.name for column in found}) != 1:
            problem = f"{len(found)} columns could be" if found else "no column looks like"
            raise self.question(f"{problem} the label.", "--label")
        return [column.position for column in found]

    def find(self, wanted: str | Sequence[str], option: str) -> list[int]:
        """The positions of columns given by name, in any letter case, or by number from 1."""
        if positions := self._matches(wanted):
            return positions
        missing = next(name for name in names.listed(wanted) if not self._matches([name]))
        raise self.question(f"there is no column {missing!r}.", option)

    def question(self, problem: str, option: str = "") -> Question:
        """Lists every column, and offers the likeliest answer."""
        lines = []
        for column in self.columns[:_LISTED_COLUMNS]:
            values = [value[:27] + "..." if value[30:] else value for value in column.distinct[:3]]
            name = "" if column.name == str(column.position + 1) else f"{column.name[:60]}: "
            shown = ", ".join(map(repr, values)) or "(empty)"
            lines.append(f"{column.position + 1:>3}  {name}{shown}")
        if more := len(self.columns[_LISTED_COLUMNS:]):
            lines.append(f"and {more:,} more")
        joining = ", or join several as A,B" if option == "--text" else ""
        advice = option and f" Give {option} the name or number of one of these{joining}:"
        answerable = option in ("--text", "--label") and self.columns
        question = Question(
            "\n".join([problem + advice, *lines]), (answerable and self._answer(option)) or []
        )
        question.found = self.table.layout() | {"samples": [c.distinct[:3] for c in self.columns]}
        return question

    def _answer(self, option: str) -> list[str]:
        def spelled(column: ColumnSample) -> str:
            [name] = self.table.spelled([column.position])
            return str(column.position + 1) if "," in name or name.startswith("-") else name

        options, text = [], self._matches(self.request.text)
        if option == "--text" or not text:
            likeliest = max(
                self._texts() or self.columns,
                key=lambda c: min(c.words, _LABEL_WORDS) * len(c.distinct),
            )
            text = [likeliest.position]
            options += ["--text", spelled(likeliest)] if option == "--text" else []
        others = [column for column in self.columns if column.position not in text]
        if self.request.labelled and others and not self._matches(self.request.label):
            fewest = min(
                self._labels(text) or others, key=lambda c: (len(c.distinct) < 2, len(c.distinct))
            )
            options += ["--label", spelled(fewest)]
        return options

    def _matches(self, wanted: str | Sequence[str] | None) -> list[int]:
        """None unless every name is there. A repeated name stands for all of its columns."""
        own = self.table.names
        keys, positions = list(map(names.key, own)), []
        has_comma = isinstance(wanted, str) and names.key(wanted) in keys
        for name in [str(wanted)] if has_comma else names.listed(wanted):
            found = [at for at in range(len(own)) if own[at] == name]
            found = found or [at for at in range(len(own)) if keys[at] == names.key(name)]
            if not found and name.strip().isdecimal() and 1 <= int(name) <= len(own):
                found = [int(name) - 1]
            if not found:
                return []
            positions += found
        return positions

    def _remembered(self, wanted: str | Sequence[str] | None) -> list[int]:
        """Another file's columns. A number there says nothing of a column that has a name here."""
        positions = self._matches(wanted)
        numbers = set(filter(str.isdigit, names.listed(wanted)))
        return positions if numbers <= set(self.table.spelled(positions)) else []

    def _stands_in(self, column: ColumnSample) -> bool:
        """Whether it is surely the text, though it is not called what it was in training."""
        if names.key(column.name) in map(names.key, self.request.trained_text):
            return False  # It is only a part.
        usual = names.TEXT if self.request.labelled else {"text"}
        return names.is_among(column.name, usual) or (column.name.isdigit() and column.prose)

    def _texts(self) -> list[ColumnSample]:
        taken = self._matches(self.request.label or self.table.label)
        free = [column for column in self.columns if column.position not in taken]
        if exact := [column for column in free if names.is_among(column.name, {"text"})]:
            return exact
        named = [column for column in free if names.is_among(column.name, names.TEXT)]
        free = [c for c in free if c.usable and not names.is_among(c.name, names.LABEL)]
        varied = [column for column in free if not column.repeats and not column.figures]
        likely = (
            [c for c in free if c.prose and (c in varied or c.words >= 2 * _PROSE_WORDS)]
            or varied
            or [column for column in free if not column.figures]
            or named
        )
        bodies = [column for column in likely if not names.has_word(column.name, names.TITLE)]
        return (
            [column for column in bodies if column in named]
            or [column for column in bodies if names.has_word(column.name, names.TEXT)]
            or likely
        )

    def _title(self, body: ColumnSample) -> list[int]:
        """The subject or title beside a body, unless it has a few short values, as a label has."""
        if len(self.request.trained_text) == 1 or not names.has_word(body.name, names.TEXT):
            return []
        taken = [body.position, *self._matches(self.request.label or self.table.label)]
        titles = [
            column.position
            for column in self.columns
            if column.position not in taken and names.is_among(column.name, names.TITLE)
            if column.usable and not column.figures and (column.prose or not column.repeats)
        ]
        return titles[:1]

    def _labels(self, text: list[int]) -> list[ColumnSample]:
        free = [column for column in self.columns if column.position not in text]
        short = [c for c in free if c.usable and c.words < _LABEL_WORDS]
        short = [c for c in short if not c.figures or _NUMBER.fullmatch(c.values[0])]
        fullest = max((len(column.values) for column in short if column.repeats), default=0)
        few = [column for column in short if column.repeats and 5 * len(column.values) >= fullest]
        lone = len(short) == 1 and (not short[0].figures or len(short[0].values) < 10)
        return (
            [column for column in free if names.key(column.name) in ("label", "labels")]
            or [column for column in free if names.is_among(column.name, names.LABEL)]
            # Where rows are sorted by class, the sample may show a single one.
            or [column for column in few if len(column.distinct) > 1 or not self.table.whole]
            or few
            or (short if lone else [])
        )
