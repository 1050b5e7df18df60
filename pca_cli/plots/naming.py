"""Names beside points, which textalloc keeps clear of each other, of the points and of the arrows."""

import io
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from typing import Any

import numpy as np
import textalloc
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from pca_cli.jacobi.arrays import Matrix
from pca_cli.plots.figure import settle
from pca_cli.plots.labels import short
from pca_cli.plots.style import GREY, ink, paper

LONGEST_NAME = 22
_SIZE = 0.75  # of the font size
# In points: the room around a name, its least and greatest distance from its spot, and a marker's radius.
_MARGIN, _NEAREST, _FURTHEST, _MARKER = 2.5, 5, 80, 1.5
_CANDIDATES = 700  # places tried for each name
_CROWD = 300  # points, among which a name can find no clear ground


@dataclass(frozen=True)
class Name:
    text: str
    x: float
    y: float
    colour: str | None = None
    bold: bool = False  # a feature's or a group's, which may cover points if it must


def place_names(figure: Figure, axes: Axes, names: Sequence[Name], points: Matrix, tips: Matrix | None = None) -> int:
    """Earlier names get the better places. Return how many found none. `tips` end arrows from the origin."""
    if not names:
        return 0
    settle(figure)
    arrows = [] if tips is None else [np.array([(0, 0), tip]) for tip in tips]
    own = np.array([(name.x, name.y) for name in names])
    if len(points) > _CROWD:
        return len(_placed(axes, names, own, arrows, backed=True))
    # Those that matter most get a second try before the others have their first.
    bold = _placed(axes, [name for name in names if name.bold], np.vstack([points, own]), arrows)
    bold = _placed(axes, bold, own, arrows, backed=True)
    return len(bold) + len(_placed(axes, [name for name in names if not name.bold], np.vstack([points, own]), arrows))


def _placed(axes: Axes, names: Sequence[Name], points: Matrix, lines: list[Matrix], backed: bool = False) -> list[Name]:
    """Return the names that are left over."""
    if not names:
        return []
    to_data, pixel = axes.transData.inverted().transform, axes.figure.dpi / 72
    # textalloc knows only its own call's names, so earlier ones become lines: a frame and its diagonals.
    boxes = (text.get_window_extent().corners() for text in axes.texts if text.get_text())
    lines = [*lines, *(to_data(corners[[0, 1, 3, 2, 0, 3, 1, 2]]) for corners in boxes)]
    clear_of: dict[str, Any] = {f"{axis}_lines": [line[:, i] for line in lines] or None for i, axis in enumerate("xy")}
    clear_of["scatter_sizes"] = np.full(len(points), _MARKER * pixel)
    point = pixel / axes.get_window_extent().width
    with redirect_stdout(io.StringIO()):  # it prints when no name finds room, and stdout may be the figure
        _, leads, texts, _ = textalloc.allocate(
            axes,
            [name.x for name in names],
            [name.y for name in names],
            [short(name.text, LONGEST_NAME) for name in names],
            x_scatter=points[:, 0],
            y_scatter=points[:, 1],
            textsize=_SIZE * rcParams["font.size"],
            fontweight=["bold" if name.bold else "normal" for name in names],
            textcolor=[name.colour or ink() for name in names],
            margin=_MARGIN * point,
            min_distance=_NEAREST * point,
            max_distance=_FURTHEST * point,
            nbr_candidates=_CANDIDATES,
            draw_all=False,
            draw_lines=False,
            va="bottom",
            zorder=4,
            **clear_of,
        )
    for lead, text in zip(leads, texts, strict=True):
        if isinstance(text, Text) and backed:
            text.set_bbox({"facecolor": paper(), "alpha": 0.8, "linewidth": 0, "pad": 0.6})
        if text and lead:  # however short, since another point may lie as near
            axes.plot(*lead[:2], color=GREY, linewidth=0.4, scalex=False, scaley=False, zorder=1.8)
    return [name for name, text in zip(names, texts, strict=True) if text is None]
