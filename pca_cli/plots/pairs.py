"""The features against each other, alone or on one sheet with the scores."""

from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.gridspec import SubplotSpec
from matplotlib.ticker import MaxNLocator

from pca_cli.analysis.loadings import telling_features
from pca_cli.plots.cloud import add_key, draw_cloud, figure_for
from pca_cli.plots.components import chosen_components
from pca_cli.plots.labels import short_names
from pca_cli.plots.scores import draw_scores, draw_scores3d, sample_caption, wanted_by
from pca_cli.plots.spec import PlotSpec
from pca_cli.plots.style import colour_of
from pca_cli.workflow.colouring import Groups
from pca_cli.workflow.points import Points, Wanted, find_points
from pca_cli.workflow.study import Study

_MOST_FEATURES = 5


def pairs(study: Study, spec: PlotSpec) -> Figure:
    points = find_points(study, [0], Wanted(spec.marker, sample=True))
    figure = figure_for(spec, points, (7.6, 6.4), _caption(study, points))
    panels = _draw_pairs(figure.add_gridspec()[0], study, points)
    add_key(figure, panels, points.colours and points.colours.take(points.sample), points.shapes)
    return figure


def overview(study: Study, spec: PlotSpec) -> Figure:
    components = chosen_components(study, spec, "overview", 3, least=1)
    points = find_points(study, components, replace(wanted_by(spec), sample=True))
    figure = figure_for(spec, points, (12.0, 6.8), _caption(study, points))
    sheet, deep = figure.add_gridspec(2, 2, width_ratios=(1.45, 1), height_ratios=(1, 1.2)), len(components) == 3
    _draw_pairs(sheet[:, 0], study, points)
    plane = draw_scores(figure.add_subplot(sheet[0, 1] if deep else sheet[:, 1]), study, spec, points, components[:2])
    if deep:
        draw_scores3d(figure.add_subplot(sheet[1, 1], projection="3d"), study, points, components)
    add_key(figure, plane.axes, points.colours, points.shapes)
    plane.place(figure)
    return figure


def _draw_pairs(place: SubplotSpec, study: Study, points: Points) -> list[Axes]:
    features, some = study.model.features, points.sample
    chosen = telling_features(study.model, points.sample_values, _MOST_FEATURES)
    names = short_names([features[j] for j in chosen], 16)
    colours, shapes = points.colours and points.colours.take(some), points.shapes and points.shapes.take(some)
    groups = colours.codes if isinstance(colours, Groups) else np.zeros(len(some), np.intp)
    panels = place.subgridspec(len(chosen), len(chosen)).subplots(sharex="col", squeeze=False)
    for (i, j), axes in np.ndenumerate(panels):
        x, y = points.sample_values[:, chosen[j]], points.sample_values[:, chosen[i]]
        if i == j:
            edges = np.histogram_bin_edges(x, 16)
            stack = np.cumsum(
                [np.histogram(x[groups == g], edges)[0] for g in range(groups.max(initial=0) + 1)], axis=0
            )
            for group in reversed(range(len(stack))):
                axes.stairs(stack[group], edges, fill=True, color=colour_of(group))
        else:
            draw_cloud(axes, np.column_stack([x, y]), colours, shapes, shrink=0.45)
        for axis, feature, outer in ((axes.xaxis, j, i == len(chosen) - 1), (axes.yaxis, i, j == 0)):
            axis.set_major_locator(MaxNLocator(3))
            axis.set_label_text(names[feature] if outer else "", size="small")
        axes.tick_params(labelsize="x-small", labelleft=j == 0 and i > 0, left=i != j)
    return list(panels.flat)


def _caption(study: Study, points: Points) -> str:
    p = len(study.model.features)
    some_features = f"{_MOST_FEATURES} of the strongest of {p:,} features" if p > _MOST_FEATURES else None
    some_rows = sample_caption(points) if len(points.sample) < len(points.rows) else None
    return ". ".join(filter(None, [some_features, some_rows]))
