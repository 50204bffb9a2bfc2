"""Figures for a paper, as PDF and PNG."""

import io
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from tclf.report import plots, trends
from tclf.report.curves import has_curves
from tclf.report.entrants import entrants_of
from tclf.report.factors import levels_of, swept
from tclf.report.layout import corpus_suffixes, slug, study_slugs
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
    caption: str
    png: bytes
    pdf: bytes
    result: CorpusResult | None
    """None for a figure about all the corpora."""
    study: str | None = None


def draw(comparison: Results) -> list[Picture]:
    installed = {font.name for font in fontManager.ttflist}
    style = _STYLE | {"font.family": [name for name in _FONTS if name in installed]}
    with matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        pictures = [*_rankings(comparison), *_sweeps(comparison), *_costs(comparison)]
        for study, prefix in study_slugs(comparison).items():
            for picture in _sweeps(comparison.studies[study]):
                pictures.append(replace(picture, name=f"{prefix}-{picture.name}", study=study))
    return pictures


def _picture(
    kind: str, figure: Figure, caption: str, result: CorpusResult | None = None, suffix: str = ""
) -> Picture:
    png, pdf = io.BytesIO(), io.BytesIO()
    figure.savefig(png, format="png", dpi=150)
    figure.set_layout_engine("none")  # Laying out is the slow part, and is now done.
    figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return Picture(kind + suffix, kind, caption, png.getvalue(), pdf.getvalue(), result)


def _rankings(results: Results) -> Iterator[Picture]:
    if results.ranking:
        caption = "Mean ranks. A bar joins entries that Nemenyi's test cannot tell apart."
        yield _picture("ranks", plots.rank_diagram(results.ranking), caption)
        return
    for result, suffix in corpus_suffixes(results).items():
        if result.ranked(results.experiment.metric):
            figure = plots.score_intervals(result, results.experiment)
            yield _picture("intervals", figure, "Scores and their 95% intervals.", result, suffix)


def _sweeps(results: Results) -> Iterator[Picture]:
    experiment, entrants = results.experiment, entrants_of(results)
    for result, suffix in corpus_suffixes(results).items():
        ranked = [row for row in result.ranked(experiment.metric) if row.tokenizer]
        if len({row.features for row in ranked if row.threshold is None}) > 1:
            figure = plots.cut_sweep(result, experiment, "features")
            yield _picture(
                "features", figure, "Score against the number of features.", result, suffix
            )
        if len({row.threshold for row in ranked if row.features is None}) > 1:
            caption = "Score and terms kept against the threshold."
            figure = plots.cut_sweep(result, experiment, "threshold")
            yield _picture("thresholds", figure, caption, result, suffix)
    factors = swept(levels_of([entrant.example for entrant in entrants]))
    slugs = [slug(factor.title) for factor in factors]
    for number, (factor, own) in enumerate(zip(factors, slugs, strict=True), 1):
        kind = f"parameter-{own if own and slugs.count(own) == 1 else number}"
        caption = f"Score against {factor.title}. {_BANDS}"
        yield _picture(kind, trends.parameter_sweep(results, entrants, factor), caption)
    if entrants and has_curves(results):
        yield _picture("curves", trends.learning_curves(results), f"Learning curves. {_BANDS}")


def _costs(results: Results) -> Iterator[Picture]:
    timed = [one for one in entrants_of(results) if one.mean(lambda row: row.fit_seconds)]
    if len(timed) > 1:
        over = ", as means over the corpora" if len(results.corpora) > 1 else ""
        caption = f"Score against cost{over}. Steps join the methods that nothing cheaper beats."
        yield _picture("costs", trends.score_against_cost(results, timed), caption)
