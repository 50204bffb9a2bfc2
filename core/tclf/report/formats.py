"""A comparison as the terminal, JSON, CSV, Markdown, LaTeX or a notebook shows it."""

import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from tclf.report.layout import printed_blocks
from tclf.report.papers.tables import render_paper
from tclf.report.tables import Table, render, render_blocks
from tclf.report.verdict import corpus_verdict, overall_verdict
from tclf.workflows.results import Results


def render_comparison(comparison: Results, format: str) -> str:
    """With no final line break."""
    if format == "json":
        return to_json(document(comparison))
    if format == "csv":
        records = flat_records(comparison)
        columns = list(dict.fromkeys(key for record in records for key in record))
        return render(Table(columns, [list(map(row.get, columns)) for row in records]), format)
    if comparison.paper:
        return render_paper(comparison.paper, comparison, format)
    return render_blocks(printed_blocks(comparison, format), format)


def document(comparison: Results) -> dict[str, Any]:
    """What the JSON output holds."""
    corpora = [
        {
            "name": result.name,
            "documents": result.documents,
            "classes": result.classes,
            "majority": result.majority,
            "notes": result.notes,
            "verdict": corpus_verdict(result, comparison.experiment),
        }
        for result in comparison.corpora
    ]
    return {
        "metric": comparison.experiment.metric,
        "verdict": overall_verdict(comparison),
        "corpora": corpora,
        "results": comparison.to_records(),
        "studies": {name: document(study) for name, study in comparison.studies.items()},
        **({"ranking": comparison.ranking.record()} if comparison.ranking else {}),
    }


def to_json(value: Any) -> str:
    """Strict JSON: null stands for what is not a finite number, and text for other objects."""
    return json.dumps(_plain(value), indent=2, default=str)


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def flat_records(comparison: Results) -> list[dict[str, Any]]:
    """With a key for each metric, and for each class's scores. Studies' rows come last."""
    records = [_flat(record) for record in comparison.to_records()]
    if not comparison.studies:
        return records
    records = [record | {"study": None} for record in records]
    for name, study in comparison.studies.items():
        records += [record | {"study": name} for record in flat_records(study)]
    return records


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in _plain(record).items():
        if key == "metrics":
            flat |= value
        elif key == "classes":
            for measure in ("f1", "precision", "recall"):
                flat |= {f"{measure}:{scores['label']}": scores[measure] for scores in value}
        elif key == "interval":
            flat["interval_low"], flat["interval_high"] = value or (None, None)
        elif isinstance(value, list | dict):
            flat[key] = json.dumps(value, default=str) if value else None
        else:
            flat[key] = value
    return flat
