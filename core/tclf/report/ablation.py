"""Tables of what each setting contributes."""

from collections.abc import Sequence
from math import prod
from statistics import fmean
from typing import Any

from tclf.report.entrants import (
    Entrant,
    conditions,
    key_to_marks,
    mean_column,
    metrics_in_words,
    score_column,
)
from tclf.report.factors import Factor, Levels, level_text, levels_of, scheme_name
from tclf.report.leaderboard import remarks
from tclf.report.tables import Shown, Table, percent
from tclf.workflows.results import Results


def factor_table(results: Results, entrants: Sequence[Entrant], format: str) -> Table:
    """A column for each factor, and a row for each combination."""
    metric, levels = results.experiment.metric, _levels(entrants)
    factors = list(levels[0])
    columns = [score_column(results, result, entrants, metric) for result in results.corpora]
    means = mean_column(entrants, metric)
    if len(columns) > 1:
        columns.append(means)
    first = means[0].value
    changes = [None, *(_change(mean.value, first) for mean in means[1:])]
    rows = [
        [*(_level(factor, own[factor], entrant) for factor in factors), *cells]
        for entrant, own, *cells in zip(entrants, levels, *columns, changes, strict=True)
    ]
    notes = [*conditions(results, format), *key_to_marks(results, format)]
    notes += ["Change is from the first row.", *remarks(results.rows, format)]
    names = [*(factor.title for factor in factors), *_corpus_columns(results), "change"]
    return Table(
        names, rows, f"{_subject(metric, entrants)} under each setting", notes, label="factors"
    )


def effects_table(results: Results, entrants: Sequence[Entrant]) -> Table | None:
    """Each level's mean over the other factors. That is fair only if all combinations ran."""
    metric, levels = results.experiment.metric, _levels(entrants)
    values = {factor: list(dict.fromkeys(own[factor] for own in levels)) for factor in levels[0]}
    is_crossed = prod(map(len, values.values())) == len(entrants)
    if len(values) < 2 or not is_crossed or not all(entrant.is_complete for entrant in entrants):
        return None
    rows = []
    for factor, its_values in values.items():
        first = None
        for value in its_values:
            having = [
                one for one, own in zip(entrants, levels, strict=True) if own[factor] == value
            ]
            scores = [
                fmean(entrant.rows[result.name].score(metric) for entrant in having)
                for result in results.corpora
            ]
            mean = fmean(scores)
            cells = map(percent, [*scores, mean] if len(scores) > 1 else scores)
            title = factor.title if first is None else ""
            rows.append([title, level_text(factor, value), *cells, _change(mean, first)])
            first = mean if first is None else first
    note = "Each score is a mean over the other factors. Change is from the factor's first level."
    names = ["factor", "level", *_corpus_columns(results), "change"]
    return Table(
        names,
        rows,
        f"{_subject(metric, entrants)} at each level of each factor",
        [note],
        label="effects",
    )


def _subject(metric: str, entrants: Sequence[Entrant]) -> str:
    """It names the scheme, where no column does."""
    first, *others = {scheme_name(entrant.example) for entrant in entrants}
    return f"{metrics_in_words([metric])} (%)" + ("" if others else f" of {first}")


def _levels(entrants: Sequence[Entrant]) -> list[Levels]:
    return list(levels_of([entrant.example for entrant in entrants]).values())


def _level(factor: Factor, value: Any, entrant: Entrant) -> str:
    applies = value is not None or factor.axis in entrant.example.axes
    return level_text(factor, value) if applies else ""


def _corpus_columns(results: Results) -> list[str]:
    names = [result.name for result in results.corpora]
    return [*names, "mean"] if len(names) > 1 else names


def _change(score: float | None, first: float | None) -> Shown | None:
    if score is None or first is None:
        return None
    return Shown(score - first, f"{100 * (score - first):+.2f}")
