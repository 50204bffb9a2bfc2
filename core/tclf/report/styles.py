"""What the figures share. With many lines, the leaders get colours and the rest stay grey."""

from collections.abc import Collection, Sequence
from math import ceil
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from tclf.base.escaping import shorten

Style = dict[str, Any]

# Mostly Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7f3c8d"]
GREY: Style = {"color": "#c8c8c8", "linewidth": 0.7, "marker": ".", "markersize": 2, "zorder": 2}
MOST_PANELS = 12
_SPARE_COLOURS = ["#8c6d31", "#a6c100", "#e7298a"]
_MARKERS = "os^DvPX<>*"
_PAGE_WIDTH = 7


def line_styles(names: Sequence[str], baseline: str | None = None) -> dict[str, Style]:
    """For as many of the names, best first, as can be told apart. The baseline is dashed."""
    dashed = {baseline: {"color": "black", "linestyle": "--"}} if baseline else {}
    others = dict.fromkeys(name for name in names if name != baseline)
    colours = COLOURS + _SPARE_COLOURS if len(others) <= len(_MARKERS) else COLOURS
    styles: dict[str, Style] = {
        name: {"color": colour, "marker": marker}
        for name, colour, marker in zip(others, colours, _MARKERS, strict=False)
    }
    usual = {"linewidth": 1.3, "marker": ".", "markersize": 4, "zorder": 3}
    return {name: usual | style for name, style in (styles | dashed).items()}


def level(style: Style) -> Style:
    """For a method that the horizontal axis does not apply to."""
    return {"linestyle": ":"} | style | {"marker": ""}


def draw_level(axes: Axes, height: float, style: Style) -> None:
    axes.axhline(height, **level(style))
    axes.update_datalim([(0, height)], updatex=False)  # Else it may lie on the panel's edge.
    axes.autoscale_view()


def add_legend(
    figure: Figure, styles: dict[str, Style], names: Collection[str], **placing: Any
) -> None:
    keys = [(shorten(name, 44), style) for name, style in styles.items()]
    if others := len(set(names) - styles.keys()):
        keys.append((f"{others} more", GREY))
    handles = [Line2D([], [], **style) for _, style in keys]
    # The space keeps Matplotlib from hiding a name that starts with an underscore.
    figure.legend(handles, [f" {name}" for name, _ in keys], **placing)


def corpus_panels(names: Sequence[str], legend_lines: int) -> tuple[Figure, list[Axes]]:
    """A page's width of panels, one for each corpus, with room below for a legend."""
    across = 1 if len(names) == 1 else 2 if len(names) in (2, 4) else 3
    down = ceil(len(names) / across)
    height = down * (3 if across == 1 else 2.1) + 0.3 + 0.2 * legend_lines
    figure = Figure((_PAGE_WIDTH, height), layout="constrained")
    panels = [figure.add_subplot(down, across, slot + 1) for slot in range(len(names))]
    for axes, name in zip(panels, names, strict=True):
        axes.set_title(shorten(name, 30))
        axes.grid()
    return figure, panels
