"""From label cells, as people write them, to classes."""

import ast
import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np

from tclf.base.arrays import Array
from tclf.base.errors import InputError
from tclf.base.labels import Labels, are_marks
from tclf.corpus import limits
from tclf.corpus.table import cell_text
from tclf.corpus.texts import is_missing

_WHOLE_NUMBER = re.compile(r"(-?\d+)[.,]0{1,2}|(-?\d+)\.0+")
_SMALL_NUMBER = re.compile(r"-?\d\d?([.,]0)?")
_ITEM = re.compile(r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|-?\d++(?:\.0?)?+|True|False""")
_PRINTED_LIST = re.compile(rf"\[\s*+(?:(?:{_ITEM.pattern})(?:[,\s]++|(?=\])))*+\]")
_LISTS = (list, tuple, set, frozenset, np.ndarray)
_SHOWN = 20
_LONGEST_NAME = 1000


def class_key(label: Any) -> str:
    """Equal for spellings that may name the same class."""
    return _folded(_whole(_tidy(cell_text(label))))


class LabelCollector:
    """Takes the label column a batch at a time. Each distinct cell is parsed only once.

    Labels from Python stay exactly as they are. Those from a file become tidy text.
    """

    def __init__(self, separator: str | None = None, from_file: bool = True) -> None:
        self._separator, self._from_file = separator, from_file
        self._numbers: dict[Any, int] = {}
        self._cells: list[list[Any]] = []
        self._labels: set[Any] = set()
        self._rows: list[Array] = []

    def add(self, column: Any) -> Array:
        """Add a list of cells, or an Arrow array of strings. Returns which hold a label."""
        if isinstance(column, list):
            try:
                rows = self._number(column)
            except TypeError:
                rows = self._number([_hashable(cell) for cell in column])
        else:
            encoded = column.dictionary_encode()
            codes = np.frombuffer(encoded.indices.buffers()[1], np.int32, len(encoded))
            rows = self._number(encoded.dictionary.to_pylist())[codes]
        self._rows.append(rows[rows >= 0])
        return rows >= 0

    def __contains__(self, cell: Any) -> bool:
        return cell in self._numbers

    def finish(self) -> tuple[Labels, list[str]]:
        """The labels of the rows that had any, and notes on what was made of them."""
        rows = np.concatenate([np.zeros(0, np.int32), *self._rows])
        cells, notes = self._cells, []
        if are_marks(cells):
            cells = [np.flatnonzero(cell).tolist() for cell in cells]
            notes.append("Each label is a list of 0 and 1. Classes are named by position, from 0.")
        if self._from_file:
            cells = [list(map(cell_text, cell)) for cell in cells]
            uses = Counter[str]()
            for cell, count in zip(cells, np.bincount(rows).tolist(), strict=True):
                uses.update(dict.fromkeys(cell, count))
            classes, merges = _classes(uses)
            cells, notes = [[classes[label] for label in cell] for cell in cells], notes + merges
        if any(len(set(cell)) != 1 for cell in cells):
            return Labels.of(cells).take(rows), notes
        labels = Labels.of([cell[0] for cell in cells]).take(rows)
        if len(labels.names) > max(200, 0.95 * len(rows)):
            raise _not_labels(f"{len(rows):,} rows have {len(labels.names):,} different labels")
        return labels, notes

    def _number(self, cells: list[Any]) -> Array:
        for cell in dict.fromkeys(cells):
            if cell not in self._numbers:
                labels = self._parse(cell)
                self._numbers[cell] = -1 if labels is None else len(self._cells)
                if labels is not None:
                    self._remember(labels)
        return np.fromiter(map(self._numbers.__getitem__, cells), np.int32, len(cells))

    def _remember(self, labels: list[Any]) -> None:
        self._cells.append(labels)
        self._labels.update(labels)
        if len(self._labels) > limits.CLASSES:
            raise _not_labels(f"The labels pass the limit of {limits.CLASSES:,} classes")

    def _parse(self, cell: Any) -> list[Any] | None:
        if isinstance(cell, str) and self._from_file:
            cell = _printed(cell)
        if isinstance(cell, tuple):
            return _present(cell)
        if isinstance(cell, str) and self._separator:
            return _present(part.strip() for part in cell.split(self._separator)) or None
        return _present([cell]) or None


def _classes(uses: Counter[str]) -> tuple[dict[str, str], list[str]]:
    """The class of each spelling, named by its commonest, and notes on those that are alike."""
    tidy = {label: _tidy(label) for label in uses}
    forms: defaultdict[str, set[str]] = defaultdict(set)
    for label in tidy.values():
        forms[_whole(label)].add(label)
    # 1.0 is how a spreadsheet spells a rating of 1, but 250 and 250.0 may be two codes.
    ratings = all(map(_SMALL_NUMBER.fullmatch, tidy.values()))
    apart = [] if ratings else [sorted(alike) for alike in forms.values() if len(alike) > 1]
    codes = {label for alike in apart for label in alike}
    groups: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for label, count in uses.items():
        tidy[label] = tidy[label] if tidy[label] in codes else _whole(tidy[label])
        groups[_folded(tidy[label])][label] = count
    classes: dict[str, str] = {}
    for group in groups.values():
        counts = Counter[str]()
        for label, count in group.items():
            counts[tidy[label]] += count
        classes |= dict.fromkeys(group, counts.most_common(1)[0][0])
    merged = [list(group) for group in groups.values() if len(group) > 1]
    findings = {
        "Labels that differ only in letter case or form are one class": merged,
        "Codes that differ only in their decimals are separate classes": apart,
    }
    return classes, [f"{what}: {_some(found)}." for what, found in findings.items() if found]


def _some(groups: Sequence[Sequence[str]]) -> str:
    shown = ["/".join(s if s == _tidy(s) else repr(s) for s in group) for group in groups[:_SHOWN]]
    return ", ".join(shown) + (f" and {len(groups) - _SHOWN:,} more" if groups[_SHOWN:] else "")


def _tidy(label: str) -> str:
    return _normal("NFC", " ".join(label.encode(errors="replace").decode().split()))


def _normal(form: Literal["NFC", "NFKC"], label: str) -> str:
    """Normalising can take quadratic time, so it is spared what is too long to be a name."""
    return label if len(label) > _LONGEST_NAME else unicodedata.normalize(form, label)


def _whole(label: str) -> str:
    return number[1] or number[2] if (number := _WHOLE_NUMBER.fullmatch(label)) else label


def _folded(label: str) -> str:
    key = _normal("NFKC", label).lower()
    return key[:-1] if re.fullmatch(r".*[^\W\d]\.", key) else key


def _present(labels: Iterable[Any]) -> list[Any]:
    return [label for label in labels if not is_missing(label) and cell_text(label).strip()]


def _printed(cell: str) -> Any:
    """A list or an object that was saved as text, or else the cell itself."""
    try:
        if _PRINTED_LIST.fullmatch(cell.strip()):
            return tuple(map(ast.literal_eval, _ITEM.findall(cell)))
        if cell.startswith('{"'):
            return _hashable(json.loads(cell))
    except (SyntaxError, ValueError, RecursionError):  # Such as [007], which is a plain label.
        pass
    return cell


def _hashable(cell: Any) -> Any:
    if isinstance(cell, dict) and list(cell) == ["choices"]:  # Label Studio's several answers.
        cell = cell["choices"]
    if isinstance(cell, dict):  # spaCy's `cats`: a score for each class.
        if not all(isinstance(score, int | float | None) for score in cell.values()):
            raise InputError(f"A label must be a name or a list of names, not {cell!r:.60}.")
        chosen = tuple(name for name, score in cell.items() if score and score >= 0.5)
        return (f"not {min(cell)}",) if len(cell) == 1 and not chosen else chosen
    if not isinstance(cell, _LISTS):
        return cell
    labels = cell.tolist() if isinstance(cell, np.ndarray) else cell
    if any(isinstance(label, (*_LISTS, dict)) for label in labels):
        raise InputError(f"A label must be a name or a list of names, not {cell!r:.60}.")
    return tuple(sorted(labels, key=str) if isinstance(cell, set | frozenset) else labels)


def _not_labels(finding: str) -> InputError:
    return InputError(f"{finding}. Are they IDs or texts? Choose another column with --label.")
