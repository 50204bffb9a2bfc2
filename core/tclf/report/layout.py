"""Which tables a comparison has, and in what order."""

import re
import shutil
from collections.abc import Iterator

from tclf.report.ablation import effects_table, factor_table
from tclf.report.curves import curve_table, has_curves
from tclf.report.entrants import entrants_of, main_tables
from tclf.report.factors import adjusted
from tclf.report.grids import SWEEPS, grids
from tclf.report.leaderboard import leaderboard, listed_rows, standings
from tclf.report.tables import Table
from tclf.report.verdict import corpus_verdict, overall_verdict
from tclf.workflows.results import CorpusResult, Results, varying

_LONGEST_LIST = 60
_LEADERS_LISTED = 15
_LONGEST_SLUG = 40


def printed_blocks(results: Results, format: str) -> Iterator[Table | str]:
    """A document opens with its summary. A terminal ends with it, where the eye rests."""
    summary = list(summary_blocks(results, format)) if len(results.corpora) > 1 else []
    if format != "table":
        yield from summary
    yield from corpus_blocks(results, format)
    if format == "table":
        yield from summary
    yield from setting_tables(results, format)
    for name in results.studies:
        yield from study_blocks(results, name, format)


def summary_blocks(results: Results, format: str) -> Iterator[Table | str]:
    tables = list(main_tables(results, format, shutil.get_terminal_size().columns))
    yield from (one for one in tables if format != "table" or len(one.rows) <= _LONGEST_LIST)
    if results.ranking:
        yield standings(results.ranking, results.experiment, format)
        yield overall_verdict(results, format)


def corpus_blocks(results: Results, format: str) -> Iterator[Table | str]:
    for number, result in enumerate(results.corpora, 1):
        *others, board = _corpus_tables(results, result, format)
        board.label = f"corpus-{number}"
        yield from [*others, board]
        verdict = corpus_verdict(result, results.experiment, format)
        floats_away = format == "latex" and len(results.corpora) > 1
        yield f"On {result.name}: {verdict}" if floats_away else verdict


def setting_tables(results: Results, format: str) -> Iterator[Table]:
    """For a comparison that itself varies a setting or the training size."""
    entrants = entrants_of(results)
    varied = set(adjusted([entrant.example for entrant in entrants]))
    if entrants := [entrant for entrant in entrants if entrant.example in varied]:
        if format != "table":  # There, the ranked list has just shown the same scores.
            yield factor_table(results, entrants, format)
        if effects := effects_table(results, entrants):
            yield effects
    if has_curves(results):
        yield curve_table(results, format)


def study_blocks(results: Results, name: str, format: str) -> Iterator[Table | str]:
    """A study gets the one kind of table that fits what it varies."""
    study = results.studies[name]
    entrants = entrants_of(study)
    if not entrants:
        tables = [leaderboard(result, study.experiment, format) for result in study.corpora]
    elif has_curves(study):
        tables = [curve_table(study, format)]
    elif adjusted([entrant.example for entrant in entrants]):
        effects = effects_table(study, entrants)
        tables = [factor_table(study, entrants, format), *([effects] if effects else [])]
    else:
        tables = list(main_tables(study, format, shutil.get_terminal_size().columns))
    for table in tables:
        table.title = f"{name[:1].upper()}{name[1:]}: {table.title[:1].lower()}{table.title[1:]}"
        table.label = table.label and f"{study_slugs(results)[name]}-{table.label}"
        yield table
    yield overall_verdict(study, format)


def corpus_suffixes(results: Results) -> dict[CorpusResult, str]:
    """What tells each corpus's files from those of the others, if there are any."""
    if len(results.corpora) == 1:
        return {results.corpora[0]: ""}
    return {result: f"-{number}" for number, result in enumerate(results.corpora, 1)}


def study_slugs(results: Results) -> dict[str, str]:
    """For each study, a name that is safe in a file's name and in a LaTeX label."""
    slugs = [slug(name) for name in results.studies]
    if not all(slugs) or len(set(slugs)) < len(slugs):
        slugs = [str(number) for number in range(1, len(slugs) + 1)]
    return {name: f"study-{own}" for name, own in zip(results.studies, slugs, strict=True)}


def slug(name: str) -> str:
    """It has no hyphen, so the parts that hyphens join to it cannot be mistaken for it."""
    return "_".join(re.findall("[a-z0-9]+", name.lower()))[:_LONGEST_SLUG]


def _corpus_tables(results: Results, result: CorpusResult, format: str) -> Iterator[Table]:
    board = leaderboard(result, results.experiment, format)
    metric, fields = results.experiment.metric, varying(result.rows)
    width = shutil.get_terminal_size().columns
    if format != "table":
        for axis in SWEEPS:
            if axis in fields:
                yield from grids(result, metric, axis, format, width)
        yield board
        return
    # A long list becomes grids, which hold every score, and then the leaders in full. A threshold
    # sweep stays a list, since its point is the terms and time of each row.
    of_terms = varying([row for row in result.rows if row.tokenizer])
    axes = [name for name in ("features", "classifier", "tokenizer") if name in of_terms]
    if len(board.rows) > _LONGEST_LIST and axes and "threshold" not in fields:
        yield from grids(result, metric, axes[0], format, width)
        board.title += f"; the best {_LEADERS_LISTED} of {len(board.rows):,}"
        rows = zip(board.rows, listed_rows(result, metric), strict=True)
        board.rows = [
            cells
            for place, (cells, row) in enumerate(rows)
            if place < _LEADERS_LISTED or not row.tokenizer  # The grids hold only rows of terms.
        ]
    yield board
