"""The choices that a solver leaves open."""

from dataclasses import dataclass
from typing import Literal

Order = Literal["largest", "cyclic"]
Angle = Literal["atan2", "small"]


@dataclass(frozen=True)
class Settings:
    order: Order = "largest"
    tol: float = 1e-12
    angle: Angle = "atan2"
    watch: bool = False  # copy the working matrices into each event
