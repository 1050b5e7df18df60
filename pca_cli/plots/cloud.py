"""A cloud of points, as markers or, where they are too many, as a density; and its legend."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from pca_cli.jacobi.arrays import Matrix
from pca_cli.plots.style import COLOURS, FAINT, GRADIENT, INK, MARKERS, short, short_names
from pca_cli.workflow.points import Gradient, Groups

Colours = Groups | Gradient | None

DENSE_FROM = 10_000
_BINS = 260
_LEGEND_ROWS = 20


def colour_of(group: int) -> str:
    return COLOURS[group % len(COLOURS)]


def _marker_of(group: int, count: int) -> str:
    """Shape backs colour up in print, and tells groups apart once the colours repeat."""
    return MARKERS[group if count <= 4 else group // len(COLOURS)]


def _scale(colours: Gradient) -> ScalarMappable:
    norm = Normalize(np.nanmin(colours.values), np.nanmax(colours.values))
    return ScalarMappable(norm, colormaps[GRADIENT].with_extremes(bad=FAINT))


def draw_cloud(axes: Axes, at: Matrix, colours: Colours, shapes: Groups | None = None, shrink: float = 1) -> None:
    """`at` has two columns, or three on 3-D axes."""
    if len(at) > DENSE_FROM:
        _draw_density(axes, at, colours)
        return
    size = shrink * float(np.clip(260 / np.sqrt(len(at)), 4, 30))
    groups = colours.codes if isinstance(colours, Groups) else np.zeros(len(at), np.intp)
    count = len(colours.names) if isinstance(colours, Groups) else 1
    styles = groups * len(MARKERS) + (shapes.codes if shapes else 0)
    for style in np.unique(styles).tolist():
        (group, shape), chosen = divmod(style, len(MARKERS)), styles == style
        paint = _scale(colours).to_rgba(colours.values[chosen]) if isinstance(colours, Gradient) else colour_of(group)
        marker = MARKERS[shape] if shapes else _marker_of(group, count)
        look: dict[str, Any] = {
            "zorder": 2,
            "c": paint,
            "s": size,
            "marker": marker,
            "alpha": 0.85,
            "edgecolors": "white",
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
        sums = [np.bincount(cells, channel[colours.codes % len(COLOURS)], size) for channel in to_rgba_array(COLOURS).T]
        image = np.column_stack(sums) / np.maximum(counts, 1)[:, None]
    elif isinstance(colours, Gradient):
        known = ~np.isnan(colours.values)
        with np.errstate(invalid="ignore"):
            means = np.bincount(cells[known], colours.values[known], size) / np.bincount(cells[known], minlength=size)
        image = _scale(colours).to_rgba(means)
    else:
        image = colormaps["Blues"](0.45 + 0.55 * strength)
    image[:, 3] = np.where(counts > 0, 0.3 + 0.7 * strength if colours else 1, 0)
    extent = (low[0], low[0] + span[0], low[1], low[1] + span[1])
    pixels = image.clip(0, 1).reshape(bins[1], bins[0], 4)
    drawn = axes.imshow(
        pixels, origin="lower", extent=extent, aspect=axes.get_aspect(), interpolation="none", zorder=1.5
    )
    drawn.sticky_edges.x.clear()
    drawn.sticky_edges.y.clear()
    axes.autoscale()
    axes.set_title(f"Density of {len(at):,} rows, on a log scale up to {counts.max():,} a cell", loc="left", size=8.5)


def legend_width(colours: Colours) -> float:
    """The inches that a key needs beyond the usual figure."""
    if not isinstance(colours, Groups):
        return 0
    columns, longest = -(-len(colours.names) // _LEGEND_ROWS), max(map(len, short_names(colours.names)))
    return max(columns * (0.45 + 0.07 * longest) - 1.2, 0)


def add_key(figure: Figure, axes: Axes | Sequence[Axes], colours: Colours, shapes: Groups | None = None) -> None:
    if isinstance(colours, Gradient):
        figure.colorbar(_scale(colours), ax=axes, label=short(colours.title, 40), shrink=0.8, aspect=28)
    if isinstance(colours, Groups):
        dense, count = len(colours.codes) > DENSE_FROM, len(colours.names)
        looks = [(colour_of(i), "o" if shapes or dense else _marker_of(i, count)) for i in range(count)]
        _legend(figure, colours, looks, "outside right upper")
    if shapes and len(shapes.codes) <= DENSE_FROM:
        crowded = isinstance(colours, Groups) and len(colours.names) + len(shapes.names) > _LEGEND_ROWS - 4
        looks = [(INK, marker) for marker in MARKERS[: len(shapes.names)]]
        _legend(figure, shapes, looks, "outside lower center" if crowded else "outside right lower")


def _legend(figure: Figure, groups: Groups, looks: Sequence[tuple[str, str]], where: str) -> None:
    handles = [Line2D([], [], color=colour, marker=marker, markersize=5.5, linestyle="") for colour, marker in looks]
    columns = 4 if "center" in where else -(-len(handles) // _LEGEND_ROWS)
    legend = figure.legend(
        handles, ["-"] * len(handles), title=short(groups.title), loc=where, ncols=columns, alignment="left"
    )  # type: ignore[call-overload]
    # Set afterwards, since matplotlib drops a label that starts with an underscore.
    for text, name in zip(legend.get_texts(), short_names(groups.names), strict=True):
        text.set_text(name)
