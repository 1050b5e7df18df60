"""One Jacobi rotation: the rows in the pivot's plane, before and after."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch
from matplotlib.path import Path

from pca_cli.analysis.ellipses import outline
from pca_cli.jacobi.arrays import Matrix
from pca_cli.plots.cloud import add_key, draw_cloud
from pca_cli.plots.figure import new_figure, wrapped
from pca_cli.plots.labels import short
from pca_cli.plots.spec import PlotSpec
from pca_cli.plots.style import FAINT, ink, paper
from pca_cli.workflow.points import Wanted, find_points
from pca_cli.workflow.study import Study
from pca_cli.workflow.turning import Turn, turn_in_round

_RADIUS = 2  # of the ellipse, in sd
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def rotation(study: Study, spec: PlotSpec) -> Figure:
    points = find_points(study, [0], Wanted(spec.marker, sample=True)) if study.has_rows else None
    turn = turn_in_round(study, points.sample_values if points else None, spec.round, spec.angle)
    colours = points.colours.take(points.sample) if points and points.colours else None
    shapes = points.shapes.take(points.sample) if points and points.shapes else None
    theta, (p, q) = turn.pivot.theta, (turn.pivot.p + 1, turn.pivot.q + 1)
    caption = f"Round {spec.round} turns the plane of columns {p} and {q} by θ = {theta:.6f} rad = "
    figure = new_figure(spec, (8.2 if colours else 7.0, 4.1), f"{caption}{math.degrees(theta):.2f}°")
    panels = figure.subplots(1, 2)
    spread = _RADIUS * math.sqrt(np.trace(turn.covariances[0]))
    reach = 1.12 * max(spread, np.hypot(*turn.rows[0].T).max(initial=0))
    entry = "a" + (f"{p}{q}" if q < 10 else f"{p},{q}").translate(_SUBSCRIPTS)
    for axes, when, rows, a in zip(panels, ("Before", "After"), turn.rows, turn.covariances, strict=True):
        axes.set(aspect="equal", xlim=(-reach, reach), ylim=(-reach, reach))
        axes.set_title(wrapped(figure, f"{when}: covariance {entry} = {_number(a[0, 1])}", 0.42))
        for axis, column, variance in zip((axes.xaxis, axes.yaxis), (p, q), np.diag(a), strict=True):
            name = turn.features.get(column - 1) if when == "Before" else None
            label = f"Column {column}" + (f": {short(name, 20)}" if name else "")
            axis.set_label_text(f"{label}\nvariance {_number(variance)}", size="small")
        axes.axhline(0, color=FAINT, linewidth=0.5, zorder=1)
        axes.axvline(0, color=FAINT, linewidth=0.5, zorder=1)
        if len(rows):
            draw_cloud(axes, rows, colours, shapes, shrink=0.6)
        axes.plot(*outline(np.zeros(2), a, _RADIUS).T, color=ink(), linewidth=0.9, zorder=3)
    _draw_angle(panels[0], panels[1], turn, reach)
    add_key(figure, list(panels), colours, shapes)
    return figure


def _number(value: float) -> str:
    return "0" if not value else f"{value:.6f}" if 1e-4 <= abs(value) < 1e6 else f"{value:.6e}"


def _draw_angle(before: Axes, after: Axes, turn: Turn, reach: float) -> None:
    """The ellipse's long axis in both panels, and the arc from where it lies to where it goes."""
    variances, theta = np.diag(turn.covariances[1]), turn.pivot.theta
    end = math.pi / 2 if variances[1] > variances[0] else 0.0
    for axes, angle in ((before, end - theta), (after, end)):
        axes.plot(*(reach * _unit(np.array([angle, angle + math.pi]))).T, color=ink(), linewidth=0.7, linestyle="--")
    arc = Path(0.8 * reach * _unit(np.linspace(end - theta, end, 40)))
    before.add_patch(FancyArrowPatch(path=arc, arrowstyle="-|>", mutation_scale=11, color=ink(), lw=1, zorder=4))
    ((x, y),) = 0.98 * reach * _unit(np.array([end - theta / 2]))
    backing = {"facecolor": paper(), "alpha": 0.8, "linewidth": 0, "pad": 1}
    before.text(x, y, f"θ = {math.degrees(theta):.2f}°", ha="center", va="center", size="small", bbox=backing, zorder=5)


def _unit(angles: Matrix) -> Matrix:
    return np.column_stack([np.cos(angles), np.sin(angles)])
