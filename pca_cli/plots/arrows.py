"""The features as arrows: over the scores, or in the correlation circle."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle

from pca_cli.analysis.loadings import find_loadings, strongest
from pca_cli.jacobi.arrays import Matrix
from pca_cli.plots.cloud import add_caption, add_key
from pca_cli.plots.components import chosen_components
from pca_cli.plots.figure import is_narrow, new_figure
from pca_cli.plots.groups import SUPPLEMENTARY, mark_levels
from pca_cli.plots.labels import axis_title, short_names
from pca_cli.plots.naming import LONGEST_NAME, Name
from pca_cli.plots.scores import Plane, draw_scores, plane_figure, wanted_by
from pca_cli.plots.spec import PlotSpec
from pca_cli.plots.style import FAINT, GREY, ink
from pca_cli.workflow.points import find_points
from pca_cli.workflow.study import Study

_ALL_NAMED_UP_TO, _NAMED = 16, 10
_FAINT_UP_TO = 1500
_TWINS = 0.12  # the distance between two tips, over the longest arrow
_DASHES = (0, (4, 2))


def telling_arrows(tips: Matrix) -> list[int]:
    """The strongest, passing over near twins of one already taken, as neighbouring wavelengths are."""
    lengths = np.hypot(*tips.T)
    order: list[int] = strongest(lengths, _FAINT_UP_TO).tolist()
    if len(order) <= _ALL_NAMED_UP_TO:
        return order
    named: list[int] = []
    for j in order:
        if len(named) < _NAMED and (np.hypot(*(tips[named] - tips[j]).T) > _TWINS * lengths.max()).all():
            named.append(j)
    return named


def _draw_arrows(axes: Axes, study: Study, tips: Matrix, other_tips: Matrix, count: int | None = None) -> list[Name]:
    """Of the features that are numbers, and of the supplementary ones. Return the names, still to be placed."""
    others = [found.column for found in study.supplementary if found.centroids is None]
    texts = short_names([*study.model.features[: len(tips)], *others], LONGEST_NAME)
    named = telling_arrows(tips) if count is None else strongest(np.hypot(*tips.T), count).tolist()
    if len(named) < len(tips):
        rest = tips[strongest(np.hypot(*tips.T), _FAINT_UP_TO)]
        lines = np.stack([np.zeros_like(rest), rest, np.full_like(rest, np.nan)], axis=1).reshape(-1, 2)
        axes.plot(*lines.T, color=FAINT, linewidth=0.4, alpha=0.7, zorder=1.6)
        add_caption(axes, f"{len(named)} of the strongest of {len(tips):,} features are named")
    names = [Name(texts[j], tips[j, 0], tips[j, 1], ink(), True) for j in named]
    names += [
        Name(text, x, y, SUPPLEMENTARY, True) for text, (x, y) in zip(texts[len(tips) :], other_tips, strict=True)
    ]
    for number, name in enumerate(names):
        neck, dashes = (0.97 * name.x, 0.97 * name.y), "-" if number < len(named) else _DASHES
        axes.plot([0, neck[0]], [0, neck[1]], color=name.colour, linewidth=0.8, linestyle=dashes, zorder=3)
        head = {"arrowstyle": "-|>", "color": name.colour, "shrinkA": 0, "shrinkB": 0, "mutation_scale": 9, "lw": 0}
        axes.annotate("", (name.x, name.y), neck, arrowprops=head, zorder=3).set_in_layout(False)
    if others:
        handles = [Line2D([], [], color=ink(), lw=0.8), Line2D([], [], color=SUPPLEMENTARY, lw=0.8, ls=_DASHES)]
        axes.legend(handles, ["fitted", "supplementary"], loc="lower right", bbox_to_anchor=(1, 1), ncols=2)
        axes.set_title(axes.get_title("left"), loc="left", size="small", pad=24)
    return names


def _numbers(study: Study) -> slice:
    """The features that are not levels."""
    return slice(len(study.model.features) - study.model.preparation.levels.count)


def biplot(study: Study, spec: PlotSpec) -> Figure:
    components = chosen_components(study, spec, "biplot", 2)
    points = find_points(study, components, wanted_by(spec))
    figure = plane_figure(spec, points, 7.2 if spec.annotate is None else 8.4)
    plane = draw_scores(figure.add_subplot(), study, spec, points, components)
    found = find_loadings(study.model, "scaled", study.supplementary)
    tips, other_tips = found.values[_numbers(study), components], found.supplementary_values[:, components]
    longest = np.hypot(*(tips if len(tips) else other_tips).T).max(initial=0) or 1.0
    if not study.model.standardized:
        # Their own units are not the features', so only their direction and correlation are drawn.
        correlations = find_loadings(study.model, "correlation", study.supplementary).supplementary_values
        other_tips = longest * correlations[:, components]
    stretch = 0.8 * np.percentile(np.hypot(*plane.at.T), 99) / longest
    if len(tips) or len(other_tips):
        add_caption(plane.axes, f"Arrows: {'loadings' if study.model.turn else 'V√λ'} × {stretch:.3g}")
    arrows = _draw_arrows(plane.axes, study, stretch * tips, stretch * other_tips)
    plane.axes.margins(0.12)
    add_key(figure, plane.axes, points.colours, points.shapes)
    plane.place(figure, arrows)
    return figure


def circle(study: Study, spec: PlotSpec) -> Figure:
    model, components = study.model, chosen_components(study, spec, "circle", 2)
    figure, ticks = new_figure(spec, (5.8, 5.2)), np.linspace(-1, 1, 5)
    axes = figure.add_subplot(aspect="equal", xlim=(-1.5, 1.5), ylim=(-1.25, 1.25), xticks=ticks, yticks=ticks)
    for axis, component in zip((axes.xaxis, axes.yaxis), components, strict=True):
        axis.set_label_text(f"{'r' if is_narrow(figure) else 'Correlation'} with {axis_title(model, component)}")
    axes.add_patch(Circle((0, 0), 1, fill=False, color=GREY, linewidth=0.7))
    axes.axhline(0, color=FAINT, linewidth=0.5)
    axes.axvline(0, color=FAINT, linewidth=0.5)
    found = find_loadings(model, "correlation", study.supplementary)
    at, count = found.values[:, components], _numbers(study).stop
    arrows = _draw_arrows(axes, study, at[:count], found.supplementary_values[:, components], spec.names)
    levels = mark_levels(axes, dict(zip(model.features[count:], at[count:], strict=True)), ink(), "s", study.remarks)
    Plane(axes, at[count:], levels[: spec.names], study.remarks).place(figure, arrows)
    return figure
