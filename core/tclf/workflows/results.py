"""What a comparison produces."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from tclf.base.arrays import Array
from tclf.base.labels import Labels
from tclf.validation.metrics import METRICS
from tclf.workflows.experiment import Experiment

if TYPE_CHECKING:
    from tclf.corpus.corpus import Corpus
    from tclf.validation.ranks import Ranking
    from tclf.workflows.grid import Cell

SETUP = ("scheme", "tokenizer", "selector", "features", "threshold", "classifier")
"""The fields that tell one row of a grid from another."""


@dataclass(frozen=True, eq=False)
class Trials:
    """Every held-out prediction that a cell makes: the test parts of all splits, end to end."""

    rows: Array
    """The document's number in the tested corpus."""
    splits: Array
    """The split that held it out, from 0. Splits run through one repeat before the next."""
    units: Array
    """Equal for trials that are not independent: one document, its duplicates, or its group."""
    truth: Labels
    train_sizes: Array
    """The number of training documents in each split."""


@dataclass(eq=False)
class Row:
    """One cell of the grid on one corpus."""

    corpus: str
    tokenizer: str
    scheme: str
    selector: str | None
    features: int | None
    threshold: float | None
    classifier: str
    status: Literal["ok", "skipped", "failed"] = "ok"
    reason: str | None = None
    """Why it was skipped or failed, or what to know about an ok row, such as non-convergence."""
    terms: float | None = None
    fit_seconds: float | None = None
    fold_scores: dict[str, list[float]] = field(default_factory=dict)
    """For each metric, the score in each split."""
    tuned: list[dict[str, Any]] = field(default_factory=list)
    """The settings that tuning chose in each split."""
    predictions: Labels | None = None
    """Lines up with `Trials`, and has the same classes."""
    margins: Array | None = None
    """How far ahead each predicted class was, on the classifier's own scale."""
    interval: tuple[float, float] | None = None
    tied_with_best: bool | None = None
    extras: dict[str, Any] = field(default_factory=dict)
    """More keys for the row's record, such as a p-value or a published figure."""
    cell: "Cell | None" = None

    @property
    def metrics(self) -> dict[str, float | None]:
        """The mean over splits."""
        return {name: self.score(name) if self.fold_scores else None for name in METRICS}

    @property
    def setup(self) -> tuple[Any, ...]:
        return tuple(getattr(self, name) for name in SETUP)

    def score(self, metric: str) -> float:
        return fmean(self.fold_scores[metric])

    def spread(self, metric: str) -> float | None:
        """The standard deviation over splits, if there are several."""
        scores = self.fold_scores.get(metric, [])
        return float(np.std(scores, ddof=1)) if len(scores) > 1 else None

    def describe(self, fields: Iterable[str]) -> str:
        """The given parts of the setup, as in "tf-rf, 500 features"."""
        patterns = {"features": "{:,} features", "threshold": "threshold {:g}"}
        parts = []
        for name in fields:
            if (value := getattr(self, name)) is not None:
                parts.append(patterns.get(name, "{}").format(value))
            elif name == "features" and self.threshold is None and self.selector is None:
                parts.append("all features")
        return ", ".join(parts)

    def record(self, metric: str) -> dict[str, Any]:
        """The row as JSON holds it."""
        return {
            **{name: getattr(self, name) for name in ("corpus", *SETUP, "status", "reason")},
            "terms": self.terms,
            "metrics": self.metrics,
            "spread": self.spread(metric),
            "interval": list(self.interval) if self.interval else None,
            "tied_with_best": bool(self.tied_with_best),
            "fit_seconds": self.fit_seconds,
            "tuned": self.tuned if any(self.tuned) else [],
            **self.extras,
        }

    def __repr__(self) -> str:
        return f"<Row {self.describe(SETUP)}: {self.metrics if self.fold_scores else self.status}>"


def varying(rows: Sequence[Row]) -> list[str]:
    """The fields that differ among rows. A selector is not counted for its absence alone."""
    values = {name: {getattr(row, name) for row in rows} for name in SETUP}
    values["selector"].discard(None)
    return [name for name in SETUP if len(values[name]) > 1] or ["scheme"]


def baseline_among(ranked: Sequence[Row], experiment: Experiment) -> Row | None:
    """The first row of the baseline scheme: by its label or, failing that, by its name."""
    wanted = experiment.baseline or "tfidf"
    exact = [row for row in ranked if row.scheme == wanted]
    named = [row for row in ranked if row.scheme.partition(":")[0] == wanted]
    return next(iter(exact or named), None)


@dataclass(eq=False)
class CorpusResult:
    corpus: "Corpus"
    tested: "Corpus"
    """Where the held-out documents come from: `corpus` itself, or the test file."""
    trials: Trials
    rows: list[Row]
    majority: dict[str, float]
    """Each metric for always answering with the largest training class."""
    notes: list[str] = field(default_factory=list)

    def ranked(self, metric: str) -> list[Row]:
        """The rows that ran, best first. Equal scores keep the grid's order."""
        finished = (row for row in self.rows if row.status == "ok")
        return sorted(finished, key=lambda row: -round(row.score(metric), 12))


@dataclass(eq=False, repr=False)
class Comparison:
    """The result of `tclf.compare`. Print it for the ranked table and the verdict."""

    experiment: Experiment
    corpora: list[CorpusResult]
    rerun: dict[str, Any] = field(default_factory=dict)
    """The settings as JSON can hold them, with components as their labels."""
    versions: dict[str, str] = field(default_factory=dict)
    ranking: "Ranking | None" = None
    """Mean ranks and their tests, where there are several corpora."""

    @property
    def rows(self) -> list[Row]:
        return [row for result in self.corpora for row in result.rows]

    @property
    def best(self) -> Row | None:
        """The leading row of the first corpus, or None if no cell ran."""
        return next(iter(self.corpora[0].ranked(self.experiment.metric)), None)

    @property
    def verdict(self) -> str:
        from tclf.report.verdict import overall_verdict

        return overall_verdict(self)

    def to_records(self) -> list[dict[str, Any]]:
        """One dict for each row, in the grid's order: the `results` of the JSON output."""
        return [row.record(self.experiment.metric) for row in self.rows]

    def save(self, folder: str | Path) -> None:
        """Writes the results, tables, figures and report page, as `--out` does."""
        from tclf.report.folder import write

        write(self, Path(folder))

    def render(self, format: str = "table") -> str:
        """As table, json, csv, markdown, latex or html."""
        from tclf.report.formats import render_comparison

        return render_comparison(self, format)

    def __repr__(self) -> str:
        return self.render()

    def _repr_html_(self) -> str:
        return self.render("html")
