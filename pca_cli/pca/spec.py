"""The preparing and fitting options, and the one home of their defaults."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pca_cli.errors import UsageError
from pca_cli.jacobi.settings import Order, Settings
from pca_cli.options import FITTING, PREPARING, Help, Options

Route = Literal["evd", "svd"]
RouteChoice = Literal["auto", "evd", "svd"]
Missing = Literal["drop", "mean", "iterative", "error"]
Normalize = Literal["total", "l2", "snv"]
RotationMethod = Literal["varimax", "promax", "oblimin"]

DEFAULT_K = 2


@dataclass(frozen=True, kw_only=True)
class FitSpec(Options):
    missing: Annotated[
        Missing, Help(PREPARING, "HOW", "For missing cells: drop the row (default), mean, iterative or error.")
    ] = "drop"
    normalize: Annotated[
        Normalize | None, Help(PREPARING, "HOW", "Scale each row: total (to a million), l2 or snv.")
    ] = None
    log2: Annotated[bool, Help(PREPARING, None, "Take log2(x + 1).")] = False
    top: Annotated[int | None, Help(PREPARING, "N", "Keep the N features of most variance.", least=1)] = None
    center: Annotated[
        bool, Help(PREPARING, None, "Subtract the mean (default), or do not.", "--center/--no-center")
    ] = True
    standardize: Annotated[bool, Help(PREPARING, None, "Divide each feature by its sd.")] = False

    k: Annotated[int | None, Help(FITTING, "N", "Keep N components. Default 2.", "-k", least=1)] = None
    variance: Annotated[
        float | None, Help(FITTING, "SHARE", "Keep the fewest that reach this share, such as 0.95.")
    ] = None
    robust: Annotated[
        bool | None,
        Help(FITTING, None, "Fit only the rows that follow the bulk. Default for outliers.", "--robust/--no-robust"),
    ] = None
    route: Annotated[RouteChoice, Help(FITTING, "ROUTE", "auto (default), evd (the covariance) or svd (the data).")] = (
        "auto"
    )
    rotate: Annotated[
        RotationMethod | None, Help(FITTING, "HOW", "Rotate the kept components: varimax, promax or oblimin.")
    ] = None
    whiten: Annotated[bool, Help(FITTING, None, "Scale the scores to unit variance.")] = False
    ddof: Annotated[int, Help(FITTING, "N", "Divide by n − N. Default 0; R and scikit-learn use 1.", least=0)] = 0
    sample_size: Annotated[int | None, Help(FITTING, "N", "The number of rows behind a --matrix.", least=2)] = None
    order: Annotated[Order | None, Help(FITTING, "ORDER", "The pivot order: largest or cyclic.")] = None
    tol: Annotated[float, Help(FITTING, "X", "The relative tolerance. Default 1e-12.")] = Settings.tol
    max_rounds: Annotated[int | None, Help(FITTING, "N", "Fail if round N has not converged.", least=1)] = None
    warm_start: Annotated[
        bool, Help(FITTING, None, "Start a large solve from LAPACK's basis (default).", "--warm-start/--no-warm-start")
    ] = True

    def check(self) -> None:
        if self.variance is not None and not 0 < self.variance <= 1:
            raise UsageError(f"--variance is a share above 0 and at most 1, such as 0.95, not {self.variance}.")
        if self.variance is not None and self.k is not None:
            raise UsageError("-k and --variance both set the number of components. Give one of them.")
        if not 0 < self.tol < 1:
            raise UsageError(f"--tol must lie between 0 and 1, not {self.tol}.")
