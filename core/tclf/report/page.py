"""report.html: one file that needs no network."""

from base64 import b64encode
from importlib.resources import files
from typing import Any

import jinja2

from tclf.base.escaping import printable, shorten
from tclf.report import diagnosis
from tclf.report.figures import Picture
from tclf.report.formats import to_json
from tclf.report.leaderboard import leaderboard, mark, standings
from tclf.report.tables import shown
from tclf.report.verdict import corpus_verdict, overall_verdict, row_name
from tclf.workflows.results import CorpusResult, Results, Row, varying


def render_page(comparison: Results, pictures: list[Picture]) -> str:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {
        "shown": shown,
        "shorten": shorten,
        "base64": lambda data: b64encode(data).decode(),
    }
    template = environment.from_string((files("tclf.report") / "page.html").read_text("utf-8"))
    ranking = comparison.ranking
    page = template.render(
        verdict=str(overall_verdict(comparison)),
        standings=ranking and standings(ranking, comparison.experiment, "page"),
        sections=[_section(comparison, result) for result in comparison.corpora],
        # The leaderboard draws its own intervals.
        pictures=[picture for picture in pictures if picture.name != "intervals"],
        settings=to_json({"settings": comparison.rerun, "versions": comparison.versions}),
    )
    return printable(page)


def _section(comparison: Results, result: CorpusResult) -> dict[str, Any]:
    experiment = comparison.experiment
    ranked = result.ranked(experiment.metric)
    return {
        "result": result,
        "verdict": str(corpus_verdict(result, experiment)),
        "board": leaderboard(result, experiment, "page"),
        "bars": _bars(ranked, experiment.metric),
        "notes": result.notes,
        "leaders": [
            _leader(result, row) for row in comparison.shown_leaders(result) if result.design
        ],
    }


def _bars(ranked: list[Row], metric: str) -> list[dict[str, Any]]:
    """Intervals in percent of a column's width. Rows far behind do not set the scale."""
    if not ranked:
        return []
    points = [(*(row.interval or (0, 1)), row.score(metric)) for row in ranked]
    high = max(point[1] for point in points)
    low = max(min(point[0] for point in points), 3 * points[len(points) // 2][0] - 2 * high)
    scale = 100 / max(high - low, 1e-9)
    return [
        {"mark": mark(row, ranked[0]), "at": [round((end - low) * scale, 1) for end in point]}
        for row, point in zip(ranked, points, strict=True)
    ]


def _leader(result: CorpusResult, row: Row) -> dict[str, Any]:
    truth, predicted = result.trials.truth, row.predictions
    assert predicted is not None
    return {
        "name": row_name(row, varying(result.rows)),
        "confusion": None if truth.multilabel else diagnosis.confusion(truth, predicted),
        "classes": diagnosis.class_table(truth, predicted, row.top_terms),
        "mistakes": diagnosis.mistake_table(result, row, predicted),
    }
