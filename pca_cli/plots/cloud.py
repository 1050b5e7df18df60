"""A cloud of points, as markers or, where they are too many, as a density; and its key."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps, rcParams
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from pca_cli.jacobi.arrays import Matrix
from pca_cli.plots.figure import SIZE, StyledFigure, is_narrow, letters_across, new_figure, wrapped
from pca_cli.plots.labels import short, short_names
from pca_cli.plots.spec import PlotSpec
from pca_cli.plots.style import FAINT, MARKERS, colour_of, ink, palette, paper
from pca_cli.workflow.colouring import Gradient, Groups
from pca_cli.workflow.points import Points

Colours = Groups | Gradient | None

DENSE_FROM = 10_000
_BINS = 260
_LEGEND_ROWS = 20
_KEY_LETTERS = 5  # the width of a key's marker and the gap after its name


def marker_of(group: int, count: int) -> int:
    """Shape backs colour up in print, and tells groups apart once the colours repeat."""
    return (group if count <= 4 else group // len(palette())) % len(MARKERS)


def _scale(colours: Gradient) -> ScalarMappable:
    norm = Normalize(np.nanmin(colours.values), np.nanmax(colours.values))
    return ScalarMappable(norm, colormaps[rcParams["image.cmap"]].with_extremes(bad=FAINT))


def figure_for(spec: PlotSpec, points: Points, size: tuple[float, float] = SIZE, caption: str = "") -> StyledFigure:
    """Wider by what a long key needs."""
    extra = 0.0
    if isinstance(colours := points.colours, Groups):
        columns, longest = -(-len(colours.names) // _LEGEND_ROWS), max(map(len, short_names(colours.names)))
        extra = max(columns * (0.45 + 0.07 * longest) - 1.2, 0)
    return new_figure(spec, (size[0] + extra, size[1]), caption)


def draw_cloud(axes: Axes, at: Matrix, colours: Colours, shapes: Groups | None = None, shrink: float = 1) -> None:
    """`at` has two columns, or three on 3-D axes."""
    if len(at) > DENSE_FROM:
        _draw_density(axes, at, colours)
        return
    size = shrink * float(np.clip(260 / np.sqrt(len(at)), 4, 30)) * min(axes.figure.bbox.width / 600, 1)
    groups = colours.codes if isinstance(colours, Groups) else np.zeros(len(at), np.intp)
    count = len(colours.names) if isinstance(colours, Groups) else 1
    styles = groups * len(MARKERS) + (shapes.codes if shapes else 0)
    for style in np.unique(styles).tolist():
        (group, shape), chosen = divmod(style, len(MARKERS)), styles == style
        paint = _scale(colours).to_rgba(colours.values[chosen]) if isinstance(colours, Gradient) else colour_of(group)
        look: dict[str, Any] = {
            "zorder": 2,
            "c": paint,
            "s": size,
            "marker": MARKERS[shape if shapes else marker_of(group, count)],
            "alpha": 0.85,
            "edgecolors": paper(),
            "linewidths": size / 70,
        }
        look |= {"depthshade": False} if at.shape[1] == 3 else {}
        axes.scatter(*at[chosen].T, **look)


def _draw_density(axes: Axes, at: Matrix, colours: Colours) -> None:
    """Each cell has its points' mean colour, and is the stronger the more they are. One point still shows."""
    low, high = np.array([(column.min(), column.max()) for column in at.T]).T
    span = np.where(high > low, high - low, 1.0)
    # Square cells where the two axes are of like extent, as they are under equal units.
    bins = np.maximum((_BINS * span / span.max()).astype(int), 1) if axes.get_aspect() == 1 else np.full(2, _BINS)
    x, y = (np.minimum((at[:, i] - low[i]) * (bins[i] / span[i]), bins[i] - 1).astype(np.intp) for i in (0, 1))
    cells, size = y * bins[0] + x, int(bins.prod())
    counts = np.bincount(cells, minlength=size)
    strength = np.log(np.maximum(counts, 1)) / np.log(max(counts.max(), 2))
    if isinstance(colours, Groups):
        paints = to_rgba_array(palette())
        sums = [np.bincount(cells, channel[colours.codes % len(paints)], size) for channel in paints.T]
        image = np.column_stack(sums) / np.maximum(counts, 1)[:, None]
    elif isinstance(colours, Gradient):
        known = ~np.isnan(colours.values)
        with np.errstate(invalid="ignore"):
            means = np.bincount(cells[known], colours.values[known], size) / np.bincount(cells[known], minlength=size)
        image = _scale(colours).to_rgba(means)
    else:
        image = to_rgba_array(colour_of(0)) * (1.1 - 0.75 * strength[:, None] ** 2)
    image[:, 3] = np.where(counts > 0, 0.3 + 0.7 * strength, 0)
    extent = (low[0], low[0] + span[0], low[1], low[1] + span[1])
    pixels = image.clip(0, 1).reshape(bins[1], bins[0], 4)
    drawn = axes.imshow(
        pixels, origin="lower", extent=extent, aspect=axes.get_aspect(), interpolation="none", zorder=1.5
    )
    drawn.sticky_edges.x.clear()
    drawn.sticky_edges.y.clear()
    axes.autoscale()
    add_caption(axes, f"Density of {len(at):,} rows, on a log scale up to {counts.max():,} a cell")


def add_caption(axes: Axes, text: str) -> None:
    """Above the axes, under any earlier one."""
    figure = axes.get_figure(root=True)
    assert figure
    lines = filter(None, [axes.get_title("left"), wrapped(figure, text, 0.95)])
    axes.set_title("\n".join(lines), loc="left", size="small", weight="normal")


def tick_dates(axis: Axis) -> None:
    from matplotlib import dates

    axis.set_major_locator(locator := dates.AutoDateLocator(minticks=3, maxticks=7))  # type: ignore[no-untyped-call]
    axis.set_major_formatter(dates.ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]


def add_key(figure: Figure, axes: Axes | Sequence[Axes], colours: Colours, shapes: Groups | None = None) -> None:
    shapes = shapes if shapes and len(shapes.codes) <= DENSE_FROM else None
    narrow, titled = is_narrow(figure), bool(figure.get_suptitle())
    if isinstance(colours, Gradient):
        bar = figure.colorbar(_scale(colours), ax=axes, label=short(colours.title, 40), shrink=0.8, aspect=28)
        if colours.dates:
            tick_dates(bar.ax.yaxis)
    if isinstance(colours, Groups):
        plain, count = shapes or len(colours.codes) > DENSE_FROM, len(colours.names)
        looks = [(colour_of(i), MARKERS[0 if plain else marker_of(i, count)]) for i in range(count)]
        beside = "right center" if titled else "right upper"  # a long title runs into the corner
        _legend(figure, colours, looks, "lower center" if narrow and not shapes else beside)
    if shapes:
        entries = len(shapes.names) + (len(colours.names) if isinstance(colours, Groups) else 0)
        below = narrow or titled or entries > _rows_that_fit(figure) - 3
        looks = [(ink(), marker) for marker in MARKERS[: len(shapes.names)]]
        _legend(figure, shapes, looks, "lower center" if below else "right lower")


def _rows_that_fit(figure: Figure) -> int:
    return int(np.clip(72 * figure.get_figheight() / (1.3 * rcParams["font.size"]) - 2, 1, _LEGEND_ROWS))


def _legend(figure: Figure, groups: Groups, looks: Sequence[tuple[str, str]], where: str) -> None:
    names, size = short_names(groups.names), 0.55 * rcParams["font.size"]
    handles = [Line2D([], [], color=colour, marker=marker, markersize=size, linestyle="") for colour, marker in looks]
    if where == "lower center":
        columns = max(int(1.3 * letters_across(figure) / (max(map(len, names)) + _KEY_LETTERS)), 1)
    else:
        columns = -(-len(handles) // _rows_that_fit(figure))
    look: dict[str, Any] = {"loc": f"outside {where}", "ncols": columns, "alignment": "left", "handlelength": 1.2}
    legend = figure.legend(handles, ["-"] * len(handles), title=short(groups.title), **look)
    # Set afterwards, since matplotlib drops a label that starts with an underscore.
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(name)
