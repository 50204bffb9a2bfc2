"""What a comparison produces."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from tclf.base.arrays import Array
from tclf.base.labels import Labels
from tclf.corpus.corpus import Corpus
from tclf.learning.setup import Setup
from tclf.validation.held_out import HeldOut, Status
from tclf.validation.metrics import METRICS, scores_by_class
from tclf.validation.trials import Trials
from tclf.workflows.datasets import Dataset
from tclf.workflows.experiment import Experiment

if TYPE_CHECKING:
    from tclf.workflows.paper import Paper

USUAL_AXES = (
    *("scheme", "tokenizer", "selector", "features", "threshold", "classifier"),
    "train_size",
)
"""Every row's record has these. Others, such as `norm`, are there where they vary."""
_PATTERNS = {
    "features": "{:,} features",
    "threshold": "threshold {:g}",
    "train_size": "{:,} texts",
    "ngrams": "{}-grams",
    "min_df": "min-df {}",
    "local": "local {}",
    "norm": "norm {}",
    "pooling": "pooling {}",
}
_LEADERS_SHOWN = 3
_NONE_IS_A_VALUE = ("features", "threshold", "train_size")


@dataclass(eq=False)
class Row:
    """One setup on one corpus. Its usual axes are attributes too, as in `row.scheme`."""

    corpus: str
    axes: Mapping[str, Any]
    status: Status = "ok"
    reason: str | None = None
    """Why it was skipped or failed, or what to know about an ok row, such as non-convergence."""
    metrics: dict[str, Any] = field(default_factory=lambda: dict.fromkeys(METRICS))
    """None for each, if it did not run."""
    fold_scores: dict[str, list[float]] = field(default_factory=dict)
    """For each metric, the score in each split."""
    classes: list[dict[str, Any]] = field(default_factory=list)
    """Each class's precision, recall and F1."""
    terms: float | None = None
    fit_seconds: float | None = None
    predict_seconds: float | None = None
    tuned: list[dict[str, Any]] = field(default_factory=list)
    """The settings that tuning chose in each split."""

    interval: tuple[float, float] | None = None
    tied_with_best: bool | None = None
    p_value: float | None = None
    """Against the best row."""
    p_baseline: float | None = None
    p_corrected_t: float | None = None
    p_more_texts: float | None = None
    """On a learning curve, against the same setup at the size before."""

    published: float | None = None
    """In a paper's reproduction, its figure."""
    test_pick: dict[str, Any] | None = None
    """There too: the `score` and `settings` had tuning seen the test data."""

    # Results that are loaded from a file lack the rest.
    setup: Setup | None = None
    predictions: Labels | None = None
    """Lines up with `Trials`, and has the same classes."""
    margins: Array | None = None
    top_terms: dict[Any, list[tuple[str, float]]] = field(default_factory=dict)
    """For the leaders that a report shows."""

    @classmethod
    def of(cls, corpus: str, axes: Mapping[str, Any], held: HeldOut, trials: Trials) -> "Row":
        if held.predicted is None:
            return cls(corpus, axes, held.status, held.reason)
        return cls(
            corpus,
            axes,
            reason=held.reason,
            metrics=trials.scores(held.predicted),
            fold_scores=trials.split_scores(held.predicted),
            classes=scores_by_class(trials.truth, held.predicted),
            terms=held.terms,
            fit_seconds=held.fit_seconds,
            predict_seconds=held.predict_seconds,
            tuned=list(map(dict, held.tuned)),
            predictions=held.predicted,
            margins=held.margins,
        )

    def __getattr__(self, name: str) -> Any:
        if name in USUAL_AXES or name in _PATTERNS:
            return self.axes.get(name)
        raise AttributeError(f"A row has no attribute {name!r}")

    @property
    def key(self) -> frozenset[tuple[str, Any]]:
        """Equal for the same setup on different corpora."""
        return frozenset(pair for pair in self.axes.items() if pair[1] is not None)

    @property
    def curve_key(self) -> frozenset[tuple[str, Any]]:
        """Equal for the same setup at any training size, too."""
        return self.key - {("train_size", self.train_size)}

    @property
    def all_axes(self) -> dict[str, Any]:
        return dict.fromkeys(USUAL_AXES) | dict(self.axes)

    def score(self, metric: str) -> float:
        return float(self.metrics[metric])

    def spread(self, metric: str) -> float | None:
        """The standard deviation over splits, if there are several."""
        scores = self.fold_scores.get(metric, [])
        return float(np.std(scores, ddof=1)) if len(scores) > 1 else None

    def describe(self, axes: Iterable[str]) -> str:
        """The given parts of the setup, as in "tf-rf, 500 features"."""
        keeps_all_terms = self.tokenizer and self.threshold is None and self.selector is None
        parts = []
        for name in axes:
            if (value := self.axes.get(name)) is not None:
                parts.append(_PATTERNS.get(name, "{}").format(value))
            elif name == "features" and keeps_all_terms:
                parts.append("all features")
            elif name == "train_size" and name in self.axes:
                parts.append("all texts")
        return ", ".join(parts)

    def record(self, metric: str) -> dict[str, Any]:
        """The row as JSON holds it."""
        record = {
            "corpus": self.corpus,
            **self.all_axes,
            "status": self.status,
            "reason": self.reason,
            "terms": self.terms,
            "metrics": self.metrics,
            "spread": self.spread(metric),
            "interval": list(self.interval) if self.interval else None,
            "tied_with_best": bool(self.tied_with_best),
            "p_value": self.p_value,
            "p_baseline": self.p_baseline,
            "fit_seconds": self.fit_seconds,
            "predict_seconds": self.predict_seconds,
            "tuned": self.tuned,
            "classes": self.classes,
        }
        for name in "p_corrected_t", "p_more_texts", "published", "test_pick":
            if (value := getattr(self, name)) is not None:
                record[name] = value
        return record

    def __repr__(self) -> str:
        outcome = self.metrics if self.status == "ok" else self.status
        return f"<Row {self.describe(self.all_axes)}: {outcome}>"


def axes_of(rows: Iterable[Row]) -> list[str]:
    return list(dict.fromkeys([*USUAL_AXES, *(name for row in rows for name in row.axes)]))


def varying(rows: Sequence[Row]) -> list[str]:
    """The axes that differ among rows. A part that some rows lack does not count for that alone."""
    differing = []
    for name in axes_of(rows):
        values = {row.axes.get(name) for row in rows}
        if name not in _NONE_IS_A_VALUE:
            values.discard(None)
        if len(values) > 1:
            differing.append(name)
    return differing or ["scheme"]


def baseline_rows(rows: Sequence[Row], experiment: Experiment) -> list[Row]:
    """Those of the baseline scheme: by its label or, failing that, by its name."""
    wanted = experiment.baseline or "tfidf"
    exact = [row for row in rows if row.scheme == wanted]
    return exact or [row for row in rows if row.scheme.partition(":")[0] == wanted]


@dataclass(eq=False)
class CorpusResult:
    name: str
    documents: int
    classes: dict[str, int]
    """The number of texts in each."""
    protocol: str
    """The splits in words."""
    rows: list[Row]
    majority: dict[str, float]
    """Each metric for always answering with the largest training class."""
    splits: int = 1
    repeats: int = 1
    can_repeat: bool = False
    """Whether --repeats would give other splits."""
    test_share: float = 1.0
    """A split's test texts for each of its training texts."""
    train_texts: int = 0
    """In a split, on average."""
    notes: list[str] = field(default_factory=list)
    provenance: dict[str, Any] = field(default_factory=dict)
    """For results.json: where the data came from, its fingerprint, and its own settings."""
    probabilities: Array | None = None
    """For each trial, the chance that the best row's answer is right. Made for a report."""
    dataset: Dataset | None = None
    """The texts and splits. Results that are loaded from a file lack them."""

    @classmethod
    def of(cls, name: str, dataset: Dataset, rows: list[Row]) -> "CorpusResult":
        corpus, experiment, trials = dataset.corpus, dataset.experiment, dataset.splitter.trials
        is_fixed = dataset.test is not None or experiment.fold_column or experiment.time_column
        return cls(
            name,
            len(corpus),
            corpus.summary()["classes"],
            dataset.protocol(),
            rows,
            trials.scores(dataset.splitter.majority_answers()),
            splits=len(dataset.splitter.splits),
            repeats=dataset.repeats,
            can_repeat=experiment.shuffle and not is_fixed,
            test_share=len(trials.rows) / int(trials.train_sizes.sum()),
            train_texts=round(trials.train_sizes.mean()),
            notes=list(dict.fromkeys([*dataset.notes, *corpus.notes])),
            provenance=_provenance(dataset),
            dataset=dataset,
        )

    @property
    def trials(self) -> Trials:
        assert self.dataset is not None, "loaded results have no trials"
        return self.dataset.splitter.trials

    def ranked(self, metric: str) -> list[Row]:
        """The rows that ran, best first. Equal scores keep the grid's order."""
        finished = (row for row in self.rows if row.status == "ok")
        return sorted(finished, key=lambda row: -round(row.score(metric), 12))

    def by_train_size(self, metric: str) -> dict[int | None, list[Row]]:
        """The ranked rows of each training size, from the smallest to None, which is all texts."""
        groups: dict[int | None, list[Row]] = {}
        for row in sorted(self.ranked(metric), key=lambda row: row.train_size or np.inf):
            groups.setdefault(row.train_size, []).append(row)
        return groups

    def curves(self, metric: str) -> list[list[Row]]:
        """Each setup's rows, from the smallest training size up."""
        curves: dict[frozenset[tuple[str, Any]], list[Row]] = {}
        for rows in self.by_train_size(metric).values():
            for row in rows:
                curves.setdefault(row.curve_key, []).append(row)
        return list(curves.values())

    def leaders(self, metric: str) -> list[Row]:
        """Each scheme's best row, or the leaders would be one scheme at three sizes."""
        ranked = self.ranked(metric)
        firsts = {row.scheme: row for row in reversed(ranked)}
        return [row for row in ranked if firsts[row.scheme] is row or len(firsts) == 1]


def _provenance(dataset: Dataset) -> dict[str, Any]:
    def source(corpus: Corpus) -> dict[str, Any]:
        return {"origin": corpus.origin, "fingerprint": corpus.fingerprint}

    if dataset.test is None:
        return source(dataset.corpus)
    return source(dataset.corpus) | {"test": dataset.test.summary() | source(dataset.test)}


@dataclass(frozen=True, eq=False)
class Standing:
    """One setup over all the corpora."""

    rows: list[Row]
    """Its row on each corpus."""
    mean_rank: float
    mean_score: float
    p_value: float
    """Wilcoxon's signed-rank test against the leader, corrected for all pairs."""
    p_baseline: float | None
    """Wilcoxon's against the baseline, with Holm's correction."""
    tied_with_best: bool
    """Whether it is within the critical difference of the leader."""
    outcomes: tuple[int, int, int]
    """The corpora on which it scores above, the same as and below the reference."""

    def record(self) -> dict[str, Any]:
        names = "mean_rank", "mean_score", "p_value", "p_baseline", "tied_with_best"
        return {
            **self.rows[0].all_axes,
            **{name: getattr(self, name) for name in names},
            **dict(zip(("wins", "ties", "losses"), self.outcomes, strict=True)),
        }


@dataclass(frozen=True, eq=False)
class Ranking:
    standings: list[Standing]
    """Best first. Only setups that ran on every corpus, at the largest training size, take part."""
    reference: Standing
    """The baseline scheme's best setup or, without one, the leader."""
    friedman: float | None
    """The p-value, where there are three setups or more."""
    critical_difference: float
    """Nemenyi's: the least gap in mean rank that is significant."""
    corpora_needed: int
    """The fewest on which Wilcoxon's test could find the leader better than another."""

    def record(self) -> dict[str, Any]:
        return {
            "friedman_p": self.friedman,
            "critical_difference": self.critical_difference,
            "reference": self.reference.rows[0].all_axes,
            "standings": [standing.record() for standing in self.standings],
        }


@dataclass(eq=False, repr=False)
class Results:
    """All that reports draw. `tclf.Comparison` adds the ways to show and save it."""

    experiment: Experiment
    corpora: list[CorpusResult]
    rerun: dict[str, Any] = field(default_factory=dict)
    """The settings as JSON can hold them, with components as their labels."""
    versions: dict[str, str] = field(default_factory=dict)
    ranking: Ranking | None = None
    """Mean ranks and their tests, where there are several corpora."""
    paper: "Paper | None" = None
    """The paper that this reproduces, whose layout its tables then have."""
    code: dict[str, str] = field(default_factory=dict)
    """A hash of the code of each plugin that ran."""
    plugin_files: dict[str, bytes] = field(default_factory=dict)
    """The loose plugin files that were loaded, and their helpers, as they were then."""
    plugin_names: list[str] = field(default_factory=list)
    """Which of those are the plugins."""
    studies: dict[str, "Results"] = field(default_factory=dict)
    """Further comparisons on the same splits, such as an ablation or a learning curve."""

    @property
    def rows(self) -> list[Row]:
        return [row for result in self.corpora for row in result.rows]

    @property
    def best(self) -> Row | None:
        """The leading row of the first corpus, or None if no setup ran."""
        return next(iter(self.corpora[0].ranked(self.experiment.metric)), None)

    def shown_leaders(self, result: CorpusResult) -> list[Row]:
        """The rows that a report looks into."""
        count = _LEADERS_SHOWN if len(self.corpora) == 1 else 1
        return result.leaders(self.experiment.metric)[:count]

    def to_records(self) -> list[dict[str, Any]]:
        """One dict for each row, in the grid's order: the `results` of the JSON output."""
        records = [row.record(self.experiment.metric) for row in self.rows]
        if self.paper:
            for record, row in zip(records, self.rows, strict=True):
                record["published"] = row.published
                if self.paper.has_test_picks(self.experiment):
                    record["test_pick"] = row.test_pick
        return records
