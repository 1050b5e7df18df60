"""The kinds of figure and their options."""

import re
from dataclasses import dataclass
from typing import Literal

from pca_cli.errors import UsageError

Kind = Literal[
    "scores", "scores3d", "biplot", "circle", "loadings", "variance",
    "convergence", "pairs", "outliers", "overview", "components", "reconstruction",
]  # fmt: skip

DEFAULT_ALPHA = 0.05
_LEAST_COMPONENTS: dict[Kind, int] = {"scores3d": 3, "overview": 3, "components": 11}


@dataclass(frozen=True)
class PlotSpec:
    pcs: str | None = None
    marker: str | None = None
    ellipses: bool = False
    annotate: str | None = None
    shape: str | None = None
    dpi: int = 300
    alpha: float = DEFAULT_ALPHA

    def __post_init__(self) -> None:
        number = r" *[1-9][0-9]{0,5} *"
        if self.pcs is not None and not (
            re.fullmatch(f"{number}(,{number})*", self.pcs) and len(set(self.chosen)) == len(self.chosen)
        ):
            raise UsageError(f"--pcs takes different components, such as 2,3; not {self.pcs!r}.")
        if self.shape is not None and not re.fullmatch(f"{number}[xX×]{number}", self.shape):
            raise UsageError(f"--shape takes a height and a width, such as 8x8; not {self.shape!r}.")
        if not 30 <= self.dpi <= 1200:
            raise UsageError(f"--dpi must be from 30 to 1200, not {self.dpi}.")

    @property
    def chosen(self) -> list[int]:
        """--pcs, from 0."""
        return [int(item) - 1 for item in self.pcs.split(",")] if self.pcs else []

    @property
    def image(self) -> tuple[int, ...] | None:
        return tuple(map(int, re.split("[xX×]", self.shape))) if self.shape else None

    def components_wanted(self, kind: Kind) -> int:
        return max(self.chosen) + 1 if self.pcs else _LEAST_COMPONENTS.get(kind, 0)
