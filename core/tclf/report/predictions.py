"""Held-out predictions as CSV: a line for each document in each repeat, a column for each row."""

import gzip
from contextlib import nullcontext
from functools import cache
from itertools import pairwise
from typing import Any, BinaryIO

import numpy as np

from tclf.base.arrays import Array
from tclf.base.escaping import one_line
from tclf.base.labels import Labels
from tclf.report.tables import csv_field
from tclf.report.verdict import row_name
from tclf.workflows.datasets import Dataset
from tclf.workflows.results import CorpusResult, varying

_MOST_PLAIN = 2_000_000
_CELLS_AT_ONCE = 500_000
_TEXT_SHOWN = 80
_DIGITS = 4


def is_large(result: CorpusResult) -> bool:
    return len(result.trials.rows) * (len(result.rows) + 10) > _MOST_PLAIN


def write_predictions(result: CorpusResult, packed: bool, file: BinaryIO) -> None:
    assert result.dataset is not None
    trials, fields, tested = result.trials, varying(result.rows), result.dataset.tested
    positions = result.dataset.tested_positions(trials.rows)
    columns = [("label", trials.truth)]
    columns += [(row_name(row, fields), row.predictions) for row in result.rows if row.predictions]
    names = [str(name) for name in trials.truth.names]
    # Each distinct answer is escaped once, which makes this many times faster than a CSV writer.
    singles = np.array([csv_field(name) for name in names], object)
    several = cache(lambda numbers: csv_field("|".join(names[at] for at in sorted(numbers))))

    def answers(labels: Labels, part: Array) -> list[str]:
        values: Any = labels.values[part]
        if not labels.multilabel:
            return list(singles[values].tolist())
        numbers = tuple(values.indices.tolist())
        return [several(numbers[start:end]) for start, end in pairwise(values.indptr.tolist())]

    extras = _extras(result, result.dataset, positions)
    order = np.argsort(trials.rows, kind="stable")
    step = min(max(_CELLS_AT_ONCE // len(columns), 1), 10_000)
    with gzip.GzipFile("", "wb", 1, file, mtime=0) if packed else nullcontext(file) as out:
        header = ["document", "split", "text_start", *(name for name, _ in columns), *extras]
        out.write(f"{','.join(map(csv_field, header))}\n".encode())
        for start in range(0, len(order), step):
            part = order[start : start + step]
            texts = tested.texts.take(positions[part])
            lines = zip(
                map(str, (positions[part] + 1).tolist()),
                map(str, (trials.splits[part] + 1).tolist()),
                (csv_field(one_line(text[:_TEXT_SHOWN])) for text in texts),
                *(answers(labels, part) for _, labels in columns),
                *(map(csv_field, values[part].tolist()) for values in extras.values()),
                strict=True,
            )
            out.write("".join(",".join(line) + "\n" for line in lines).encode())


def _extras(result: CorpusResult, dataset: Dataset, positions: Array) -> dict[str, Array]:
    """For each trial: its row in the user's file, its id, and how sure the best answer is."""
    extras = {"row": dataset.tested.rows[positions]}
    if dataset.experiment.id in dataset.tested.columns:
        extras["id"] = np.array(dataset.tested.columns[dataset.experiment.id], object)[positions]
    if result.probabilities is not None:
        extras["probability"] = result.probabilities.astype(float).round(_DIGITS)
    return extras
