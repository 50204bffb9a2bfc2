"""`tclf.Evaluation`, and what `tclf evaluate` shows."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from tclf.base.choices import Metric
from tclf.base.errors import some
from tclf.model.calibrating import calibration_error
from tclf.report.diagnosis import class_table
from tclf.report.leaderboard import interval_cell
from tclf.report.tables import Shown, Table, percent, render, render_blocks
from tclf.report.verdict import p_clause, p_text, points
from tclf.validation import significance
from tclf.validation.coverage import Cutoff, GivenLabels
from tclf.validation.metrics import score, scores_by_class
from tclf.validation.significance import Interval
from tclf.validation.trials import Trials
from tclf.workflows.evaluating import Gap

CUTOFFS = (0.0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
_CONFUSIONS = 10
_CLASSES_COMPARED = 15
_OUTCOMES = {True: "better", False: "worse", None: ""}


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """The result of `tclf.evaluate` for one model. Print it for the tables.

    Scores count every text's likeliest label; `coverage` and `precision`, the answers given.
    """

    name: str
    given: GivenLabels
    min_probability: float
    promised_precision: float | None
    trained_share: float
    """About what share of the texts the model was trained on."""
    metric: Metric
    """What decides which model is better."""
    against: str
    """The name of the first model."""
    gaps: dict[str, Gap] = field(default_factory=dict)
    """From the first model, in each metric. That model itself has none."""
    class_gaps: dict[Any, Gap] = field(default_factory=dict)

    @property
    def comparison(self) -> Gap | None:
        """With the first model, for any but that one."""
        return self.gaps.get(self.metric)

    @property
    def verdict(self) -> str | None:
        """Whether it is better than the first model, for any but that one."""
        return _verdict(self) if self.gaps else None

    @cached_property
    def metrics(self) -> dict[str, float]:
        return score(self.given.truth, self.given.predicted)

    @cached_property
    def intervals(self) -> dict[str, Interval]:
        """At 95%, for each metric."""
        trials = Trials.of_test_set(self.given.truth, self.given.units)
        return significance.intervals(trials, self.given.predicted, self.metrics)

    @property
    def classes(self) -> list[dict[str, Any]]:
        return scores_by_class(self.given.truth, self.given.predicted)

    @property
    def coverage(self) -> float:
        return self.own_cutoff.coverage

    @property
    def precision(self) -> float | None:
        return self.own_cutoff.precision

    @property
    def own_cutoff(self) -> Cutoff:
        return self.given.at(self.min_probability)

    @property
    def cutoffs(self) -> list[Cutoff]:
        """Precision against coverage: at the model's own threshold, and at some round ones."""
        return [self.given.at(least) for least in sorted({*CUTOFFS, self.min_probability})]

    @property
    def calibration_error(self) -> float:
        return calibration_error(self.given.probabilities, self.given.right.astype(float))

    @property
    def notes(self) -> list[str]:
        notes, interval = [], self.own_cutoff.interval
        if self.trained_share:
            share = f"About {self.trained_share:.0%}" if self.trained_share < 1 else "All"
            notes.append(
                f"{share} of these texts are training texts of {self.name}, so its scores are "
                "too high. Evaluate on texts that it has not seen."
            )
        if self.promised_precision and interval and interval[1] < self.promised_precision:
            notes.append(
                f"On these texts, {self.name} falls short of its promised precision of "
                f"{100 * self.promised_precision:g}%. They may differ from its training texts."
            )
        return notes

    def confusions(self) -> list[tuple[Any, Any, int]]:
        """A missed label, a wrong one given in its place, and how often; commonest first."""
        truth, predicted = self.given.truth.indicator, self.given.predicted.indicator
        pairs = sparse.coo_matrix((truth > predicted).T.astype(np.int64) @ (predicted > truth))
        names, order = self.given.truth.names, np.lexsort((pairs.col, pairs.row, -pairs.data))
        return [(names[pairs.row[at]], names[pairs.col[at]], int(pairs.data[at])) for at in order]

    def record(self) -> dict[str, Any]:
        """As JSON holds it."""
        return {
            "model": self.name,
            "documents": len(self.given.units),
            "metrics": self.metrics,
            "intervals": {name: list(ends) for name, ends in self.intervals.items()},
            "calibration_error": self.calibration_error,
            "min_probability": self.min_probability,
            "coverage": self.coverage,
            "precision": self.precision,
            "cutoffs": [cutoff._asdict() for cutoff in self.cutoffs],
            "classes": self.classes,
            "confusions": [
                {"label": label, "predicted": predicted, "documents": count}
                for label, predicted, count in self.confusions()
            ],
            "notes": self.notes,
            **({"comparison": self._comparison_record()} if self.gaps else {}),
        }

    def render(self, format: str = "table") -> str:
        """As table, json, csv, markdown, latex or html."""
        return render_evaluations([self], format)

    def __repr__(self) -> str:
        return self.render()

    def _repr_html_(self) -> str:
        return self.render("html")

    def _comparison_record(self) -> dict[str, Any]:
        return {
            "against": self.against,
            "metric": self.metric,
            **self.gaps[self.metric].record(),
            "metrics": {name: gap.record() for name, gap in self.gaps.items()},
            "classes": [{"label": name, **gap.record()} for name, gap in self.class_gaps.items()],
        }


def render_evaluations(found: Sequence[Evaluation], format: str) -> str:
    """With no final line break. CSV holds each model's scores by class."""
    if format == "json":
        records = [one.record() for one in found]
        return json.dumps(records if len(found) > 1 else records[0], indent=2)
    if format == "csv":
        return render(_classes(found), format)
    return render_blocks(_of_one(found[0]) if len(found) == 1 else _of_several(found), format)


def _verdict(found: Evaluation) -> str:
    name, old, gap = found.name, found.against, found.gaps[found.metric]
    if not any(one.gap for one in [*found.gaps.values(), *found.class_gaps.values()]):
        return f"{name} and {old} score the same."
    size = f"{points(gap.gap)} of {found.metric}"
    if gap.better is None:
        side = "ahead of" if gap.gap > 0 else "behind"
        sentences = [f"{name} is {size} {side} {old}, which could be chance"]
    else:
        sentences = [f"{name} is {_OUTCOMES[gap.better]} than {old} by {size}"]
    sentences[0] += f" ({p_clause(gap.p_value)})."
    for outcome in True, False:
        if classes := [label for label, one in found.class_gaps.items() if one.better is outcome]:
            sentences.append(f"It is {_OUTCOMES[outcome]} on {some(classes)}.")
    if len(sentences) == 1:
        sentences.append("No single class differs clearly.")
    return " ".join(sentences)


def _of_one(found: Evaluation) -> Iterator[Table | str]:
    yield _classes([found])
    if pairs := found.confusions()[:_CONFUSIONS]:
        rows = [[str(missed), str(given), count] for missed, given, count in pairs]
        yield Table(["class", "taken for", "texts"], rows, "Commonest confusions")
    yield _cutoffs(found)
    scores = [
        [metric, percent(value), interval_cell(found.intervals[metric])]
        for metric, value in found.metrics.items()
    ]
    scores.append(["calibration error", percent(found.calibration_error), None])
    yield Table(["measure", "score", "95% CI"], scores, _overall_title(found), _scope([found]))
    if found.gaps:
        yield _verdict(found)


def _of_several(found: Sequence[Evaluation]) -> Iterator[Table | str]:
    yield from map(_changed_classes, found[1:])
    rows: list[list[object]] = [
        [metric, *(_with_interval(one.metrics[metric], one.intervals[metric]) for one in found)]
        for metric in found[0].metrics
    ]
    rows.append(["calibration error", *(percent(one.calibration_error) for one in found)])
    rows.append(["coverage", *(percent(one.coverage) for one in found)])
    rows.append(
        ["precision", *(_with_interval(one.precision, one.own_cutoff.interval) for one in found)]
    )
    notes = ["95% intervals are in brackets.", *_scope(found)]
    yield Table(["measure", *(one.name for one in found)], rows, _overall_title(found[0]), notes)
    yield from map(_verdict, found[1:])


def _classes(found: Sequence[Evaluation]) -> Table:
    tables = [class_table(one.given.truth, one.given.predicted, {}) for one in found]
    if len(found) == 1:
        return tables[0]
    width = min(len(table.columns) for table in tables)
    pairs = zip(found, tables, strict=True)
    rows = [[one.name, *row[:width]] for one, table in pairs for row in table.rows]
    return Table(["model", *tables[0].columns[:width]], rows)


def _cutoffs(found: Evaluation) -> Table:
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


def _changed_classes(found: Evaluation) -> Table:
    def evidence(pair: tuple[object, Gap]) -> tuple[float, float]:
        return pair[1].p_value, -abs(pair[1].gap)

    clearest = sorted(found.class_gaps.items(), key=evidence)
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
    return Table(["class", "F1", "p", ""], rows, f"{found.name} against {found.against}", notes)


def _overall_title(found: Evaluation) -> str:
    return f"Overall, on {len(found.given.units):,} texts, in percent"


def _scope(found: Sequence[Evaluation]) -> list[str]:
    if any(one.min_probability for one in found):
        return ["Accuracy and F1 count the likeliest label even where a model abstains."]
    return []


def _with_interval(share: float | None, interval: Interval | None) -> Shown:
    text = f"{percent(share).text} ({interval_cell(interval).text})" if interval else ""
    return Shown(share, text)
