"""The kinds of figure and their options."""

import re
from dataclasses import dataclass
from typing import Annotated, Literal

from pca_cli.analysis.kinds import DEFAULT_ALPHA, Alpha
from pca_cli.errors import UsageError
from pca_cli.options import NO_ITEM, NO_ITEMS, Help, Item, Items, Options

Kind = Literal[
    "scores", "scores3d", "biplot", "circle", "loadings", "variance",
    "convergence", "pairs", "outliers", "overview", "components", "reconstruction",
]  # fmt: skip

DRAWING = "Drawing"
_LEAST_COMPONENTS: dict[Kind, int] = {"scores3d": 3, "overview": 3, "components": 11}


@dataclass(frozen=True, kw_only=True)
class PlotSpec(Options):
    pcs: Annotated[Items, Help(DRAWING, "I,J", "The components to draw, such as 2,3.")] = NO_ITEMS
    marker: Annotated[Item, Help(DRAWING, "COL", "Shape the points by this column.")] = NO_ITEM
    ellipses: Annotated[bool, Help(DRAWING, None, "Draw each group's 95% ellipse.")] = False
    annotate: Annotated[Item, Help(DRAWING, "COL", "Name the points by this column.")] = NO_ITEM
    shape: Annotated[str | None, Help(DRAWING, "HxW", "Each row is an image this high and wide, such as 8x8.")] = None
    dpi: Annotated[int, Help(DRAWING, "N", "Dots per inch. Default 300.")] = 300
    alpha: Alpha = DEFAULT_ALPHA

    def check(self) -> None:
        pcs = ",".join(self.pcs)
        number = r" *[1-9][0-9]{0,5} *"
        if self.pcs and not (re.fullmatch(f"{number}(,{number})*", pcs) and len(set(self.chosen)) == len(self.chosen)):
            raise UsageError(f"--pcs takes different components, such as 2,3; not {pcs!r}.")
        if self.shape is not None and not re.fullmatch(f"{number}[xX×]{number}", self.shape):
            raise UsageError(f"--shape takes a height and a width, such as 8x8; not {self.shape!r}.")
        if not 30 <= self.dpi <= 1200:
            raise UsageError(f"--dpi must be from 30 to 1200, not {self.dpi}.")

    @property
    def chosen(self) -> list[int]:
        """--pcs, from 0."""
        return [int(item) - 1 for item in ",".join(self.pcs).split(",")] if self.pcs else []

    @property
    def image(self) -> tuple[int, ...] | None:
        return tuple(map(int, re.split("[xX×]", self.shape))) if self.shape else None

    def components_wanted(self, kind: Kind) -> int:
        return max(self.chosen) + 1 if self.pcs else _LEAST_COMPONENTS.get(kind, 0)
