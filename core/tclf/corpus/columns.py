"""Which columns hold the text and the label. Where that is not certain, the user is asked."""

from collections.abc import Sequence
from functools import cached_property

from tclf.base.errors import InputError, Question
from tclf.corpus import names
from tclf.corpus.samples import NUMBER, ColumnSample, question
from tclf.corpus.table import DataTable, Request

_LABEL_WORDS = 8


class ColumnChooser:
    def __init__(self, table: DataTable, request: Request) -> None:
        self.table, self.request = table, request

    @cached_property
    def columns(self) -> list[ColumnSample]:
        return [ColumnSample(self.table, at) for at in range(len(self.table.names))]

    def text(self) -> list[int]:
        request, table = self.request, self.table
        if request.text:
            return self.find(request.text, "--text")
        named = [name for name in request.trained_text if not name.isdigit()]
        trained = table.recalled(request.trained_text)
        if trained and (named or any(self.columns[at].prose for at in trained)):
            return trained
        if table.names == ["1"]:
            return [0]
        found = self._texts()
        if named and not (len(found) == 1 and self._stands_in(found[0])):
            missing = next((name for name in named if not table.positions([name])), named[0])
            raise self.ask(f"the text column used in training, {missing!r}, is missing.", "--text")
        if len(found) != 1:
            raise self.ask(f"{_how_many(found)} the text.", "--text")
        if not request.labelled and not request.trained_text and self._may_be_a_row(found[0]):
            raise self.ask(f"{found[0].name!r} may be a column's name or a text.", "--text")
        return [*self._title(found[0]), found[0].position]

    def label(self, text: list[int]) -> list[int]:
        if self.request.label:
            positions = self.find(self.request.label, "--label")
            if set(positions) & set(text):
                raise InputError("one column cannot be both the text and the label.")
            return positions
        for name in self.request.trained_label, self.table.label:
            if (positions := self.table.recalled(name)) and not set(positions) & set(text):
                return positions
        if len(self.table.names) == 1:
            raise self.ask(
                "it has only one column, so there are no labels. If there are several, name the "
                "character between them with --delimiter, which may be the word space."
            )
        found = self._labels(text)
        if len({column.name for column in found}) != 1:
            raise self.ask(f"{_how_many(found)} the label.", "--label")
        return [column.position for column in found]

    def find(self, wanted: str | Sequence[str], option: str) -> list[int]:
        if positions := self.table.positions(wanted):
            return positions
        missing = next(name for name in names.listed(wanted) if not self.table.positions([name]))
        raise self.ask(f"there is no column {missing!r}.", option)

    def ask(self, problem: str, option: str = "") -> Question:
        """With the likeliest text and label as its answer, so that one command settles both."""
        if option:
            joining = ", or join several as A,B" if option == "--text" else ""
            problem += f" Give {option} the name or number of one of these{joining}:"
        answer, text = [], self.table.positions(self.request.text)
        if option in ("--text", "--label") and self.columns and not text:
            text = [max(self._texts() or self.columns, key=_wordiness).position]
            answer += ["--text", self.table.argument(text[0])] if option == "--text" else []
        others = [column for column in self.columns if column.position not in text]
        unsettled = self.request.labelled and not self.table.positions(self.request.label)
        if option in ("--text", "--label") and others and unsettled:
            answer += ["--label", self.table.argument((self._labels(text) or others)[0].position)]
        return question(problem, self.table, self.columns, answer)

    def _stands_in(self, column: ColumnSample) -> bool:
        """Whether it is surely the whole text, though it is not called what it was in training."""
        usual = names.TEXT if self.request.labelled else {"text"}
        is_part = names.key(column.name) in map(names.key, self.request.trained_text)
        return (names.is_among(column.name, usual) and not is_part) or column.name.isdigit()

    def _may_be_a_row(self, column: ColumnSample) -> bool:
        """Whether the header was known by its shortness alone."""
        unknown = not column.name.isdigit() and not names.has_word(column.name, names.TEXT)
        return bool(self.table.header) and unknown and not any(c.figures for c in self.columns)

    def _texts(self) -> list[ColumnSample]:
        free = self._free(self.table.positions(self.request.label or self.table.label))
        likely = [c for c in free if c.prose and not (c.sparse and c.name.isdigit())]
        if not likely:  # Names or codes are texts only to someone who has labelled them.
            words = [column for column in free if column.values and not column.figures]
            likely = [
                c for c in words if self.request.labelled or names.has_word(c.name, names.TEXT)
            ]
        likely = [column for column in likely if not names.is_among(column.name, names.LABEL)]
        bodies = [column for column in likely if not names.has_word(column.name, names.TITLE)]
        return (
            [column for column in free if names.is_among(column.name, {"text"})]
            or [column for column in bodies if names.has_word(column.name, names.TEXT)]
            or [column for column in likely if not column.repeats]
            or likely
        )

    def _title(self, body: ColumnSample) -> list[int]:
        """Beside a column named `text`, a "subject" of a few short values is a kind of label."""
        if len(self.request.trained_text) == 1 or not names.has_word(body.name, names.TEXT):
            return []
        free = self._free([body.position, *self.table.positions(self.request.label)])
        titles = [c for c in free if names.is_among(c.name, names.TITLE) and not c.figures]
        if names.key(body.name) == "text" or len(free) == 1:
            titles = [column for column in titles if column.prose or not column.repeats]
        return [column.position for column in titles[:1]]

    def _labels(self, text: list[int]) -> list[ColumnSample]:
        free = self._free(text)
        short = [c for c in free if c.values and c.words < _LABEL_WORDS]
        short = [c for c in short if not c.figures or NUMBER.fullmatch(c.values[0])]
        few = [column for column in short if column.repeats and not column.sparse]
        return (
            [column for column in free if names.key(column.name) in ("label", "labels")]
            or [column for column in free if names.is_among(column.name, names.LABEL)]
            # Where rows are sorted by class, the sample may show a single one.
            or [column for column in few if len(column.distinct) > 1 or not self.table.whole]
            or [column for column in short if len(free) == 1 and (few or not column.figures)]
        )

    def _free(self, taken: list[int]) -> list[ColumnSample]:
        return [c for c in self.columns if c.position not in taken and not names.is_id(c.name)]


def _wordiness(column: ColumnSample) -> float:
    return min(column.words, _LABEL_WORDS) * len(column.distinct)


def _how_many(found: list[ColumnSample]) -> str:
    return f"{len(found)} columns could be" if found else "no column looks like"
