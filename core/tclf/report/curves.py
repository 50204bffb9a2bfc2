"""Learning curves as a table."""

from tclf.report.entrants import conditions, metrics_in_words
from tclf.report.leaderboard import axis_cell, remarks
from tclf.report.tables import ABSENT, Shown, Table
from tclf.report.verdict import more_labels_help, p_text, row_name
from tclf.workflows.results import Results, Row, varying


def has_curves(results: Results) -> bool:
    return "train_size" in varying(results.rows)


def curve_table(results: Results, format: str) -> Table:
    metric, axes = results.experiment.metric, varying(results.rows)
    axes = [axis for axis in axes if axis != "train_size"]
    by_size = {row.train_size: row for row in results.rows if row.status == "ok"}
    sizes = sorted(by_size, key=lambda size: size or float("inf"))
    rows = []
    for result in results.corpora:
        order = {row: place for place, row in enumerate(result.rows)}
        for curve in sorted(result.curves(metric), key=lambda curve: order[curve[0]]):
            points = {row.train_size: _point(row, metric) for row in curve}
            p_value = curve[-1].p_more_texts
            outlook: list[Shown | str | None] = [None, None]
            if p_value is not None:
                helps = "yes" if more_labels_help(curve, metric) else "no sign"
                outlook = [Shown(p_value, p_text(p_value)), helps]
            cells = [points.get(size, ABSENT) for size in sizes]
            rows.append([result.name, row_name(curve[0], axes), *cells, *outlook])
    columns = ["corpus", "method", *(axis_cell(by_size[size], "train_size").text for size in sizes)]
    notes = [
        *conditions(results, format, sizes=False),
        "Smaller training sets are stratified draws from the larger. After each score is half the "
        "width of its 95% interval, which covers the draw. The last two sizes are tested against "
        "each other for p; more labels are likely to help where the score still rose.",
        *remarks(results.rows, format),
    ]
    title = f"{metrics_in_words([metric])} (%) by the number of training texts"
    return Table([*columns, "p", "more help?"], rows, title, notes, label="curves")


def _point(row: Row, metric: str) -> Shown:
    score = row.score(metric)
    low, high = row.interval or (score, score)
    return Shown(score, f"{100 * score:.1f}±{50 * (high - low):.1f}")
