"""From a results.json back to results that can be shown again."""

from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

from tclf.base.errors import InputError
from tclf.workflows.experiment import AXES, Experiment
from tclf.workflows.judging import rank_across
from tclf.workflows.results import USUAL_AXES, CorpusResult, Results, Row
from tclf.workflows.results_file import SPLIT_FACTS, read_results

_ROW_FACTS = {one.name for one in fields(Row)} - {"corpus", "axes", "interval"}
_PROVENANCE = ("origin", "fingerprint", "test", "settings")


def restore_results(path: Path) -> Results:
    """Without the texts and predictions, which the file does not hold."""
    content = read_results(path)
    try:
        return _results(content)
    except (KeyError, TypeError, AttributeError, IndexError) as error:
        raise InputError(
            f"{path} is damaged: a part is missing or wrong ({error!r:.60})."
        ) from None


def _results(content: Mapping[str, Any]) -> Results:
    experiment = Experiment.of(content["settings"])
    rows = [_row(record, bool(experiment.train_sizes)) for record in content["results"]]
    corpora = [
        CorpusResult(
            record["name"],
            record["documents"],
            record["classes"],
            rows=[row for row in rows if row.corpus == record["name"]],
            majority=record["majority"],
            notes=record["notes"],
            provenance={key: record[key] for key in _PROVENANCE if key in record},
            **{name: record[name] for name in SPLIT_FACTS},
        )
        for record in content["corpora"]
    ]
    results = Results(experiment, corpora, content["settings"], content["versions"])
    results.code = content["code"]
    results.studies = {name: _results(study) for name, study in content["studies"].items()}
    results.ranking = rank_across(results)
    return results


def _row(record: Mapping[str, Any], has_sizes: bool) -> Row:
    axes = {name: record[name] for name in (*USUAL_AXES, "ngrams", *AXES) if name in record}
    if record["tokenizer"] is None:  # It has no terms, and so none of their axes.
        axes = {name: value for name, value in axes.items() if value is not None}
    axes.pop("train_size", None)
    if has_sizes:
        axes["train_size"] = record["train_size"]
    row = Row(record["corpus"], axes, **{key: record[key] for key in _ROW_FACTS & record.keys()})
    if record["interval"]:
        low, high = record["interval"]
        row.interval = low, high
    return row
