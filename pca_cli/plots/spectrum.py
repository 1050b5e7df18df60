"""The scree plot, and the solvers' convergence."""

import math

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator, PercentFormatter

from pca_cli.analysis.choosing import Choice
from pca_cli.pca.model import Model
from pca_cli.pca.spectrum import Solving
from pca_cli.plots.figure import is_narrow, new_figure
from pca_cli.plots.spec import PlotSpec
from pca_cli.plots.style import FAINT, colour_of, ink
from pca_cli.workflow.choosing import choice_of
from pca_cli.workflow.comparing import solvings_of
from pca_cli.workflow.study import Study

_BARS, _LABELLED = 20, 10
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def variance(study: Study, spec: PlotSpec) -> Figure:
    return variance_of(study.model, choice_of(study), spec)


def variance_of(model: Model, choice: Choice | None, spec: PlotSpec) -> Figure:
    figure = new_figure(spec, (6.0, 3.8))
    shown = max(_BARS, min(model.k + 2, 200))
    shares, cumulative = model.explained_ratio[:shown], model.cumulative_ratio[:shown]
    at, axes = np.arange(1, len(shares) + 1), figure.add_subplot(ylabel="Share of the variance", ylim=(0, 1.08))
    axes.bar(at, shares, color=np.where(at <= model.k, colour_of(0), FAINT), width=0.72)
    (line,) = axes.plot(
        at, cumulative, color=colour_of(1), marker="o", markersize=4 if len(at) < 40 else 0, linewidth=1.2
    )
    known = choice.thresholds if choice else None
    noise = np.empty(0) if known is None else known[: len(at)] / model.total_variance
    if len(at) <= (_LABELLED // 2 if is_narrow(figure) else _LABELLED):
        tops = np.maximum(shares, np.pad(noise, (0, len(at) - len(noise))))
        for place, share, top in zip(at, shares, tops, strict=True):
            # The first bar's top is where the line starts.
            axes.annotate(
                f"{share:.1%}",
                (place, top),
                (0, 8 if place == 1 else 3),
                textcoords="offset points",
                ha="center",
                size="small",
            )
    if model.k > 1 and model.k <= len(at):
        kept = (model.k, cumulative[model.k - 1])
        axes.annotate(f"{kept[1]:.1%}", kept, (4, -11), textcoords="offset points", color=colour_of(1), size="small")
    axes.xaxis.set_major_locator(MaxNLocator(_BARS // 2 if is_narrow(figure) else _BARS, integer=True, min_n_ticks=1))
    axes.set_xlim(0.4, len(at) + 0.6)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    some = f" (the first {shown} of {len(model.eigenvalues):,})" if len(model.eigenvalues) > shown else ""
    axes.set_xlabel(f"Component{', before rotation' if model.turn else ''}{some}")
    axes.grid(axis="y")
    handles = {"kept": Patch(color=colour_of(0)), "discarded": Patch(color=FAINT), "cumulative": line}
    if len(noise):
        middles = at[: len(noise)]
        handles["noise threshold"] = axes.hlines(noise, middles - 0.45, middles + 0.45, ink(), linewidth=1.2, zorder=3)
    figure.legend(handles.values(), handles, loc="outside lower center", ncols=2 if is_narrow(figure) else 4)
    return figure


def convergence(study: Study, spec: PlotSpec) -> Figure:
    return convergence_of(spec, solvings_of(study))


def convergence_of(spec: PlotSpec, solvings: list[Solving]) -> Figure:
    figure = new_figure(spec, (6.0, 3.8))
    axes = figure.add_subplot(yscale="log", ylabel="Largest off-diagonal entry")
    positive = [value for solving in solvings for value in solving.off_max if value > 0] or [1.0]
    zero = min(positive) / 100  # where an exact zero is drawn, since a log scale has none
    for solving in solvings:
        one, rounds = solving.route == "evd", np.arange(1, len(solving.off_max) + 1)
        axes.plot(
            rounds,
            np.maximum(solving.off_max, zero),
            "-o" if one else "--s",
            color=colour_of(0) if one else colour_of(1),
            markerfacecolor="white" if one else colour_of(1),
            markersize=0 if len(rounds) > 50 else 7 if one else 3,
            linewidth=2.2 if one and len(rounds) > 50 else 1.1,
            label="route one: covariance" if one else "route two: Gram matrix / n",
        )
    if any(0 in solving.off_max for solving in solvings):
        axes.axhline(zero, color=FAINT, linewidth=0.6, zorder=1)
        axes.annotate("exactly 0", (0.01, zero), (0, 3), ("axes fraction", "data"), "offset points", size="small")
    axes.set_ylim(zero / 10, max(positive) * 10)
    axes.set_xlim(0.5, max(len(solving.off_max) for solving in solvings) + 0.5)
    start = ", warm start" if any(solving.warm_start for solving in solvings) else ""
    axes.set_xlabel(f"Round ({'one rotation' if solvings[0].order == 'largest' else 'one sweep'} each{start})")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.yaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_major_formatter(
        FuncFormatter(lambda y, _: "10" + str(round(math.log10(y))).translate(_SUPERSCRIPTS))
    )
    axes.grid(True)
    figure.legend(loc="outside lower center", ncols=1 if is_narrow(figure) else 2)
    return figure
