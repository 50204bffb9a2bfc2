"""The ranked table of one corpus, and the standings over several."""

import re
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from tclf.report.tables import Mark, Shown, Table, percent, shown
from tclf.report.verdict import p_text, row_name
from tclf.workflows.experiment import Experiment
from tclf.workflows.results import CorpusResult, Ranking, Row, axes_of, baseline_rows, varying

_LEGENDS = {
    "table": "* best; = tied with it",
    "markdown": "Bold is best; italics are tied with it",
    "latex": "Bold is best; underlined scores are tied with it",
}
_NAMES_IN_A_NOTE = 6
_ADVICE = re.compile(r"[;.] (add|give|keep|lower|raise|try|use)\b[^;]*", re.IGNORECASE)
"""The clause of a row's reason that tells the user what to do."""


def legend(format: str) -> str:
    return _LEGENDS.get(format, _LEGENDS["latex"])


def marks(result: CorpusResult, metric: str) -> dict[Row, Mark | None]:
    """Rows are judged among those with as many training texts."""
    return {
        row: "best" if row is ranked[0] else "tied" if row.tied_with_best else None
        for ranked in result.by_train_size(metric).values()
        for row in ranked
    }


def listed_rows(result: CorpusResult, metric: str) -> list[Row]:
    """In the order of the ranked table: the largest training size first."""
    return [row for ranked in reversed(result.by_train_size(metric).values()) for row in ranked]


def baseline_name(rows: Sequence[Row], experiment: Experiment) -> str:
    name = experiment.baseline or "tfidf"
    setups = {row.curve_key for row in baseline_rows(rows, experiment)}
    return f"the best row of {name}" if len(setups) > 1 else name


def axis_cell(row: Row, name: str) -> Shown:
    value = row.axes.get(name)
    if value is None:
        takes_all = name == "train_size" or (name == "features" and row.threshold is None)
        return Shown(None, "all" if takes_all and name in row.axes else "")
    if isinstance(value, int | float):
        return Shown(value, f"{value:g}" if name == "threshold" else f"{value:,}")
    return Shown(value, str(value))


def heading(result: CorpusResult, experiment: Experiment) -> str:
    """The data, how it was split, and the settings that every row shares."""
    data = f"{result.name}: {result.documents:,} texts, {len(result.classes):,} classes"
    return "; ".join(
        filter(None, [data, result.protocol, shared_settings(result.rows, experiment)])
    )


def shared_settings(rows: Sequence[Row], experiment: Experiment) -> str:
    """Encoders, pipelines and the like have no terms, so these settings are not theirs."""
    shared = [name for name in axes_of(rows) if name not in varying(rows)]
    example = max(rows, key=lambda row: (row.tokenizer is not None, row.selector is not None))
    nouns = {"tokenizer": " tokens", "selector": " selection"}
    if "features" in experiment.tune and "features" in shared:
        shared.remove("features")
    parts = [text + nouns.get(name, "") for name in shared if (text := example.describe([name]))]
    is_mixed = example.tokenizer and not all(row.tokenizer for row in rows)
    return f"schemes use {', '.join(parts)}" if parts and is_mixed else ", ".join(parts)


def leaderboard(result: CorpusResult, experiment: Experiment, format: str) -> Table:
    metric, fields = experiment.metric, varying(result.rows)
    ranked, marked = listed_rows(result, metric), marks(result, metric)
    reasons = _by_reason(ranked)
    footnotes = {reason: f"[{number}]" for number, reason in enumerate(reasons, 1)}
    by_size = result.by_train_size(metric).values()
    places = {row: place for rows in by_size for place, row in enumerate(rows, 1)}
    against, baseline = f"p vs {experiment.baseline or 'tfidf'}", baseline_name(ranked, experiment)

    def p_to_best(p_value: float | None, row: Row) -> Shown | None:
        return None if marked[row] == "best" else _p_value(p_value)

    named: dict[str, Any] = {name: partial(axis_cell, name=name) for name in fields}
    if format == "table" and {"features", "threshold"} <= named.keys():
        cut = [name for name in ("selector", "features", "threshold") if named.pop(name, None)]
        named["cut"] = lambda row: row.describe(cut)
    columns: dict[str, Callable[[Row], Any]] = {
        "#": places.get,
        **named,
        metric: lambda row: percent(row.score(metric), marked[row]),
        "sd": lambda row: percent(row.spread(metric)),
        "95% CI": lambda row: interval_cell(row.interval),
        "terms": lambda row: round(row.terms) if row.tokenizer and row.terms is not None else None,
    }
    if any(row.threshold is not None for row in ranked) or "threshold" in experiment.tune:
        columns["fit s"] = lambda row: Shown(row.fit_seconds, f"{row.fit_seconds or 0:.3f}")
    if format != "table":
        columns["p"] = lambda row: p_to_best(row.p_value, row)
    if format != "table" or experiment.baseline:
        columns[against] = lambda row: _p_value(row.p_baseline)
    columns["t-test p"] = lambda row: p_to_best(row.p_corrected_t, row)
    columns["tuned"] = lambda row: _tuned(row.tuned)
    columns[""] = lambda row: footnotes.get(row.reason or "")
    cells = {name: [cell(row) for row in ranked] for name, cell in columns.items()}
    cells = {
        name: column
        for name, column in cells.items()
        if any(getattr(cell, "text", cell) not in (None, "") for cell in column)
    }
    if format == "table":
        _drop_until_it_fits(cells, ["sd"] if "fit s" in cells else ["sd", "terms"])
    glosses = {
        "sd": "sd is over splits",
        "p": "p is against the best, corrected for the number of rows",
        against: f"{against} is against {baseline}, two-sided, with Holm's correction",
        "t-test p": "t-test p is Nadeau and Bengio's against the best, for that pair alone",
        "tuned": "tuned is the commonest choice",
    }
    among = ", among rows with as many training texts" if len(by_size) > 1 else ""
    key = [legend(format) + among, *(gloss for name, gloss in glosses.items() if name in cells)]
    notes = [
        *(["; ".join(key) + "."] if len(ranked) > 1 else []),
        f"Always answering with the largest class scores {percent(result.majority[metric]).text}.",
        *(f"{footnotes[reason]} {_stated(reason, format)}" for reason in reasons),
        *remarks(result.rows, format, ("skipped", "failed")),
    ]
    return Table.of_columns(cells, heading(result, experiment), notes)


def standings(ranking: Ranking, experiment: Experiment, format: str) -> Table:
    leader = ranking.standings[0]
    fields = varying([standing.rows[0] for standing in ranking.standings])
    is_tested = bool(experiment.baseline)
    rows = []
    for place, standing in enumerate(ranking.standings, 1):
        tie: Mark | None = "tied" if standing.tied_with_best else None
        rank = standing.mean_rank
        rows.append(
            [
                place,
                *(axis_cell(standing.rows[0], name) for name in fields),
                Shown(rank, f"{rank:.2f}", "best" if standing is leader else tie),
                percent(standing.mean_score),
                sum(bool(row.tied_with_best) for row in standing.rows),
                Shown(None, "/".join(map(str, standing.outcomes))),
                None if standing is leader else _p_value(standing.p_value),
                *([_p_value(standing.p_baseline)] if is_tested else []),
            ]
        )
    columns = ["#", *fields, "mean rank", f"mean {experiment.metric}", "top", "W/T/L", "p"]
    if is_tested:
        columns.append(f"p vs {experiment.baseline}")
    tests = "p is Wilcoxon's against the best, corrected for all pairs"
    if is_tested:
        tests += f"; {columns[-1]} is Wilcoxon's with Holm's correction"
    note = (
        f"{legend(format)} by Nemenyi's test; top counts the corpora where it is best or tied; "
        f"W/T/L are wins, ties and losses against {row_name(ranking.reference.rows[0], fields)}; "
        f"{tests}. Only entries that ran on every corpus are ranked."
    )
    return Table(columns, rows, f"Over {len(leader.rows)} corpora", [note], label="ranks")


def interval_cell(interval: tuple[float, float] | None) -> Shown:
    return Shown(None, "-".join(f"{100 * end:.1f}" for end in interval or ()))


def _drop_until_it_fits(cells: dict[str, list[Any]], spare: list[str]) -> None:
    """A terminal would otherwise break the names of the rows."""

    def width(name: str) -> int:
        words = " ".join([name, *(shown(cell).text for cell in cells[name])]).split()
        return 1 + max(map(len, words))

    for name in spare:
        if sum(map(width, cells)) - 1 > shutil.get_terminal_size().columns:
            cells.pop(name, None)


def _p_value(p_value: float | None) -> Shown | None:
    return None if p_value is None else Shown(p_value, p_text(p_value))


def _stated(reason: str, format: str) -> str:
    return _ADVICE.sub("", reason) if format == "latex" else reason


def _tuned(choices: list[dict[str, Any]]) -> str:
    def brief(value: Any) -> str:
        return (
            f"{value:.3g}" if isinstance(value, float) else str("all" if value is None else value)
        )

    counts: dict[str, Counter[str]] = {}
    for choice in choices:
        for name, value in choice.items():
            counts.setdefault(name, Counter())[brief(value)] += 1
    return " ".join(f"{name}={count.most_common(1)[0][0]}" for name, count in counts.items())


def _by_reason(rows: Iterable[Row]) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {}
    for row in rows:
        if row.reason:
            groups.setdefault(row.reason, []).append(row)
    return groups


def remarks(
    rows: Sequence[Row], format: str, statuses: Sequence[str] = ("ok", "skipped", "failed")
) -> list[str]:
    """A note for each reason that rows give, which names them."""
    fields, notes = varying(rows), []
    for status in statuses:
        for reason, group in _by_reason(row for row in rows if row.status == status).items():
            # Settings that made no difference to the outcome are left out of the names.
            telling = [
                name
                for name in fields
                if {row.axes.get(name) for row in group} != {row.axes.get(name) for row in rows}
            ]
            names = list(filter(None, dict.fromkeys(row.describe(telling) for row in group)))
            listed = "; ".join(names[:_NAMES_IN_A_NOTE])
            if len(names) > _NAMES_IN_A_NOTE:
                listed += f"; and {len(names) - _NAMES_IN_A_NOTE:,} more"
            if (corpora := {row.corpus for row in group}) != {row.corpus for row in rows}:
                listed = f"{listed} on {', '.join(sorted(corpora))}".strip()
            count = f"{len(group):,} {'to note' if status == 'ok' else status}"
            notes.append(f"{count}{f' ({listed})' if listed else ''}: {_stated(reason, format)}")
    return notes
