"""Figures for a paper, as PDF and PNG."""

import io
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from tclf.report import plots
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
    "grid.color": "#ececec",
    "legend.frameon": False,
    "pdf.fonttype": 42,
}


@dataclass(frozen=True, eq=False)
class Picture:
    name: str
    result: CorpusResult | None
    """None for a figure about all the corpora."""
    caption: str
    png: bytes
    pdf: bytes


def draw(comparison: Results) -> list[Picture]:
    installed = {font.name for font in fontManager.ttflist}
    style = _STYLE | {"font.family": [name for name in _FONTS if name in installed]}
    with matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        return [
            Picture(name, result, caption, *_saved(figure))
            for name, result, caption, figure in _figures(comparison)
        ]


def _figures(comparison: Results) -> Iterator[tuple[str, CorpusResult | None, str, Figure]]:
    experiment, metric = comparison.experiment, comparison.experiment.metric
    if comparison.ranking:
        caption = "Mean ranks. A bar joins entries that Nemenyi's test cannot tell apart."
        yield "ranks", None, caption, plots.critical_difference(comparison.ranking)
    for result in comparison.corpora:
        ranked = result.ranked(metric)
        if ranked and not comparison.ranking:
            caption = "Scores and their 95% intervals."
            yield "intervals", result, caption, plots.intervals(result, experiment)
        if len({row.features for row in ranked if row.threshold is None}) > 1:
            caption = "Score against the number of features."
            yield "features", result, caption, plots.sweep(result, experiment, "features")
        if len({row.threshold for row in ranked if row.features is None}) > 1:
            caption = "Score and terms kept against the threshold."
            yield "thresholds", result, caption, plots.sweep(result, experiment, "threshold")


def _saved(figure: Figure) -> tuple[bytes, bytes]:
    png, pdf = io.BytesIO(), io.BytesIO()
    figure.savefig(png, format="png", dpi=150)
    figure.set_layout_engine("none")  # Laying out is the slow part, and is now done.
    figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return png.getvalue(), pdf.getvalue()
