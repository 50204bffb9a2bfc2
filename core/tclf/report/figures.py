"""Figures for a paper, as PDF and PNG."""

import io
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import matplotlib
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from tclf.report import plots, trends
from tclf.report.curves import has_curves
from tclf.report.factors import levels_of, swept
from tclf.report.layout import slug, study_slugs
from tclf.report.methods import methods_of
from tclf.workflows.results import CorpusResult, Results

# DejaVu comes with Matplotlib. The others, where installed, supply the scripts that it lacks.
_FONTS = [
    "DejaVu Sans",
    "Noto Sans CJK JP",
    "Noto Sans Thai",
    "Arial Unicode MS",
    "Microsoft YaHei",
]
_STYLE: Any = {
    "text.parse_math": False,
    "text.usetex": False,
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#ececec",
    "legend.frameon": False,
    "pdf.fonttype": 42,
}
_BANDS = "Bands, drawn where there are few lines, are 95% intervals."


@dataclass(frozen=True, eq=False)
class Picture:
    name: str
    """Of its files, without their endings."""
    kind: str
    study: str | None
    result: CorpusResult | None
    """None for a figure about all the corpora."""
    caption: str
    png: bytes
    pdf: bytes


class _Drawing(NamedTuple):
    kind: str
    figure: Figure
    caption: str
    result: CorpusResult | None = None


def draw(comparison: Results) -> list[Picture]:
    installed = {font.name for font in fontManager.ttflist}
    style = _STYLE | {"font.family": [name for name in _FONTS if name in installed]}
    with matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        drawings = chain(_rankings(comparison), _sweeps(comparison), _costs(comparison))
        pictures = [_picture(drawing, comparison) for drawing in drawings]
        for name, prefix in study_slugs(comparison).items():
            study = comparison.studies[name]
            pictures += [_picture(drawing, study, name, f"{prefix}-") for drawing in _sweeps(study)]
    return pictures


def _picture(
    drawing: _Drawing, results: Results, study: str | None = None, prefix: str = ""
) -> Picture:
    name, result = prefix + drawing.kind, drawing.result
    if result and len(results.corpora) > 1:
        name += f"-{results.corpora.index(result) + 1}"
    return Picture(name, drawing.kind, study, result, drawing.caption, *_saved(drawing.figure))


def _rankings(results: Results) -> Iterator[_Drawing]:
    if results.ranking:
        caption = "Mean ranks. A bar joins entries that Nemenyi's test cannot tell apart."
        yield _Drawing("ranks", plots.critical_difference(results.ranking), caption)
        return
    for result in results.corpora:
        if result.ranked(results.experiment.metric):
            figure = plots.intervals(result, results.experiment)
            yield _Drawing("intervals", figure, "Scores and their 95% intervals.", result)


def _sweeps(results: Results) -> Iterator[_Drawing]:
    experiment, methods = results.experiment, methods_of(results)
    for result in results.corpora:
        ranked = [row for row in result.ranked(experiment.metric) if row.tokenizer]
        if len({row.features for row in ranked if row.threshold is None}) > 1:
            figure = plots.sweep(result, experiment, "features")
            yield _Drawing("features", figure, "Score against the number of features.", result)
        if len({row.threshold for row in ranked if row.features is None}) > 1:
            caption = "Score and terms kept against the threshold."
            figure = plots.sweep(result, experiment, "threshold")
            yield _Drawing("thresholds", figure, caption, result)
    factors = swept(levels_of([method.example for method in methods]))
    slugs = [slug(factor.title) for factor in factors]
    for number, (factor, own) in enumerate(zip(factors, slugs, strict=True), 1):
        kind = f"parameter-{own if own and slugs.count(own) == 1 else number}"
        caption = f"Score against {factor.title}. {_BANDS}"
        yield _Drawing(kind, trends.parameter_sweep(results, methods, factor), caption)
    if methods and has_curves(results):
        yield _Drawing("curves", trends.learning_curves(results), f"Learning curves. {_BANDS}")


def _costs(results: Results) -> Iterator[_Drawing]:
    timed = [one for one in methods_of(results) if one.mean(lambda row: row.fit_seconds)]
    if len(timed) > 1:
        over = ", as means over the corpora" if len(results.corpora) > 1 else ""
        caption = f"Score against cost{over}. Steps join the methods that nothing cheaper beats."
        yield _Drawing("costs", trends.score_against_cost(results, timed), caption)


def _saved(figure: Figure) -> tuple[bytes, bytes]:
    png, pdf = io.BytesIO(), io.BytesIO()
    figure.savefig(png, format="png", dpi=150)
    figure.set_layout_engine("none")  # Laying out is the slow part, and is now done.
    figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return png.getvalue(), pdf.getvalue()
