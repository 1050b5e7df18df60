"""The rows in the space of the components."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from pca_cli.analysis.ellipses import ellipse
from pca_cli.errors import UsageError
from pca_cli.plots.cloud import DENSE_FROM, add_key, colour_of, draw_cloud, legend_width
from pca_cli.plots.naming import Name, place_names
from pca_cli.plots.spec import PlotSpec
from pca_cli.plots.style import COLOURS, FAINT, SIZE, axis_title, new_figure, short_names
from pca_cli.wording import counted
from pca_cli.workflow.points import Groups, Points, find_points
from pca_cli.workflow.study import Study

_MOST_NAMES = 150


def chosen_components(study: Study, spec: PlotSpec, kind: str, count: int, least: int | None = None) -> list[int]:
    """--pcs, or else the first `count`, of which `least` will do."""
    least = least or count
    if spec.pcs and not least <= len(spec.chosen) <= count:
        raise UsageError(f"{kind} draws {count} components, and --pcs names {len(spec.chosen)}.")
    chosen = spec.chosen or list(range(max(min(count, study.model.k), least)))
    study.require(max(chosen) + 1, kind)
    return chosen


def figure_for(points: Points, size: tuple[float, float] = SIZE) -> Figure:
    return new_figure((size[0] + legend_width(points.colours), size[1]))


def plane_figure(points: Points, width: float, spec: PlotSpec) -> Figure:
    """Under equal units, a flat cloud needs only a low figure, unless names or a long legend need the room."""
    extent = np.ptp(points.scores, axis=0)
    slope = extent[1] / extent[0] if len(extent) > 1 and extent[0] else 0.5
    entries = sum(len(key.names) for key in (points.colours, points.shapes) if isinstance(key, Groups))
    least = max(3.2, 1.0 + 0.2 * min(entries, 20), 5.0 * (spec.annotate is not None))
    return figure_for(points, (width, max(min(0.8 + 1.1 * slope * (width - 1.6), 0.85 * width), least)))


def scores(study: Study, spec: PlotSpec) -> Figure:
    components = chosen_components(study, spec, "scores", 2, least=1)
    return scores_of(study, spec, find_points(study, components, spec.marker, spec.annotate), components)


def scores_of(study: Study, spec: PlotSpec, points: Points, components: list[int]) -> Figure:
    figure = plane_figure(points, 6.0 if spec.annotate is None else 7.0, spec)
    axes = figure.add_subplot()
    at = draw_scores(axes, study, spec, points, components)
    add_key(figure, axes, points.colours, points.shapes)
    name_points(figure, axes, study, spec, points, at)
    return figure


def positions(points: Points) -> np.ndarray:
    """In the plane. A single component is spread out into a strip for each group."""
    if points.scores.shape[1] > 1:
        return points.scores[:, :2]
    strips = points.colours.codes if isinstance(points.colours, Groups) else 0
    jitter = np.random.default_rng(0).uniform(-0.3, 0.3, len(points.rows))
    return np.column_stack([points.scores[:, 0], strips + jitter])


def draw_scores(axes: Axes, study: Study, spec: PlotSpec, points: Points, components: list[int]) -> np.ndarray:
    at, colours = positions(points), points.colours
    axes.set_xlabel(axis_title(study.model, components[0]))
    if len(components) > 1:
        axes.set_ylabel(axis_title(study.model, components[1]))
        axes.set_aspect("equal", adjustable="datalim")
    else:
        names = colours.names if isinstance(colours, Groups) else [""]
        axes.set_yticks(range(len(names)), short_names(names) if len(names) <= 20 else [""] * len(names))
        axes.tick_params(left=False)
    draw_cloud(axes, at, colours, points.shapes)
    if study.model.centered:
        axes.axvline(0, color=FAINT, linewidth=0.5, zorder=1)
        if len(components) > 1:
            axes.axhline(0, color=FAINT, linewidth=0.5, zorder=1)
    if spec.ellipses and len(components) > 1:
        codes = colours.codes if isinstance(colours, Groups) else np.zeros(len(at), np.intp)
        for group in range(codes.max() + 1):
            if (outline := ellipse(at[codes == group])) is not None:
                axes.fill(*outline.T, facecolor=(colour_of(group), 0.07), edgecolor=colour_of(group), linewidth=0.9)
    axes.margins(0.1 if spec.annotate else 0.05)
    return at


def name_points(figure: Figure, axes: Axes, study: Study, spec: PlotSpec, points: Points, at: np.ndarray) -> None:
    colours = points.colours
    if spec.annotate is not None:
        named = np.array([point for point, name in points.names.items() if name.strip()], np.intp)
        outermost = named[np.argsort(-np.hypot(*(at[named] - np.median(at, axis=0)).T), kind="stable")]
        most = _MOST_NAMES if len(at) <= _MOST_NAMES else 30
        names = [Name(points.names[point], *at[point]) for point in outermost[:most].tolist()]
        if unnamed := place_names(figure, axes, names, at) + (len(at) > most) * (len(at) - len(names)):
            study.remarks.append(f"{counted(unnamed, 'point')} had no room for a name. The outermost were named first.")
    elif isinstance(colours, Groups) and len(colours.names) > len(COLOURS) and (points.shapes or len(at) > DENSE_FROM):
        # The colours repeat, and shape is not free to tell the groups apart.
        centres = (np.median(at[colours.codes == group], axis=0) for group in range(len(colours.names)))
        place_names(figure, axes, [Name(n, *centre) for n, centre in zip(colours.names, centres, strict=True)], at[:0])


def scores3d(study: Study, spec: PlotSpec) -> Figure:
    components = chosen_components(study, spec, "scores3d", 3)
    points = find_points(study, components, spec.marker)
    figure = figure_for(points, (6.4, 5.0))
    axes = figure.add_subplot(projection="3d")
    draw_scores3d(axes, study, points, components)
    add_key(figure, axes, points.colours and points.colours.take(points.sample), points.shapes)
    return figure


def draw_scores3d(axes: Any, study: Study, points: Points, components: list[int]) -> None:
    some = points.sample
    colours, shapes = points.colours and points.colours.take(some), points.shapes and points.shapes.take(some)
    draw_cloud(axes, points.scores[some], colours, shapes, shrink=0.8)
    for axis, component in zip((axes.xaxis, axes.yaxis, axes.zaxis), components, strict=True):
        axis.set_label_text(axis_title(study.model, component))
        axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10], prune="both"))
        axis.set_pane_color("#F7F7F7")
    axes.set_box_aspect(None, zoom=0.86)
    axes.view_init(elev=20, azim=-58)
    if len(some) < len(points.rows):
        axes.set_title(sample_caption(points), size=8.5)


def sample_caption(points: Points) -> str:
    return f"An even sample of {len(points.sample):,} rows"
