"""Tables of what each setting contributes."""

from collections.abc import Sequence
from math import prod
from statistics import fmean
from typing import Any

from tclf.report.factors import Factor, Levels, level_text, levels_of, scheme_name
from tclf.report.leaderboard import remarks
from tclf.report.methods import (
    Entrant,
    conditions,
    in_words,
    key_to_marks,
    mean_column,
    score_column,
)
from tclf.report.tables import Shown, Table, percent
from tclf.workflows.results import Results


def factor_table(results: Results, methods: Sequence[Entrant], format: str) -> Table:
    """A column for each factor, and a row for each combination."""
    metric, levels = results.experiment.metric, _levels(methods)
    factors = list(levels[0])
    columns = [score_column(results, result, methods, metric) for result in results.corpora]
    means = mean_column(methods, metric)
    if len(columns) > 1:
        columns.append(means)
    first = means[0].value
    changes = [None, *(_change(mean.value, first) for mean in means[1:])]
    rows = [
        [*(_level(factor, own[factor], method) for factor in factors), *cells]
        for method, own, *cells in zip(methods, levels, *columns, changes, strict=True)
    ]
    notes = [*conditions(results, format), *key_to_marks(results, format)]
    notes += ["Change is from the first row.", *remarks(results.rows, format)]
    names = [*(factor.title for factor in factors), *_corpus_columns(results), "change"]
    return Table(
        names, rows, f"{_subject(metric, methods)} under each setting", notes, label="factors"
    )


def effects_table(results: Results, methods: Sequence[Entrant]) -> Table | None:
    """Each level's mean over the other factors. That is fair only if all combinations ran."""
    metric, levels = results.experiment.metric, _levels(methods)
    values = {factor: list(dict.fromkeys(own[factor] for own in levels)) for factor in levels[0]}
    is_crossed = prod(map(len, values.values())) == len(methods)
    if len(values) < 2 or not is_crossed or not all(method.is_complete for method in methods):
        return None
    rows = []
    for factor, its_values in values.items():
        first = None
        for value in its_values:
            having = [one for one, own in zip(methods, levels, strict=True) if own[factor] == value]
            scores = [
                fmean(method.rows[result.name].score(metric) for method in having)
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
        f"{_subject(metric, methods)} at each level of each factor",
        [note],
        label="effects",
    )


def _subject(metric: str, methods: Sequence[Entrant]) -> str:
    """It names the scheme, where no column does."""
    first, *others = {scheme_name(method.example) for method in methods}
    return f"{in_words([metric])} (%)" + ("" if others else f" of {first}")


def _levels(methods: Sequence[Entrant]) -> list[Levels]:
    return list(levels_of([method.example for method in methods]).values())


def _level(factor: Factor, value: Any, method: Entrant) -> str:
    applies = value is not None or factor.axis in method.example.axes
    return level_text(factor, value) if applies else ""


def _corpus_columns(results: Results) -> list[str]:
    names = [result.name for result in results.corpora]
    return [*names, "mean"] if len(names) > 1 else names


def _change(score: float | None, first: float | None) -> Shown | None:
    if score is None or first is None:
        return None
    return Shown(score - first, f"{100 * (score - first):+.2f}")
