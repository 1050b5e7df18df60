"""The preparing and fitting options, and the one home of their defaults."""

from dataclasses import dataclass
from numbers import Integral
from typing import Literal, get_args

from pca_cli.errors import UsageError
from pca_cli.jacobi.settings import Order, Settings

Route = Literal["evd", "svd"]
RouteChoice = Literal["auto", "evd", "svd"]
Missing = Literal["drop", "mean", "iterative", "error"]
Normalize = Literal["total", "l2", "snv"]

DEFAULT_K = 2


@dataclass(frozen=True)
class FitSpec:
    # Preparing, in this order.
    missing: Missing = "drop"
    normalize: Normalize | None = None
    log2: bool = False
    top: int | None = None
    center: bool = True
    standardize: bool = False
    # Fitting.
    route: RouteChoice = "auto"
    k: int | None = None
    variance: float | None = None
    ddof: int = 0
    whiten: bool = False
    order: Order | None = None
    tol: float = Settings.tol
    max_rounds: int | None = None
    warm_start: bool = True

    def __post_init__(self) -> None:
        for flag, word, allowed in [
            ("--missing", self.missing, get_args(Missing)),
            ("--normalize", self.normalize, get_args(Normalize)),
            ("--route", self.route, get_args(RouteChoice)),
            ("--order", self.order, get_args(Order)),
        ]:
            if word is not None and word not in allowed:
                raise UsageError(f"{flag} must be one of {', '.join(allowed)}, not {word!r}.")
        for flag, count, least in [
            ("-k", self.k, 1),
            ("--top", self.top, 1),
            ("--max-rounds", self.max_rounds, 1),
            ("--ddof", self.ddof, 0),
        ]:
            if count is not None and not (isinstance(count, Integral) and count >= least):
                raise UsageError(f"{flag} must be a whole number from {least} up, not {count!r}.")
        if self.variance is not None and not 0 < self.variance <= 1:
            raise UsageError(f"--variance is a share above 0 and at most 1, such as 0.95, not {self.variance}.")
        if self.variance is not None and self.k is not None:
            raise UsageError("-k and --variance both set the number of components. Give one of them.")
        if not 0 < self.tol < 1:
            raise UsageError(f"--tol must lie between 0 and 1, not {self.tol}.")
