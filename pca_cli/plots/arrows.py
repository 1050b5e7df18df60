"""The features as arrows: over the scores, or in the correlation circle."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle

from pca_cli.analysis.kinds import LoadingKind
from pca_cli.analysis.loadings import find_loadings, strongest
from pca_cli.jacobi.arrays import Matrix
from pca_cli.plots.cloud import add_key
from pca_cli.plots.naming import LONGEST_NAME, Name, place_names
from pca_cli.plots.scores import chosen_components, draw_scores, name_points, plane_figure
from pca_cli.plots.spec import PlotSpec
from pca_cli.plots.style import FAINT, INK, axis_title, new_figure, short_names
from pca_cli.workflow.points import find_points
from pca_cli.workflow.study import Study

_ALL_NAMED_UP_TO, _NAMED = 16, 10
_FAINT_UP_TO = 1500
_SUPPLEMENTARY = "#882255"


class _Arrows:
    def __init__(self, study: Study, kind: LoadingKind, components: list[int]) -> None:
        found = find_loadings(study.model, kind, study.supplementary)
        names, p = short_names([*found.features, *found.supplementary], LONGEST_NAME), len(found.features)
        self.features, self.tips = names[:p], found.values[:, components]
        self.others, self.other_tips = names[p:], found.supplementary_values[:, components]
        self.named = self._to_name()

    def _to_name(self) -> list[int]:
        """The strongest, passing over near twins of one already taken, as neighbouring wavelengths are."""
        lengths = np.hypot(*self.tips.T)
        order: list[int] = strongest(lengths, _FAINT_UP_TO).tolist()
        if len(order) <= _ALL_NAMED_UP_TO:
            return order
        named: list[int] = []
        for j in order:
            if len(named) < _NAMED and (np.hypot(*(self.tips[named] - self.tips[j]).T) > 0.12 * lengths.max()).all():
                named.append(j)
        return named

    def draw(self, axes: Axes) -> tuple[list[Name], Matrix]:
        """Return the names still to be placed, and the spots along the arrows that they should leave uncovered."""
        if len(self.named) < len(self.tips):
            rest = self.tips[strongest(np.hypot(*self.tips.T), _FAINT_UP_TO)]
            lines = np.stack([np.zeros_like(rest), rest, np.full_like(rest, np.nan)], axis=1).reshape(-1, 2)
            axes.plot(*lines.T, color=FAINT, linewidth=0.4, alpha=0.7, zorder=1.6)
            caption = f"{len(self.named)} of the strongest of {len(self.tips):,} features are named"
            axes.set_xlabel(f"{axes.get_xlabel()}\n{caption}")
        names = [Name(self.features[j], self.tips[j, 0], self.tips[j, 1], outward=True) for j in self.named]
        names += [Name(n, x, y, _SUPPLEMENTARY, True) for n, (x, y) in zip(self.others, self.other_tips, strict=True)]
        for number, name in enumerate(names):
            dashes = "-" if number < len(self.named) else (0, (4, 2))
            axes.plot(
                [0, 0.97 * name.x], [0, 0.97 * name.y], color=name.colour, linewidth=0.9, linestyle=dashes, zorder=3
            )
            head = {"arrowstyle": "-|>", "color": name.colour, "shrinkA": 0, "shrinkB": 0, "mutation_scale": 9, "lw": 0}
            axes.annotate("", (name.x, name.y), (0.97 * name.x, 0.97 * name.y), arrowprops=head, zorder=3)
        if self.others:
            handles = [Line2D([], [], color=INK, lw=0.9), Line2D([], [], color=_SUPPLEMENTARY, lw=0.9, ls=(0, (4, 2)))]
            axes.legend(handles, ["fitted", "supplementary"], loc="lower right", bbox_to_anchor=(1, 1), ncols=2)
        tips = np.array([(name.x, name.y) for name in names])
        return names, np.vstack([share * tips for share in np.linspace(0.2, 1, 30)])


def biplot(study: Study, spec: PlotSpec) -> Figure:
    components = chosen_components(study, spec, "biplot", 2)
    points = find_points(study, components, spec.marker, spec.annotate)
    figure = plane_figure(points, 7.2, spec)
    axes = figure.add_subplot()
    at = draw_scores(axes, study, spec, points, components)
    arrows = _Arrows(study, "scaled", components)
    longest = np.hypot(*arrows.tips.T).max() or 1.0
    stretch = 0.8 * np.percentile(np.hypot(*at.T), 99) / longest
    if arrows.others and not study.model.standardized:
        # Their own units are not the features', so only their direction and correlation are drawn.
        arrows.other_tips = _Arrows(study, "correlation", components).other_tips * longest
    arrows.tips, arrows.other_tips = stretch * arrows.tips, stretch * arrows.other_tips
    names, spots = arrows.draw(axes)
    axes.set_xlabel(f"{axes.get_xlabel()}; arrows are V√λ × {stretch:.3g}")
    axes.margins(0.12)
    add_key(figure, axes, points.colours, points.shapes)
    place_names(figure, axes, names, np.vstack([spots, at[:: len(at) // 600 + 1]]))
    name_points(figure, axes, study, spec, points, at)
    return figure


def circle(study: Study, spec: PlotSpec) -> Figure:
    components = chosen_components(study, spec, "circle", 2)
    figure = new_figure((5.8, 5.2))
    axes = figure.add_subplot(aspect="equal", xlim=(-1.5, 1.5), ylim=(-1.25, 1.25))
    axes.set(xticks=np.linspace(-1, 1, 5), yticks=np.linspace(-1, 1, 5))
    axes.set_xlabel(f"Correlation with {axis_title(study.model, components[0])}")
    axes.set_ylabel(f"Correlation with {axis_title(study.model, components[1])}")
    axes.add_patch(Circle((0, 0), 1, fill=False, color="#888888", linewidth=0.7))
    axes.axhline(0, color=FAINT, linewidth=0.5)
    axes.axvline(0, color=FAINT, linewidth=0.5)
    place_names(figure, axes, *_Arrows(study, "correlation", components).draw(axes))
    return figure
