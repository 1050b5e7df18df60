"""The options of `plot` and `report`. Nothing here imports numpy."""

from dataclasses import field
from typing import get_args

from pca_cli.api.options import DEFAULT_DIGITS, Digits, ModelOptions, check_digits, group
from pca_cli.errors import UsageError
from pca_cli.options import Options
from pca_cli.plots.spec import Kind, PlotSpec


@group
class _Figure(Options):
    kind: Kind = field(kw_only=False)


@group
class PlotOptions(PlotSpec, ModelOptions, _Figure):
    def check(self) -> None:
        if self.kind not in get_args(Kind):
            raise UsageError(f"There is no figure {self.kind!r}.\nThe kinds are {', '.join(get_args(Kind))}.")


@group
class ReportOptions(PlotSpec, ModelOptions):
    without = ("shape", "round", "angle", "size", "dpi")
    digits: Digits = DEFAULT_DIGITS

    def check(self) -> None:
        check_digits(self.digits)
