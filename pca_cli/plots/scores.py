"""The rows in the space of the components."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from pca_cli.analysis.loadings import strongest
from pca_cli.jacobi.arrays import Indices, Matrix, ratio
from pca_cli.plots.cloud import DENSE_FROM, add_key, draw_cloud, figure_for, tick_dates
from pca_cli.plots.components import chosen_components
from pca_cli.plots.groups import draw_centroids, draw_ellipses, draw_levels
from pca_cli.plots.labels import axis_title, short
from pca_cli.plots.naming import Name, place_names
from pca_cli.plots.spec import PlotSpec
from pca_cli.plots.style import FAINT, ink, palette
from pca_cli.wording import counted
from pca_cli.workflow.colouring import Groups
from pca_cli.workflow.points import Points, Wanted, find_points
from pca_cli.workflow.study import Study

_ALL_NAMED_UP_TO, _NAMED = 150, 30


def wanted_by(spec: PlotSpec) -> Wanted:
    return Wanted(spec.marker, spec.annotate, names=bool(spec.names))


def plane_figure(spec: PlotSpec, points: Points, width: float) -> Figure:
    """Under equal units, a flat cloud needs only a low figure, unless names or a long legend need the room."""
    extent = np.ptp(points.scores, axis=0)
    slope = extent[1] / extent[0] if len(extent) > 1 and extent[0] and not spec.free_axes else 0.65
    entries = sum(len(key.names) for key in (points.colours, points.shapes) if isinstance(key, Groups))
    least = max(3.2, 1.0 + 0.2 * min(entries, 20), 0 if spec.annotate is None else 5.0)
    height = max(min(0.8 + 1.1 * slope * (width - 1.6), 0.85 * width), least)
    return figure_for(
        spec, points, (width, height + (0.9 if spec.title and points.shapes else 0.4 if spec.title else 0))
    )


def scores(study: Study, spec: PlotSpec) -> Figure:
    components = chosen_components(study, spec, "scores", 2, least=1)
    return scores_of(study, spec, find_points(study, components, wanted_by(spec)), components)


def scores_of(study: Study, spec: PlotSpec, points: Points, components: list[int]) -> Figure:
    roomy = spec.annotate is not None or study.model.preparation.levels.count
    figure = plane_figure(spec, points, 7.2 if roomy else 6.0)
    plane = draw_scores(figure.add_subplot(), study, spec, points, components)
    add_key(figure, plane.axes, points.colours, points.shapes)
    plane.place(figure)
    return figure


@dataclass(frozen=True)
class Plane:
    """Scores that are drawn, and their names, which wait for the figure's layout."""

    axes: Axes
    at: Matrix
    names: list[Name]
    notes: list[str]

    def place(self, figure: Figure, arrows: list[Name] | None = None) -> None:
        tips = np.array([(name.x, name.y) for name in arrows]) if arrows else None
        if unplaced := place_names(figure, self.axes, [*(arrows or ()), *self.names], self.at, tips):
            self.notes.append(
                f"{counted(unplaced, 'name')} found no room. Those that contribute most went first. For more room, "
                "give a larger --size, or fewer --names."
            )


def draw_scores(axes: Axes, study: Study, spec: PlotSpec, points: Points, components: list[int]) -> Plane:
    model, colours, names = study.model, points.colours, list[Name]()
    axes.set_ylabel(axis_title(model, components[-1]))
    if len(components) == 1:
        at = _in_order(axes, points, study.remarks)
    else:
        at = points.scores[:, :2]
        axes.set_xlabel(axis_title(model, components[0]))
        if not spec.free_axes:
            axes.set_aspect("equal", adjustable="datalim")
    shown = np.flatnonzero(~np.isnan(at[:, 0]))
    draw_cloud(axes, at[shown], colours and colours.take(shown), points.shapes and points.shapes.take(shown))
    if model.centered:
        for draw in (axes.axhline, axes.axvline)[: len(components)]:
            draw(0, color=FAINT, linewidth=0.5, zorder=1)
    if len(components) > 1:
        if spec.ellipses:
            draw_ellipses(axes, at, colours, study.remarks)
        # Where the colours repeat, and shape is not free to tell the groups apart, only names can.
        alike = isinstance(colours, Groups) and len(colours.names) > len(palette())
        if centroids := spec.centroids or (alike and (points.shapes is not None or len(at) > DENSE_FROM)):
            names += draw_centroids(axes, at, colours)
        names += draw_levels(axes, study, components, colours.title if colours and centroids else None)
    elif spec.ellipses or spec.centroids:
        study.remarks.append("Ellipses and centroids need two components, and one is drawn.")
    named = _to_name(study, spec, points, components, shown)
    if len(shown) > DENSE_FROM and len(named):  # in a density, one row is only a faint speck
        axes.scatter(at[named, 0], at[named, 1], s=9, c=ink(), linewidths=0, zorder=3)
    names += [Name(text, x, y) for text, (x, y) in zip(points.texts(named), at[named], strict=True)]
    axes.margins(0.1 if names else 0.05)
    return Plane(axes, at[shown], names, study.remarks)


def _in_order(axes: Axes, points: Points, notes: list[str]) -> Matrix:
    """One component against the rows' date, or else their order."""
    if not (dates := points.dates):
        axes.set_xlabel("Row")
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
        return np.column_stack([points.rows, points.scores[:, 0]])
    axes.set_xlabel(short(dates.title, 40))
    tick_dates(axes.xaxis)
    if undated := int(np.isnan(dates.values).sum()):
        notes.append(f'Not drawn: {counted(undated, "row")} with no date in "{dates.title}".')
    return np.column_stack([dates.values, points.scores[:, 0]])


def _to_name(study: Study, spec: PlotSpec, points: Points, components: list[int], shown: Indices) -> Indices:
    """By their part of the variance that the components hold, which whitening or a rotation would hide."""
    count = spec.names or 0
    if spec.names is None and spec.annotate is not None:
        count = len(shown) if len(shown) <= _ALL_NAMED_UP_TO else _NAMED
        if count < len(shown):
            study.remarks.append(f"Named the {count} points that contribute most. For more or fewer, use --names.")
    if not count:
        return shown[:0]
    model = study.model
    weights = ratio(model.sums_of_squares, model.score_variances)[components]
    return shown[strongest(points.scores[shown, : len(components)] ** 2 @ weights, count)]


def scores3d(study: Study, spec: PlotSpec) -> Figure:
    components = chosen_components(study, spec, "scores3d", 3)
    points = find_points(study, components, replace(wanted_by(spec), sample=True))
    figure = figure_for(spec, points, (6.4, 5.0))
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
        axes.set_title(sample_caption(points), size="small")


def sample_caption(points: Points) -> str:
    return f"An even sample of {len(points.sample):,} rows"
