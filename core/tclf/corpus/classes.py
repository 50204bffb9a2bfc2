"""From label cells, as people write them, to classes."""

import ast
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import sparse

from tclf.base.arrays import Array
from tclf.base.errors import InputError
from tclf.base.labels import Labels
from tclf.corpus import limits
from tclf.corpus.texts import is_missing

_WHOLE_NUMBER = re.compile(r"(-?\d+)[.,]0{1,2}|(-?\d+)\.0+")
_QUOTED = r"""(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|-?\d+)"""
_PRINTED_LIST = re.compile(rf"\[ *(?:{_QUOTED}(?:, *{_QUOTED})*)? *\]")
_LISTS = (list, tuple, set, frozenset, np.ndarray)


def spelling(label: Any) -> str:
    """A label as text, without stray spaces or the `.0` that a spreadsheet adds."""
    text = " ".join(str(label).encode(errors="replace").decode().split())
    if number := _WHOLE_NUMBER.fullmatch(text):
        return number[1] or number[2]
    return unicodedata.normalize("NFC", text)


def class_key(label: Any) -> str:
    """Equal for labels that name the same class."""
    key = unicodedata.normalize("NFKC", spelling(label)).lower()
    return key[:-1] if re.fullmatch(r".*[^\W\d]\.", key) else key


class LabelCollector:
    """Takes the label column a batch at a time. Each distinct cell is parsed only once."""

    def __init__(self, separator: str | None = None, from_file: bool = True) -> None:
        self._separator, self._from_file = separator, from_file
        self._numbers: dict[Any, int] = {}
        self._cells: list[list[Any]] = []
        self._classes: dict[str, int] = {}
        self._rows: list[Array] = []

    def add(self, column: Any) -> Array:
        """Add a list or an Arrow array of cells. Returns which of them hold a label."""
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

    def finish(self) -> tuple[Labels, list[str]]:
        """The labels of the rows that had any, and notes on what was made of them."""
        rows = np.concatenate([np.zeros(0, np.int32), *self._rows])
        spellings: list[dict[Any, int]] = [{} for _ in self._classes]
        members = []
        for cell, uses in zip(self._cells, np.bincount(rows).tolist(), strict=True):
            numbers = [self._classes[class_key(label)] for label in cell]
            for number, label in zip(numbers, cell, strict=True):
                spellings[number][label] = spellings[number].get(label, 0) + uses
            members.append(list(dict.fromkeys(numbers)))
        names = tuple(max(uses, key=uses.__getitem__) for uses in spellings)
        notes = []
        if merged := ["/".join(map(str, uses)) for uses in spellings if len(uses) > 1]:
            listed = ", ".join(merged[:5]) + (", ..." if len(merged) > 5 else "")
            notes.append(f"Labels that differ only in letter case or form are one class: {listed}.")
        flat = np.array([number for numbers in members for number in numbers], np.int32)
        if all(len(numbers) == 1 for numbers in members):
            if len(names) > max(200, 0.95 * len(rows)):
                raise _not_labels(f"{len(rows):,} rows have {len(names):,} different labels")
            return Labels(names, flat[rows]), notes
        parts = np.ones(len(flat), bool), flat, np.cumsum([0, *map(len, members)])
        marks = sparse.csr_matrix(parts, shape=(len(members), len(names)))[rows]
        return Labels(names, marks), notes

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
        for label in labels:
            self._classes.setdefault(class_key(label), len(self._classes))
        if len(self._classes) > limits.CLASSES:
            raise _not_labels(f"The labels pass the limit of {limits.CLASSES:,} classes")

    def _parse(self, cell: Any) -> list[Any] | None:
        if isinstance(cell, tuple):
            return self._present(cell)
        if isinstance(cell, str) and self._from_file and _PRINTED_LIST.fullmatch(cell.strip()):
            try:
                return self._present(ast.literal_eval(cell.strip()))
            except (SyntaxError, ValueError):  # Such as [007], which is then a plain label.
                pass
        split = isinstance(cell, str) and self._separator
        return self._present(cell.split(self._separator) if split else [cell]) or None

    def _present(self, labels: Iterable[Any]) -> list[Any]:
        present = [label for label in labels if not is_missing(label) and spelling(label)]
        return list(map(spelling, present)) if self._from_file else present


def _hashable(cell: Any) -> Any:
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
