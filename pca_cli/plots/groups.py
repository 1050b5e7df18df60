"""Groups among the scores: their ellipses and their centroids."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes

from pca_cli.analysis.ellipses import COVERAGE, LEAST_ROWS, ellipse
from pca_cli.analysis.loadings import level_centroids, strongest
from pca_cli.jacobi.arrays import Matrix, Vector
from pca_cli.plots.cloud import Colours, add_caption
from pca_cli.plots.labels import short_names
from pca_cli.plots.naming import LONGEST_NAME, Name
from pca_cli.plots.style import colour_of, ink, paper
from pca_cli.wording import listed
from pca_cli.workflow.colouring import Groups
from pca_cli.workflow.study import Study

SUPPLEMENTARY = "#882255"
_MOST_NAMED = 30


def _members(at: Matrix, colours: Colours) -> dict[str, Matrix]:
    if not isinstance(colours, Groups):
        return {"all rows": at}
    return {name: at[colours.codes == group] for group, name in enumerate(colours.names)}


def draw_ellipses(axes: Axes, at: Matrix, colours: Colours, notes: list[str]) -> None:
    too_small = []
    for group, (name, members) in enumerate(_members(at, colours).items()):
        if (outline := ellipse(members)) is None:
            too_small.append(name)
        else:
            colour = colour_of(group)
            axes.fill(*outline.T, facecolor=(colour, 0.07), edgecolor=colour, linewidth=0.9, zorder=2.2)
    caption = f"Ellipses: {COVERAGE:.0%} of a group's new rows"
    if too_small:
        notes.append(f"Too small for an ellipse, which takes {LEAST_ROWS} rows: {listed(too_small)}.")
        caption += f"; none for groups of under {LEAST_ROWS}"
    add_caption(axes, caption)


def draw_centroids(axes: Axes, at: Matrix, colours: Colours) -> list[Name]:
    """Of the groups that colour the points. Return their names, which are still to be placed."""
    means = {name: members.mean(axis=0) for name, members in _members(at, colours).items()}
    paints = [colour_of(group) for group in range(len(means))]
    x, y = np.transpose(list(means.values()))
    axes.scatter(x, y, c=paints, s=70, marker="X", edgecolors=ink(), lw=0.8, zorder=3.2)
    return [Name(name, x, y, bold=True) for name, (x, y) in means.items()]


def draw_levels(axes: Axes, study: Study, components: list[int], drawn: str | None = None) -> list[Name]:
    """The mean scores of each fitted level, and of each supplementary group but those of the column `drawn`."""
    fitted = level_centroids(study.model) if study.model.preparation.levels.count else {}
    others = {
        f"{found.column}={level}": centroid
        for found in study.supplementary
        for level, centroid in (found.centroids or {}).items()
        if found.column != drawn
    }
    return [
        *mark_levels(axes, {name: at[components] for name, at in others.items()}, SUPPLEMENTARY, "D", study.remarks),
        *mark_levels(axes, {name: at[components] for name, at in fitted.items()}, ink(), "s", study.remarks),
    ]


def mark_levels(axes: Axes, levels: Mapping[str, Vector], colour: str, marker: str, notes: list[str]) -> list[Name]:
    if not levels:
        return []
    at, names = np.array(list(levels.values())), short_names(list(levels), LONGEST_NAME)
    axes.scatter(at[:, 0], at[:, 1], c=colour, s=26, marker=marker, edgecolors=paper(), linewidths=0.6, zorder=3.1)
    if len(levels) > _MOST_NAMED:
        notes.append(f"Of {len(levels):,} levels, the {_MOST_NAMED} furthest from the centre are named.")
    return [Name(names[i], at[i, 0], at[i, 1], colour, True) for i in strongest(np.hypot(*at.T), _MOST_NAMED).tolist()]
