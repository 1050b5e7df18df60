"""T² against Q, with both limits."""

from dataclasses import replace

import numpy as np
from matplotlib.axis import Axis
from matplotlib.figure import Figure

from pca_cli.jacobi.arrays import Vector
from pca_cli.plots.cloud import add_caption, add_key, draw_cloud, figure_for
from pca_cli.plots.figure import is_narrow
from pca_cli.plots.naming import Name, place_names
from pca_cli.plots.scores import wanted_by
from pca_cli.plots.spec import PlotSpec
from pca_cli.plots.style import ink
from pca_cli.wording import counted
from pca_cli.workflow.monitoring import Monitor
from pca_cli.workflow.points import Points, find_points
from pca_cli.workflow.study import Study

_MOST_NAMES, _IN_A_CROWD = 20, 8
SQUASHED = 10  # times the limit, past which a linear axis would squash the good rows into a corner


def outliers(study: Study, spec: PlotSpec) -> Figure:
    monitor = Monitor.of(study, spec.alpha)
    points = find_points(study, [0], replace(wanted_by(spec), names=True, monitor=monitor))
    return outliers_of(monitor, spec, points, study.remarks)


def outliers_of(monitor: Monitor, spec: PlotSpec, points: Points, notes: list[str]) -> Figure:
    assert points.distances is not None
    limits, figure = monitor.limits, figure_for(spec, points)
    t2, q, ratio = *points.distances[:, :2].T, points.distances[:, 2:].max(axis=1)
    axes, narrow = figure.add_subplot(), is_narrow(figure)
    title = "T²" if narrow else f"Hotelling's T² on {counted(monitor.model.k, 'component')}"
    x, x_limit = _along(axes.xaxis, t2, limits.t2, title)
    if limits.q:
        y, y_limit = _along(axes.yaxis, q, limits.q, "Q" if narrow else "Q, the squared residual")
    else:
        y, y_limit = _along(axes.yaxis, points.rows.astype(float), None, "Row (no residual, so no Q)")
    at = np.column_stack([x, y])
    draw_cloud(axes, at, points.colours, points.shapes)
    said = []
    if x_limit:
        axes.axvline(x_limit, color=ink(), linestyle=":", linewidth=1)
        said.append(f"T² {limits.t2:.4g}")
    if y_limit:
        axes.axhline(y_limit, color=ink(), linestyle=":", linewidth=1)
        said.append(f"Q {limits.q:.4g}")
    if said:
        add_caption(axes, f"Limits at α = {spec.alpha:g}: {', '.join(said)}")
    axes.margins(0.1)
    add_key(figure, axes, points.colours, points.shapes)
    flagged = np.flatnonzero(ratio > 1)
    usual = _MOST_NAMES if len(flagged) <= _MOST_NAMES else _IN_A_CROWD
    worst = flagged[np.argsort(-ratio[flagged], kind="stable")[: usual if spec.names is None else spec.names]]
    axes.scatter(x[worst], y[worst], s=46, facecolors="none", edgecolors=ink(), linewidths=0.6, zorder=3)
    # A name that many rows share, such as a species, does not say which row this is.
    telling = spec.annotate is not None or points.names_tell
    texts = points.texts(worst) if telling else map(str, points.rows[worst])
    names = [Name(text, *at[i]) for text, i in zip(texts, worst.tolist(), strict=True)]
    if unnamed := place_names(figure, axes, names, at) + len(flagged) - len(worst):
        notes.append(f"{unnamed:,} more flagged rows are not named. `pcactl outliers` lists them all.")
    return figure


def _along(axis: Axis, values: Vector, limit: float | None, title: str) -> tuple[Vector, float | None]:
    """Positions for the values and the limit. They are transformed here, since a density image needs linear axes."""
    axis.set_label_text(title)
    if not limit or values.max() <= SQUASHED * limit:
        return values, limit
    low, high = np.floor(np.log10(limit)), np.log10(values.max())
    ticks = np.append(0, 10.0 ** np.arange(low, high, np.ceil((high - low) / 6)))
    axis.set_ticks(np.arcsinh(3 * (ticks / limit)), [f"{tick:g}" for tick in ticks])
    axis.set_label_text(f"{title} (log-like scale)")
    return np.arcsinh(np.minimum(values / limit, 1e300) * 3), float(np.arcsinh(3))
