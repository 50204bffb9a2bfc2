"""Entrants down the side and corpora across: a paper's main table, and its table of costs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from tclf.report.leaderboard import baseline_name, legend, marks, remarks, shared_settings
from tclf.report.tables import ABSENT, Shown, Table, even_parts, percent
from tclf.report.verdict import row_name
from tclf.validation.significance import ALPHA
from tclf.workflows.results import CorpusResult, Results, Row, baseline_rows, varying

COSTS_METHOD = (
    "Times are means over splits. A row pays for its own weighting, selection, tuning and solver "
    "passes, and in full for steps that it shares, as if it ran alone. An encoder pays for "
    "encoding. Splitting texts into terms is left out, unless the method does that itself; so is "
    "compiling."
)
_COLUMNS_ON_A_PAGE = 10
_COLUMN_WIDTH = 10
_TITLES = {"macro-f1": "macro", "micro-f1": "micro", "weighted-f1": "weighted"}


@dataclass(frozen=True, eq=False)
class Entrant:
    """One setup over all the corpora, which a paper's table calls a method."""

    name: str
    rows: dict[str, Row]
    """By corpus, where it ran."""
    example: Row
    is_complete: bool

    def mean(self, measure: Callable[[Row], float | None]) -> float | None:
        """None unless every corpus gives a value."""
        values = [value for row in self.rows.values() if (value := measure(row)) is not None]
        return fmean(values) if self.is_complete and len(values) == len(self.rows) else None


def entrants_of(results: Results) -> list[Entrant]:
    """In the grid's order. Of a learning curve, each corpus's largest size stands for it."""
    axes = [axis for axis in varying(results.rows) if axis != "train_size"]
    examples: dict[frozenset, Row] = {}
    finished: dict[frozenset, dict[str, Row]] = {}
    for result in results.corpora:
        largest = set(at_largest_size(result, results.experiment.metric))
        for row in result.rows:
            examples.setdefault(row.curve_key, row)
            if row in largest:
                finished.setdefault(row.curve_key, {})[result.name] = row
    return [
        Entrant(row_name(row, axes), rows, row, len(rows) == len(results.corpora))
        for key, row in examples.items()
        if (rows := finished.get(key))
    ]


def at_largest_size(result: CorpusResult, metric: str) -> list[Row]:
    """Best first."""
    return next(reversed(result.by_train_size(metric).values()), [])


def main_tables(results: Results, format: str, width: int) -> Iterator[Table]:
    """Cut into as many tables as the corpora need. A narrow terminal shows one metric."""
    entrants, metric = entrants_of(results), results.experiment.metric
    if not entrants:
        return
    metrics = list(dict.fromkeys([metric, "macro-f1", "micro-f1"]))
    room = _COLUMNS_ON_A_PAGE
    if format == "table":
        room = (width - min(max(len(one.name) for one in entrants), width // 3)) // _COLUMN_WIDTH
        if len(metrics) * (len(results.corpora) + 1) > room:
            metrics = [metric]
    elif format in ("markdown", "html", "page"):
        room = len(metrics) * (len(results.corpora) + 1)
    groups = [
        (result.name, [score_column(results, result, entrants, one) for one in metrics])
        for result in results.corpora
    ]
    if len(groups) > 1:
        groups.append(("mean", [mean_column(entrants, one) for one in metrics]))
    parts = even_parts(groups, room // len(metrics))
    for number, part in enumerate(parts, 1):
        columns = [column for _, own in part for column in own]
        table = Table(
            ["method", *(_TITLES.get(one, one) for _ in part for one in metrics)],
            [[entrant.name, *cells] for entrant, *cells in zip(entrants, *columns, strict=True)],
            f"{metrics_in_words(metrics)} (%) by method and corpus",
            groups=["", *(name for name, own in part for _ in own)],
            label="main" if number == 1 else f"main-{number}",
        )
        if number == (len(parts) if format == "table" else 1):
            table.notes = [*conditions(results, format), *key_to_marks(results, format)]
            if len(metrics) > 1:
                table.notes.append(f"Only {metric} is tested.")
            table.notes += remarks(results.rows, format)
        yield table


def score_column(
    results: Results, result: CorpusResult, entrants: Sequence[Entrant], metric: str
) -> list[Shown]:
    rows = [entrant.rows.get(result.name) for entrant in entrants]
    if metric != results.experiment.metric:
        return _with_best([row.score(metric) if row else None for row in rows])
    marked = marks(result, metric)
    baselines = baseline_rows(at_largest_size(result, metric), results.experiment)

    def cell(row: Row) -> Shown:
        shown = percent(row.score(metric), marked[row])
        if not baselines or row.p_baseline is None or row.p_baseline > ALPHA:
            return shown
        return replace(shown, sign="up" if shown.value > baselines[0].score(metric) else "down")

    return [cell(row) if row else ABSENT for row in rows]


def mean_column(entrants: Sequence[Entrant], metric: str) -> list[Shown]:
    return _with_best([entrant.mean(lambda row: row.score(metric)) for entrant in entrants])


def conditions(results: Results, format: str, sizes: bool = True) -> list[str]:
    """How the corpora were split, and the settings that the rows share."""
    by_protocol: dict[str, list[str]] = {}
    for result in results.corpora:
        protocol = result.protocol
        largest = at_largest_size(result, results.experiment.metric)
        if sizes and largest and largest[0].train_size:
            protocol += f", trained on {largest[0].train_size:,}"
        by_protocol.setdefault(protocol, []).append(result.name)
    splits = [f"{', '.join(names)}: {protocol}" for protocol, names in by_protocol.items()]
    if len(splits) == 1:
        splits = list(by_protocol)
    sentence = "; ".join(filter(None, [*splits, shared_settings(results.rows, results.experiment)]))
    return [f"Setup: {sentence}."] if format != "table" else []


def key_to_marks(results: Results, format: str) -> list[str]:
    notes = [f"{legend(format)}, within a corpus."]
    if any(row.p_baseline is not None for row in results.rows):
        baseline = baseline_name(results.rows, results.experiment)
        notes.append(
            f"Arrows mark scores above and below {baseline} at the {ALPHA:.0%} level, "
            "with Holm's correction."
        )
    return notes


def metrics_in_words(metrics: Sequence[str]) -> str:
    """To open a caption."""
    *others, last = (metric.replace("f1", "F1") for metric in metrics)
    words = f"{', '.join(others)} and {last}" if others else last
    return words[0].upper() + words[1:]


def cost_table(results: Results) -> Table | None:
    """Means over the corpora. Outside predictions have no times, and so no row."""
    metric, rows = results.experiment.metric, []
    for entrant in entrants_of(results):
        if (fit := entrant.mean(lambda row: row.fit_seconds)) is None:
            continue
        predict, terms = entrant.mean(lambda row: row.predict_seconds), entrant.mean(_terms)
        score = percent(entrant.mean(lambda row: row.score(metric)))
        rows.append([entrant.name, score, terms and round(terms), _ms(fit), _ms(predict)])
    over = f", as means over {len(results.corpora)} corpora" if len(results.corpora) > 1 else ""
    columns = ["method", metric, "terms", "fit (ms)", "predict (ms)"]
    title = f"Scores, and costs of fitting and of predicting one split{over}"
    return Table(columns, rows, title, [COSTS_METHOD], label="costs") if rows else None


def _terms(row: Row) -> float | None:
    return row.terms if row.tokenizer else None


def _ms(seconds: float | None) -> Shown:
    if seconds is None:
        return ABSENT
    milliseconds = 1000 * seconds
    return Shown(milliseconds, f"{milliseconds:,.{1 if milliseconds < 100 else 0}f}")


def _with_best(scores: Sequence[float | None]) -> list[Shown]:
    best = max((score for score in scores if score is not None), default=None)
    return [
        ABSENT if score is None else percent(score, "best" if score == best else None)
        for score in scores
    ]
