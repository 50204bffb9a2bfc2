"""report.html: one file that needs no network."""

from base64 import b64encode
from importlib.resources import files
from typing import Any

import jinja2

from tclf.base.escaping import printable, shorten
from tclf.report import diagnosis, layout
from tclf.report.entrants import cost_table
from tclf.report.figures import Picture
from tclf.report.formats import to_json
from tclf.report.leaderboard import leaderboard, listed_rows, marks
from tclf.report.tables import Mark, Table, shown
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
    summary = layout.summary_blocks(comparison, "page") if len(comparison.corpora) > 1 else []
    page = template.render(
        verdict=overall_verdict(comparison),
        summary=[block for block in summary if isinstance(block, Table)],
        by_setting=list(layout.setting_tables(comparison, "page")),
        costs=cost_table(comparison),
        studies={
            name: list(layout.study_blocks(comparison, name, "page")) for name in comparison.studies
        },
        sections=[_section(comparison, result) for result in comparison.corpora],
        # The leaderboard draws its own intervals.
        pictures=[picture for picture in pictures if picture.kind != "intervals"],
        settings=to_json({"settings": comparison.rerun, "versions": comparison.versions}),
    )
    return printable(page)


def _section(comparison: Results, result: CorpusResult) -> dict[str, Any]:
    experiment = comparison.experiment
    listed, marked = listed_rows(result, experiment.metric), marks(result, experiment.metric)
    return {
        "result": result,
        "verdict": corpus_verdict(result, experiment),
        "board": leaderboard(result, experiment, "page"),
        "bars": _bars(listed, marked, experiment.metric),
        "notes": result.notes,
        "leaders": [
            _leader(result, row) for row in comparison.shown_leaders(result) if result.dataset
        ],
    }


def _bars(ranked: list[Row], marked: dict[Row, Mark | None], metric: str) -> list[dict[str, Any]]:
    """Intervals in percent of a column's width. Rows far behind do not set the scale."""
    if not ranked:
        return []
    points = [(*(row.interval or (0, 1)), row.score(metric)) for row in ranked]
    high = max(point[1] for point in points)
    lows = sorted(point[0] for point in points)
    low = max(lows[0], 3 * lows[(len(lows) - 1) // 2] - 2 * high)
    scale = 100 / max(high - low, 1e-9)
    return [
        {"mark": marked[row], "at": [round((end - low) * scale, 1) for end in point]}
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
