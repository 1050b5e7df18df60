"""A heat map of the carried columns against the components."""

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, to_rgb
from matplotlib.figure import Figure

from pca_cli.errors import DataError
from pca_cli.plots.components import leading_components
from pca_cli.plots.figure import new_figure, wrapped
from pca_cli.plots.labels import short_names
from pca_cli.plots.spec import PlotSpec
from pca_cli.plots.style import colour_of
from pca_cli.workflow.study import Study

_MOST_COMPONENTS = 12
_STARS = (0.05, 0.01, 0.001)
_LUMINANCE = np.array([0.299, 0.587, 0.114])


def associations(study: Study, spec: PlotSpec) -> Figure:
    model = study.model
    components = leading_components(study, spec, "associations", _MOST_COMPONENTS)
    if not (columns := study.associations):
        raise DataError(
            f"{study.source} has no carried column of groups or numbers to relate to the components.\n"
            "Name some with --supplementary, or join them with --samples."
        )
    names = short_names([found.column for found in columns])
    names = [f"{name} ({'r²' if one.centroids is None else 'η²'})" for name, one in zip(names, columns, strict=True)]
    r2, p = (np.array([getattr(found, name) for found in columns])[:, components] for name in ("r2", "p"))
    width = max(1.4 + 0.07 * max(map(len, names)) + 0.68 * len(components), 4.2)
    figure = new_figure(spec, (width, max(1.2 + 0.34 * len(columns), 2.4)))
    axes = figure.add_subplot()
    shades = LinearSegmentedColormap.from_list("shares", ["white", colour_of(0)])
    cells = axes.pcolormesh(r2, cmap=shades, vmin=0, vmax=1, edgecolors="white", linewidth=1)
    for (i, j), share in np.ndenumerate(r2):
        stars = "".join("*" for level in _STARS if p[i, j] < level)
        colour = "white" if _LUMINANCE @ to_rgb(shades(share)) < 0.5 else "black"
        axes.text(j + 0.5, i + 0.5, f"{share:.2f}{stars}", ha="center", va="center", color=colour, size="small")
    axes.set_xticks(np.arange(len(components)) + 0.5, [f"{model.names[j]}\n{model.shares[j]:.1%}" for j in components])
    axes.set_yticks(np.arange(len(names)) + 0.5, names)
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.set_xlabel(wrapped(figure, ", ".join(f"{'*' * n} p < {p:g}" for n, p in enumerate(_STARS, 1))), size="small")
    figure.colorbar(cells, ax=axes, label="Share explained", aspect=14)
    return figure
