"""What a column's first rows hold, and a question that shows them to the user."""

import re
from collections.abc import Sequence

from tclf.base.errors import Question
from tclf.corpus.table import SAMPLE_ROWS, DataTable, cell_text

NUMBER = re.compile(r"[-+]?[\d.,]+")
_LISTED_COLUMNS = 300
_PROSE_WORDS = 3


def is_figure(value: str) -> bool:
    """Whether it is a number, a date, a time or a serial number, by its share of digits."""
    digits = sum(map(str.isdigit, value[:50]))
    return bool(NUMBER.fullmatch(value)) or (digits >= 4 and 5 * digits >= len(value))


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
        self.prose = self.words >= _PROSE_WORDS and not self.figures
        self.repeats = len(self.distinct) <= max(len(self.values) / 2, min(len(self.values) - 1, 5))
        self.sparse = 10 * len(self.values) <= len(rows)


def question(
    problem: str, table: DataTable, columns: list[ColumnSample], answer: Sequence[str] = ()
) -> Question:
    """Lists every column with its number and first values."""
    lines = [problem]
    for column in columns[:_LISTED_COLUMNS]:
        values = [value[:27] + "..." if value[30:] else value for value in column.distinct[:3]]
        name = "" if column.name == str(column.position + 1) else f"{column.name[:60]}: "
        lines.append(f"{column.position + 1:>3}  {name}{', '.join(map(repr, values)) or '(empty)'}")
    if more := len(columns[_LISTED_COLUMNS:]):
        lines.append(f"and {more:,} more")
    asked = Question("\n".join(lines), answer)
    asked.found = table.layout() | {"samples": [column.distinct[:3] for column in columns]}
    return asked
