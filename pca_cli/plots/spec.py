"""The kinds of figure and their options."""

import re
from dataclasses import dataclass
from typing import Annotated, Literal

from pca_cli.analysis.kinds import DEFAULT_ALPHA, Alpha
from pca_cli.errors import UsageError
from pca_cli.jacobi.settings import Angle
from pca_cli.options import NO_ITEM, NO_ITEMS, Help, Item, Items, Options

Kind = Literal[
    "scores", "scores3d", "biplot", "circle", "loadings", "associations", "variance",
    "convergence", "rotation", "pairs", "outliers", "overview", "components", "reconstruction",
]  # fmt: skip

DRAWING, LOOK = "Drawing", "Look"
MOST_NAMES = 200  # more cannot be read, and take seconds to place
ROWLESS: tuple[Kind, ...] = ("variance", "loadings", "circle", "convergence", "rotation")

_OF_A_PLANE: tuple[Kind, ...] = ("scores", "biplot", "overview")
# The options that only some kinds have a use for.
_USED_BY: dict[str, tuple[Kind, ...]] = {
    "pcs": (*_OF_A_PLANE, "scores3d", "circle", "loadings", "associations", "components"),
    "marker": (*_OF_A_PLANE, "scores3d", "pairs", "outliers", "rotation"),
    "ellipses": _OF_A_PLANE,
    "centroids": _OF_A_PLANE,
    "free_axes": _OF_A_PLANE,
    "annotate": (*_OF_A_PLANE, "outliers"),
    "names": (*_OF_A_PLANE, "outliers", "circle", "loadings"),
    "shape": ("components", "reconstruction"),
    "round": ("rotation",),
    "angle": ("rotation",),
}
_USUAL_COMPONENTS: dict[Kind, int] = {"scores3d": 3, "overview": 3, "associations": 5, "components": 11}

_LENGTH = r"\s*(\d+\.?\d*|\.\d+)\s*"
_SIZE = re.compile(rf"{_LENGTH}(mm|cm|in)?\s*[x×]{_LENGTH}(mm|cm|in)?\s*", re.IGNORECASE | re.ASCII)
_AN_INCH = {"in": 1, "cm": 2.54, "mm": 25.4}
_SIDES = (1, 50)  # inches: from the least that holds two axes, to a poster


@dataclass(frozen=True, kw_only=True)
class PlotSpec(Options):
    pcs: Annotated[Items, Help(DRAWING, "I,J", "The components to draw, such as 2,3.")] = NO_ITEMS
    marker: Annotated[Item, Help(DRAWING, "COL", "Shape the points by this column.")] = NO_ITEM
    ellipses: Annotated[bool, Help(DRAWING, None, "Outline where 95% of each group's new rows would fall.")] = False
    centroids: Annotated[bool, Help(DRAWING, None, "Mark and name each group's mean.")] = False
    annotate: Annotated[Item, Help(DRAWING, "COL", "Name the points by this column.")] = NO_ITEM
    names: Annotated[int | None, Help(DRAWING, "N", "Name only the N points that contribute most.", least=0)] = None
    free_axes: Annotated[bool, Help(DRAWING, None, "Let each axis of the scores have its own scale.")] = False
    shape: Annotated[str | None, Help(DRAWING, "HxW", "Each row is an image this high and wide, such as 8x8.")] = None
    round: Annotated[int, Help(DRAWING, "N", "The round that `rotation` shows. Default 1.", least=1)] = 1
    angle: Annotated[Angle, Help(DRAWING, "RULE", "For `rotation`: atan2 (default), or small.")] = "atan2"
    alpha: Alpha = DEFAULT_ALPHA

    title: Annotated[str | None, Help(LOOK, "TEXT", "A title, shown as it is typed.")] = None
    size: Annotated[str | None, Help(LOOK, "WxH", "In inches, or with mm or cm after it, such as 89x70mm.")] = None
    style: Annotated[Item, Help(LOOK, "FILE", "A matplotlib style sheet, for fonts and colours.")] = NO_ITEM
    dpi: Annotated[int, Help(LOOK, "N", "Dots per inch. Default 300.")] = 300

    def check(self) -> None:
        pcs = ",".join(self.pcs)
        number = r" *[1-9][0-9]{0,5} *"
        if self.pcs and not (re.fullmatch(f"{number}(,{number})*", pcs) and len(set(self.chosen)) == len(self.chosen)):
            raise UsageError(f"--pcs takes different components, such as 2,3; not {pcs!r}.")
        if self.shape is not None and not re.fullmatch(f"{number}[xX×]{number}", self.shape):
            raise UsageError(f"--shape takes a height and a width, such as 8x8; not {self.shape!r}.")
        if not 30 <= self.dpi <= 1200:
            raise UsageError(f"--dpi must be from 30 to 1200, not {self.dpi}.")
        if (self.names or 0) > MOST_NAMES:
            raise UsageError(f"--names must be at most {MOST_NAMES}, not {self.names}.\nThe report names every point.")
        if (inches := self.inches) and not all(_SIDES[0] <= side <= _SIDES[1] for side in inches):
            raise UsageError(
                f"--size {self.size} is {inches[0]:.3g} by {inches[1]:.3g} inches, and a side must be from {_SIDES[0]} "
                f"to {_SIDES[1]}.\nFor millimetres, end it with mm, as in 89x70mm."
            )

    @property
    def chosen(self) -> list[int]:
        """--pcs, from 0."""
        return [int(item) - 1 for item in ",".join(self.pcs).split(",")] if self.pcs else []

    @property
    def image(self) -> tuple[int, ...] | None:
        return tuple(map(int, re.split("[xX×]", self.shape))) if self.shape else None

    @property
    def inches(self) -> tuple[float, float] | None:
        if self.size is None:
            return None
        if not (match := _SIZE.fullmatch(self.size.lower())):
            raise UsageError(f"--size takes a width and a height, such as 3.5x3 or 89x70mm; not {self.size!r}.")
        width, own_unit, height, unit = match.groups()
        sides = float(width) / _AN_INCH[own_unit or unit or "in"], float(height) / _AN_INCH[unit or own_unit or "in"]
        # matplotlib truncates to whole pixels, so a quotient just under the true one would lose a line of them.
        return round(sides[0], 9), round(sides[1], 9)

    def components_wanted(self, kind: Kind) -> int:
        return max(self.chosen) + 1 if self.pcs and kind in _USED_BY["pcs"] else _USUAL_COMPONENTS.get(kind, 0)

    def idle(self, kind: Kind) -> list[str]:
        """The flags that were given, and that this kind has no use for."""
        return [flag for name, flag in self.changed(PlotSpec(), *_USED_BY).items() if kind not in _USED_BY[name]]
