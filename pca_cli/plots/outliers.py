"""T² against Q, with both limits."""

import numpy as np
from matplotlib.axis import Axis
from matplotlib.figure import Figure

from pca_cli.analysis.limits import Limits
from pca_cli.jacobi.arrays import Vector
from pca_cli.plots.cloud import add_key, draw_cloud
from pca_cli.plots.naming import Name, place_names
from pca_cli.plots.scores import figure_for
from pca_cli.plots.spec import PlotSpec
from pca_cli.plots.style import ACCENT, INK
from pca_cli.workflow.monitoring import Monitor
from pca_cli.workflow.points import Points, find_points
from pca_cli.workflow.study import Study

_MOST_NAMES, _IN_A_CROWD = 20, 8
_SQUASHED = 10  # times the limit, past which a linear axis would squash the good rows into a corner


def outliers(study: Study, spec: PlotSpec) -> Figure:
    monitor = Monitor.of(study, spec.alpha)
    return outliers_of(study, spec, find_points(study, [0], spec.marker, spec.annotate, monitor), monitor.limits)


def outliers_of(study: Study, spec: PlotSpec, points: Points, limits: Limits) -> Figure:
    assert points.distances is not None
    (t2, q, ratio), figure = points.distances.T, figure_for(points)
    axes = figure.add_subplot()
    x, x_limit = _along(axes.xaxis, t2, limits.t2, f"Hotelling's T² on {study.model.k} components")
    if limits.q:
        y, y_limit = _along(axes.yaxis, q, limits.q, "Q, the squared residual")
    else:
        y, y_limit = _along(axes.yaxis, points.rows.astype(float), None, "Row (there is no residual, and so no Q)")
    at = np.column_stack([x, y])
    draw_cloud(axes, at, points.colours, points.shapes)
    for draw, position, limit, name in (
        (axes.axvline, x_limit, limits.t2, "T²"),
        (axes.axhline, y_limit, limits.q, "Q"),
    ):
        if position:
            dashes = "--" if name == "Q" else ":"
            draw(position, color=ACCENT, linestyle=dashes, linewidth=1.1, label=f"{name} limit {limit:.4g}")
    if x_limit or y_limit:
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, title=None, borderaxespad=0.2)
        axes.set_title(axes.get_title("left"), loc="left", size=8.5, pad=24)
    axes.set_xlabel(f"{axes.get_xlabel()}; limits at α = {spec.alpha:g}")
    axes.margins(0.1)
    add_key(figure, axes, points.colours, points.shapes)
    flagged = np.flatnonzero(ratio > 1)
    worst = flagged[
        np.argsort(-ratio[flagged], kind="stable")[: _MOST_NAMES if len(flagged) <= _MOST_NAMES else _IN_A_CROWD]
    ]
    axes.scatter(x[worst], y[worst], s=46, facecolors="none", edgecolors=INK, linewidths=0.6, zorder=3)
    # A name that many rows share, such as a species, does not say which row this is.
    telling = spec.annotate is not None or len(set(points.names.values())) > len(points.names) / 2
    names = [Name((telling and points.names.get(i)) or str(points.rows[i]), *at[i]) for i in worst.tolist()]
    spots = np.vstack([at[:: len(at) // 2500 + 1], at[worst].repeat(3, axis=0)])  # a ring counts as a crowd
    if unnamed := place_names(figure, axes, names, spots) + len(flagged) - len(worst):
        study.remarks.append(f"{unnamed:,} more flagged rows are not named. `pcactl outliers` lists them all.")
    return figure


def _along(axis: Axis, values: Vector, limit: float | None, title: str) -> tuple[Vector, float | None]:
    """Positions for the values and the limit. They are transformed here, since a density image needs linear axes."""
    axis.set_label_text(title)
    if not limit or values.max() <= _SQUASHED * limit:
        return values, limit
    low, high = np.floor(np.log10(limit)), np.log10(values.max())
    ticks = np.append(0, 10.0 ** np.arange(low, high, np.ceil((high - low) / 6)))
    axis.set_ticks(np.arcsinh(3 * (ticks / limit)), [f"{tick:g}" for tick in ticks])
    axis.set_label_text(f"{title} (log-like scale)")
    return np.arcsinh(np.minimum(values / limit, 1e300) * 3), float(np.arcsinh(3))
