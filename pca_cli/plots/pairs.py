"""The features against each other, alone or on one sheet with the scores."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.gridspec import SubplotSpec
from matplotlib.ticker import MaxNLocator

from pca_cli.analysis.loadings import telling_features
from pca_cli.plots.cloud import add_key, colour_of, draw_cloud
from pca_cli.plots.scores import chosen_components, draw_scores, draw_scores3d, figure_for, name_points, sample_caption
from pca_cli.plots.spec import PlotSpec
from pca_cli.plots.style import short_names
from pca_cli.workflow.points import Groups, Points, find_points
from pca_cli.workflow.study import Study

_MOST_FEATURES = 5


def pairs(study: Study, spec: PlotSpec) -> Figure:
    points = find_points(study, [0], spec.marker)
    figure = figure_for(points, (7.6, 6.4))
    panels = _draw_pairs(figure, figure.add_gridspec()[0], study, points)
    add_key(figure, panels, points.colours and points.colours.take(points.sample), points.shapes)
    return figure


def overview(study: Study, spec: PlotSpec) -> Figure:
    components = chosen_components(study, spec, "overview", 3, least=1)
    points = find_points(study, components, spec.marker, spec.annotate)
    figure = figure_for(points, (12.0, 6.8))
    sheet, deep = figure.add_gridspec(2, 2, width_ratios=(1.45, 1), height_ratios=(1, 1.2)), len(components) == 3
    _draw_pairs(figure, sheet[:, 0], study, points)
    plane = figure.add_subplot(sheet[0, 1] if deep else sheet[:, 1])
    at = draw_scores(plane, study, spec, points, components[:2])
    if deep:
        draw_scores3d(figure.add_subplot(sheet[1, 1], projection="3d"), study, points, components)
    add_key(figure, plane, points.colours, points.shapes)
    name_points(figure, plane, study, spec, points, at)
    return figure


def _draw_pairs(figure: Figure, place: SubplotSpec, study: Study, points: Points) -> list[Axes]:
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
            axis.set_label_text(names[feature] * outer, size=8.5)
        axes.tick_params(labelsize=7.5, labelleft=j == 0 and i > 0, left=i != j)
    captions = [f"{len(chosen)} of the strongest of {len(features):,} features"] * (len(chosen) < len(features))
    if captions := captions + [sample_caption(points)] * (len(some) < len(points.rows)):
        figure.suptitle(". ".join(captions), x=0.01, ha="left", size=9)
    return list(panels.flat)
