"""Where one row goes right and wrong: by class, by pair of classes and by text."""

from typing import Any

import numpy as np
from scipy import sparse

from tclf.base.escaping import shorten
from tclf.base.labels import Labels
from tclf.report.tables import Shown, Table, percent
from tclf.validation.metrics import class_counts, exact_matches
from tclf.workflows.results import CorpusResult, Row

_MOST_CLASSES = 100
_MISTAKES = 15


def confusion(truth: Labels, predicted: Labels) -> Table:
    """True classes down and predicted ones across. A count's value is its share of the row."""
    hits, actual, claimed = class_counts(truth, predicted)
    worst = np.argsort(2 * hits - actual - claimed, kind="stable")[:_MOST_CLASSES]
    kept = sorted(worst.tolist(), key=lambda number: _natural(truth.names[number]))
    counts = _pair_counts(truth, predicted)[kept][:, kept].toarray().tolist()
    rows = [
        [Shown(count / members, str(count)) if count else None for count in row]
        for row, members in zip(counts, actual[kept].tolist(), strict=True)
    ]
    table = Table([str(truth.names[number]) for number in kept], rows)
    if len(kept) < len(truth.names):
        table.notes.append(f"Only the {len(kept)} classes with most errors are drawn.")
    return table


def class_table(truth: Labels, predicted: Labels, terms: dict[Any, Any]) -> Table:
    """Weakest class first."""
    hits, actual, claimed = (part.tolist() for part in class_counts(truth, predicted))
    rows = [
        [
            str(name),
            members,
            percent(right / claims if claims else None),
            percent(right / members if members else None),
            percent(2 * right / max(members + claims, 1)),
        ]
        for name, right, members, claims in zip(truth.names, hits, actual, claimed, strict=True)
    ]
    columns = ["class", "tested", "precision", "recall", "F1"]
    if not truth.multilabel:
        columns.append("most often taken for")
        errors = _pair_counts(truth, predicted) - sparse.diags(hits, dtype=np.int64)
        for row, others in zip(rows, errors, strict=True):
            most = others.max()
            row.append(f"{truth.names[others.argmax()]} ({most:,})" if most else "")
    if terms:
        columns.append("top terms")
        for row, name in zip(rows, truth.names, strict=True):
            row.append(" · ".join(shorten(term, 30) for term, _ in terms.get(name, [])))
    used = [row for row, *sizes in zip(rows, actual, claimed, strict=True) if any(sizes)]
    return Table(columns, sorted(used, key=lambda row: (row[4].value, -row[1])))


def mistake_table(result: CorpusResult, row: Row, predicted: Labels) -> Table:
    """The most confident mistakes, each text once."""
    assert result.dataset is not None
    trials, dataset = result.trials, result.dataset
    wrong = np.flatnonzero(~exact_matches(trials.truth, predicted))
    if row.margins is not None:
        wrong = wrong[np.argsort(-row.margins[wrong], kind="stable")]
    if predicted.multilabel:
        # A margin speaks for the labels given, so texts that only lack a label go last.
        false_labels = predicted.take(wrong).indicator > trials.truth.take(wrong).indicator
        wrong = wrong[np.argsort(false_labels.getnnz(axis=1) == 0, kind="stable")]
    wrong = wrong[np.sort(np.unique(trials.units[wrong], return_index=True)[1])[:_MISTAKES]]
    texts = dataset.tested.texts.take(dataset.tested_positions(trials.rows[wrong]))
    columns: dict[str, list[Any]] = {
        "text": [shorten(text, 400) for text in texts],
        "label": _names(trials.truth.take(wrong)),
        "predicted": _names(predicted.take(wrong)),
    }
    if row.margins is not None:
        columns["margin"] = row.margins[wrong].tolist()
    title = "Some mistakes" if row.margins is None else "Most confident mistakes"
    return Table.of_columns(columns, title)


def _pair_counts(truth: Labels, predicted: Labels) -> Any:
    ones, shape = np.ones(len(truth), np.int64), (len(truth.names),) * 2
    return sparse.csr_matrix((ones, (truth.values, predicted.values)), shape)


def _names(labels: Labels) -> list[str]:
    decoded = labels.decode()
    return [", ".join(map(str, each)) if labels.multilabel else str(each) for each in decoded]


def _natural(name: Any) -> tuple[int, str]:
    """Puts class 2 before class 10."""
    text = str(name).casefold()
    return len(text) if text.isdecimal() else 1 << 30, text
