"""The ranked table of one corpus, and the standings over several."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

from tclf.report.tables import Mark, Shown, Table, percent
from tclf.report.verdict import p_text, row_name
from tclf.workflows.experiment import Experiment
from tclf.workflows.results import CorpusResult, Row, axes_of, varying

if TYPE_CHECKING:
    from tclf.workflows.results import Ranking

_LEGENDS = {
    "table": "* best; = tied with it",
    "markdown": "Bold is best; italics are tied with it",
    "latex": "Bold is best; underlined scores are tied with it",
}
_NAMES_IN_A_NOTE = 6


def legend(format: str) -> str:
    return _LEGENDS.get(format, _LEGENDS["latex"])


def mark(row: Row, leader: Row) -> Mark | None:
    return "best" if row is leader else "tied" if row.tied_with_best else None


def setting(row: Row, name: str) -> Shown:
    value = row.axes.get(name)
    if value is None:
        takes_all = name == "train_size" or (name == "features" and row.threshold is None)
        return Shown(None, "all" if takes_all and name in row.axes else "")
    if isinstance(value, int | float):
        return Shown(value, f"{value:g}" if name == "threshold" else f"{value:,}")
    return Shown(value, str(value))


def heading(result: CorpusResult, experiment: Experiment) -> str:
    """The data, how it was split, and the settings that every row shares."""
    shared = [name for name in axes_of(result.rows) if name not in varying(result.rows)]
    example = max(
        result.rows, key=lambda row: (row.tokenizer is not None, row.selector is not None)
    )
    nouns = {"tokenizer": " tokens", "selector": " selection"}
    if "features" in experiment.tune and "features" in shared:
        shared.remove("features")
    parts = [text + nouns.get(name, "") for name in shared if (text := example.describe([name]))]
    data = f"{result.name}: {result.documents:,} texts, {len(result.classes):,} classes"
    return "; ".join(filter(None, [data, result.protocol, ", ".join(parts)]))


def leaderboard(result: CorpusResult, experiment: Experiment, format: str) -> Table:
    metric, fields = experiment.metric, varying(result.rows)
    ranked = result.ranked(metric)
    remarks = _by_reason(ranked)
    footnotes = {reason: f"[{number}]" for number, reason in enumerate(remarks, 1)}

    named: dict[str, Any] = {name: partial(setting, name=name) for name in fields}
    if format == "table" and {"features", "threshold"} <= named.keys():
        cut = [name for name in ("selector", "features", "threshold") if named.pop(name, None)]
        named["cut"] = lambda row: row.describe(cut)
    columns: dict[str, Callable[[Row], Any]] = {
        **named,
        metric: lambda row: percent(row.score(metric), mark(row, ranked[0])),
        "sd": lambda row: percent(row.spread(metric)),
        "95% CI": lambda row: _interval(row.interval),
        "terms": lambda row: None if row.terms is None else round(row.terms),
    }
    if any(row.threshold is not None for row in ranked) or "threshold" in experiment.tune:
        columns["fit s"] = lambda row: Shown(row.fit_seconds, f"{row.fit_seconds or 0:.3f}")
    if format != "table":
        columns["p"] = lambda row: _p_value(row, ranked[0], "p_value")
    columns["t-test p"] = lambda row: _p_value(row, ranked[0], "p_corrected_t")
    columns["tuned"] = lambda row: _tuned(row.tuned)
    columns[""] = lambda row: footnotes.get(row.reason or "")
    cells = {name: [cell(row) for row in ranked] for name, cell in columns.items()}
    cells = {
        name: column
        for name, column in {"#": list(range(1, len(ranked) + 1)), **cells}.items()
        if any(getattr(cell, "text", cell) not in (None, "") for cell in column)
    }
    glosses = {
        "sd": "sd is over splits",
        "p": "p is against the best, corrected for the number of rows",
        "t-test p": "t-test p is Nadeau and Bengio's against the best, for that pair alone",
        "tuned": "tuned is the commonest choice",
    }
    key = [legend(format), *(gloss for name, gloss in glosses.items() if name in cells)]
    notes = [
        *(["; ".join(key) + "."] if len(ranked) > 1 else []),
        f"Always answering with the largest class scores {percent(result.majority[metric]).text}.",
        *(f"{footnotes[reason]} {reason}" for reason in remarks),
        *_unfinished(result.rows, fields),
    ]
    rows = [list(row) for row in zip(*cells.values(), strict=True)]
    return Table(list(cells), rows, heading(result, experiment), notes)


def standings(ranking: "Ranking", experiment: Experiment, format: str) -> Table:
    leader = ranking.standings[0]
    fields = varying([standing.rows[0] for standing in ranking.standings])
    rows = []
    for place, standing in enumerate(ranking.standings, 1):
        tie: Mark | None = "tied" if standing.tied_with_best else None
        rank = standing.mean_rank
        rows.append(
            [
                place,
                *(setting(standing.rows[0], name) for name in fields),
                Shown(rank, f"{rank:.2f}", "best" if standing is leader else tie),
                percent(standing.mean_score),
                sum(bool(row.tied_with_best) for row in standing.rows),
                Shown(None, "/".join(map(str, standing.outcomes))),
                None if standing is leader else Shown(standing.p_value, p_text(standing.p_value)),
            ]
        )
    columns = ["#", *fields, "mean rank", f"mean {experiment.metric}", "top", "W/T/L", "p"]
    note = (
        f"{legend(format)} by Nemenyi's test; top counts the corpora where it is best or tied; "
        f"W/T/L are wins, ties and losses against {row_name(ranking.reference.rows[0], fields)}; "
        "p is Wilcoxon's against the best, corrected for all pairs. "
        "Only entries that ran on every corpus are ranked."
    )
    return Table(columns, rows, f"Over {len(leader.rows)} corpora", [note])


def _interval(interval: tuple[float, float] | None) -> Shown:
    return Shown(None, "-".join(f"{100 * end:.1f}" for end in interval or ()))


def _p_value(row: Row, leader: Row, key: str) -> Shown | None:
    p_value = getattr(row, key)
    return None if p_value is None or row is leader else Shown(p_value, p_text(p_value))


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


def _unfinished(rows: list[Row], fields: list[str]) -> Iterable[str]:
    for status in ("skipped", "failed"):
        for reason, group in _by_reason(row for row in rows if row.status == status).items():
            # Settings that made no difference to the outcome are left out of the names.
            telling = [
                name
                for name in fields
                if {getattr(row, name) for row in group} != {getattr(row, name) for row in rows}
            ]
            names = list(dict.fromkeys(row.describe(telling) for row in group))
            listed = "; ".join(names[:_NAMES_IN_A_NOTE])
            if len(names) > _NAMES_IN_A_NOTE:
                listed += f"; and {len(names) - _NAMES_IN_A_NOTE:,} more"
            yield f"{len(group):,} {status}{f' ({listed})' if listed else ''}: {reason}"
