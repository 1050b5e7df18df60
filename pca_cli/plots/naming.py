"""Names beside points, placed so that none overlaps another or leaves the axes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pca_cli.jacobi.arrays import Matrix
from pca_cli.plots.style import INK, settle, short

_RINGS = (5, 10, 16, 26, 38, 52)  # points from the named spot
_ANGLES = np.radians([0, 180, 90, 270, 45, 135, 315, 225, 22, 158, 338, 202, 68, 112, 292, 248])
_FONT_SIZE = 7.5
LONGEST_NAME = 22


@dataclass(frozen=True)
class Name:
    text: str
    x: float
    y: float
    colour: str = INK
    outward: bool = False  # an arrow's tip: bold, and on the side away from the origin


def place_names(figure: Figure, axes: Axes, names: Sequence[Name], avoid: Matrix) -> int:
    """Earlier names get the better places. Return how many found none. `avoid` holds spots to leave uncovered."""
    if not names:
        return 0
    settle(figure)
    pixel, frame = figure.dpi / 72, axes.get_window_extent()
    spots = axes.transData.transform(avoid[:: len(avoid) // 3000 + 1]).reshape(-1, 2)
    taken = np.array([text.get_window_extent().extents for text in axes.texts if text.get_text()]).reshape(-1, 4)
    rings, angles = (grid.ravel() for grid in np.meshgrid(_RINGS, _ANGLES, indexing="ij"))
    ways = np.column_stack([np.cos(angles), np.sin(angles)])
    unplaced = 0
    for name in names:
        text = axes.text(
            name.x,
            name.y,
            short(name.text, LONGEST_NAME),
            size=_FONT_SIZE,
            zorder=4,
            weight="bold" if name.outward else "normal",
            color=name.colour,
            ha="center",
            va="center",
        )
        half = np.array(text.get_window_extent().size) / 2 + [pixel, 0.3 * pixel]
        anchor = axes.transData.transform((name.x, name.y))
        edges = anchor + ways * rings[:, None] * pixel
        centres = edges + half * np.clip(2 * ways, -1, 1)
        low, high = centres - half, centres + half
        free = (low >= frame.min).all(axis=1) & (high <= frame.max).all(axis=1)
        free &= ~((low[:, None] < taken[:, 2:]) & (high[:, None] > taken[:, :2])).all(axis=2).any(axis=1)
        if not free.any():
            text.remove()
            unplaced += 1
            continue
        covered = (abs(spots - centres[:, None]) < half + 2 * pixel).all(axis=2).sum(axis=1)
        cost = rings + 14.0 * np.minimum(covered, 3)
        if name.outward:
            away = anchor - axes.transData.transform((0, 0))
            cost -= 5 * ways @ away / (np.linalg.norm(away) or 1)
        best = int(np.argmin(np.where(free, cost, np.inf)))
        to_data = axes.transData.inverted().transform
        text.set_position(tuple(to_data(centres[best])))
        taken = np.vstack([taken, [*low[best], *high[best]]])
        if covered[best] > 0 and len(avoid) > 100:
            text.set_bbox({"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 0.6})
        if rings[best] > _RINGS[0]:
            line = np.array([(name.x, name.y), to_data(edges[best])])
            axes.plot(*line.T, color="#777777", linewidth=0.4, scalex=False, scaley=False, zorder=2.5)
    return unplaced
