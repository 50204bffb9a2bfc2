"""What `tclf evaluate` shows."""

import json
from collections.abc import Iterator, Sequence

from tclf.base.errors import some
from tclf.report.diagnosis import class_table
from tclf.report.leaderboard import interval_cell
from tclf.report.tables import Shown, Table, paragraph, percent, render
from tclf.report.verdict import p_clause, p_text, points
from tclf.validation.significance import Interval
from tclf.workflows.assessment import Assessment, Difference, Gap

_CONFUSIONS = 10
_CLASSES_COMPARED = 15
_OUTCOMES = {True: "better", False: "worse", None: ""}


def render_assessments(found: Sequence[Assessment], format: str) -> str:
    """With no final line break. CSV holds each model's scores by class."""
    if format == "json":
        records = [one.record() for one in found]
        return json.dumps(records if len(found) > 1 else records[0], indent=2)
    if format == "csv":
        return render(_classes(found), format)
    blocks = _of_one(found[0]) if len(found) == 1 else _of_several(found)
    return "\n\n".join(
        render(block, format) if isinstance(block, Table) else paragraph(block, format)
        for block in blocks
    )


def difference_verdict(name: str, difference: Difference) -> str:
    gap, old = difference.metrics[difference.metric], difference.against
    if not any(one.gap for one in [*difference.metrics.values(), *difference.classes.values()]):
        return f"{name} and {old} score the same."
    size = f"{points(gap.gap)} of {difference.metric}"
    if gap.better is None:
        side = "ahead of" if gap.gap > 0 else "behind"
        sentences = [f"{name} is {size} {side} {old}, which could be chance"]
    else:
        sentences = [f"{name} is {_OUTCOMES[gap.better]} than {old} by {size}"]
    sentences[0] += f" ({p_clause(gap.p_value)})."
    for outcome in True, False:
        if classes := [label for label, one in difference.classes.items() if one.better is outcome]:
            sentences.append(f"It is {_OUTCOMES[outcome]} on {some(classes)}.")
    if len(sentences) == 1:
        sentences.append("No single class differs clearly.")
    return " ".join(sentences)


def _of_one(found: Assessment) -> Iterator[Table | str]:
    yield _classes([found])
    if pairs := found.confusions()[:_CONFUSIONS]:
        rows = [[str(missed), str(given), count] for missed, given, count in pairs]
        yield Table(["class", "taken for", "texts"], rows, "Commonest confusions")
    yield _cutoffs(found)
    scores = [
        [metric, percent(score), interval_cell(found.intervals[metric])]
        for metric, score in found.metrics.items()
    ]
    scores.append(["calibration error", percent(found.calibration_error), None])
    yield Table(["measure", "score", "95% CI"], scores, _overall_title(found), _scope([found]))
    if found.comparison:
        yield difference_verdict(found.name, found.comparison)


def _of_several(found: Sequence[Assessment]) -> Iterator[Table | str]:
    compared = [(one.name, one.comparison) for one in found if one.comparison]
    for name, difference in compared:
        yield _changed_classes(name, difference)
    rows: list[list[object]] = [
        [metric, *(_with_interval(one.metrics[metric], one.intervals[metric]) for one in found)]
        for metric in found[0].metrics
    ]
    rows.append(["calibration error", *(percent(one.calibration_error) for one in found)])
    rows.append(["coverage", *(percent(one.coverage) for one in found)])
    rows.append(["precision", *(_with_interval(*one.own_cutoff[2:]) for one in found)])
    notes = ["95% intervals are in brackets.", *_scope(found)]
    yield Table(["measure", *(one.name for one in found)], rows, _overall_title(found[0]), notes)
    for name, difference in compared:
        yield difference_verdict(name, difference)


def _classes(found: Sequence[Assessment]) -> Table:
    tables = [class_table(one.answers.truth, one.answers.predicted, {}) for one in found]
    if len(found) == 1:
        return tables[0]
    width = min(len(table.columns) for table in tables)
    pairs = zip(found, tables, strict=True)
    rows = [[one.name, *row[:width]] for one, table in pairs for row in table.rows]
    return Table(["model", *tables[0].columns[:width]], rows)


def _cutoffs(found: Assessment) -> Table:
    rows = [
        [
            Shown(cutoff.min_probability, f"{cutoff.min_probability:.3f}"),
            percent(cutoff.coverage),
            percent(cutoff.precision),
            interval_cell(cutoff.interval),
            "the model's own" if cutoff.min_probability == found.min_probability else "",
        ]
        for cutoff in found.cutoffs
    ]
    columns = ["min. probability", "coverage", "precision", "95% CI", ""]
    note = "Coverage is the share of texts answered, and precision the share of answers right."
    return Table(columns, rows, "Precision against coverage, in percent", [note])


def _changed_classes(name: str, difference: Difference) -> Table:
    def evidence(pair: tuple[object, Gap]) -> tuple[float, float]:
        return pair[1].p_value, -abs(pair[1].gap)

    clearest = sorted(difference.classes.items(), key=evidence)
    count = max(sum(gap.better is not None for _, gap in clearest), _CLASSES_COMPARED)
    rows = [
        [
            str(label),
            Shown(gap.gap, f"{100 * gap.gap:+.2f}"),
            Shown(gap.p_value, p_text(gap.p_value)),
            _OUTCOMES[gap.better],
        ]
        for label, gap in sorted(clearest[:count], key=lambda pair: pair[1].gap)
    ]
    notes = ["p has Holm's correction for the number of classes."]
    if len(clearest) > count:
        notes.append(f"These are the clearest {count:,} of {len(clearest):,}; JSON has all.")
    return Table(["class", "F1", "p", ""], rows, f"{name} against {difference.against}", notes)


def _overall_title(found: Assessment) -> str:
    return f"Overall, on {len(found.units):,} texts, in percent"


def _scope(found: Sequence[Assessment]) -> list[str]:
    if any(one.min_probability for one in found):
        return ["Accuracy and F1 count the likeliest label even where a model abstains."]
    return []


def _with_interval(score: float | None, interval: Interval | None) -> Shown:
    return Shown(
        score, f"{percent(score).text} ({interval_cell(interval).text})" if interval else ""
    )
