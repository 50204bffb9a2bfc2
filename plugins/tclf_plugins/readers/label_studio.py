"""Label Studio's full JSON export: tasks, each with its `data` and its annotators' choices."""

from collections import defaultdict
from typing import Any

import tclf


def read(source: tclf.DataSource) -> tclf.DataTable | None:
    if not source.first_records or not all(map(_is_task, source.first_records)):
        return None
    records, questions, disputed = [], set(), 0
    for task in source.records():
        record = {"id": task.get("id")} | task["data"]
        for question, answers in _answers(task).items():
            questions.add(question)
            agreed = len(set(map(frozenset, answers))) == 1
            record[question] = answers[0] if agreed else None
            disputed += not agreed
        records.append(record)
    label = questions.pop() if len(questions) == 1 else None
    notes = [f"Labels on which the annotators disagree are not used: {disputed:,}."]
    return source.table_of_records("Label Studio", records, label, notes if disputed else ())


def _is_task(record: dict[str, Any]) -> bool:
    annotations = record.get("annotations")
    if not isinstance(record.get("data"), dict) or not isinstance(annotations, list):
        return False
    return all(isinstance(one, dict) and "result" in one for one in annotations)


def _answers(task: dict[str, Any]) -> dict[str, list[list[str]]]:
    """For each question, what each annotator chose."""
    answers = defaultdict(list)
    for annotation in task["annotations"]:
        for result in () if annotation.get("was_cancelled") else annotation["result"]:
            if "choices" in result.get("value", {}):
                answers[result.get("from_name", "label")].append(result["value"]["choices"])
    return answers


@tclf.hookimpl
def tclf_readers() -> dict[str, object]:
    return {"label-studio": read}
