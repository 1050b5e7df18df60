"""The scree plot, and the solvers' convergence."""

import math

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator, PercentFormatter

from pca_cli.plots.spec import PlotSpec
from pca_cli.plots.style import ACCENT, COLOURS, FAINT, new_figure
from pca_cli.workflow.comparing import solvings_of
from pca_cli.workflow.study import Study

_BARS, _LABELLED = 20, 10
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def variance(study: Study, spec: PlotSpec) -> Figure:
    model, figure = study.model, new_figure((6.0, 3.8))
    shown = max(_BARS, min(model.k + 2, 200))
    shares, cumulative = model.explained_ratio[:shown], model.cumulative_ratio[:shown]
    at, axes = np.arange(1, len(shares) + 1), figure.add_subplot(ylabel="Share of the variance", ylim=(0, 1.08))
    bars = axes.bar(at, shares, color=np.where(at <= model.k, COLOURS[0], FAINT), width=0.72)
    (line,) = axes.plot(at, cumulative, color=ACCENT, marker="o", markersize=4 if len(at) < 40 else 0, linewidth=1.2)
    if len(at) <= _LABELLED:
        labels = [f"{share:.1%}" for share in shares]
        # The first bar's top is where the line starts.
        axes.bar_label(bars, ["", *labels[1:]], padding=2, size=8)
        axes.annotate(
            labels[0], (1, shares[0]), (0, -14), textcoords="offset points", ha="center", color="white", size=8
        )
    if model.k > 1 and model.k <= len(at):
        kept = (model.k, cumulative[model.k - 1])
        axes.annotate(f"{kept[1]:.1%}", kept, (4, -11), textcoords="offset points", color=ACCENT, size=8)
    if len(at) <= _BARS:
        axes.set_xticks(at)
    axes.set_xlim(0.4, len(at) + 0.6)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set_xlabel(
        "Component" + f" (the first {shown} of {len(model.eigenvalues):,})" * (len(model.eigenvalues) > shown)
    )
    axes.grid(axis="y", color="#EEEEEE", linewidth=0.6)
    handles = {"kept": Patch(color=COLOURS[0]), "discarded": Patch(color=FAINT), "cumulative": line}
    figure.legend(handles.values(), handles, loc="outside upper right", ncols=3)
    return figure


def convergence(study: Study, spec: PlotSpec) -> Figure:
    figure, solvings = new_figure((6.0, 3.8)), solvings_of(study)
    axes = figure.add_subplot(yscale="log", ylabel="Largest off-diagonal entry")
    positive = [value for solving in solvings for value in solving.off_max if value > 0] or [1.0]
    zero = min(positive) / 100  # where an exact zero is drawn, since a log scale has none
    for solving in solvings:
        one, rounds = solving.route == "evd", np.arange(1, len(solving.off_max) + 1)
        axes.plot(
            rounds,
            np.maximum(solving.off_max, zero),
            "-o" if one else "--s",
            color=COLOURS[0] if one else ACCENT,
            markerfacecolor="white" if one else ACCENT,
            markersize=(7 if one else 3) * (len(rounds) <= 50),
            linewidth=2.2 if one and len(rounds) > 50 else 1.1,
            label="route one: covariance" if one else "route two: Gram matrix / n",
        )
    if any(0 in solving.off_max for solving in solvings):
        axes.axhline(zero, color=FAINT, linewidth=0.6, zorder=1)
        axes.annotate("exactly 0", (0.01, zero), (0, 3), ("axes fraction", "data"), "offset points", size=8)
    axes.set_ylim(zero / 10, max(positive) * 10)
    axes.set_xlim(0.5, max(len(solving.off_max) for solving in solvings) + 0.5)
    start = ", from a warm start" * any(solving.warm_start for solving in solvings)
    axes.set_xlabel(f"Round ({'one rotation' if solvings[0].order == 'largest' else 'one sweep'} each{start})")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.yaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_major_formatter(
        FuncFormatter(lambda y, _: "10" + str(round(math.log10(y))).translate(_SUPERSCRIPTS))
    )
    axes.grid(color="#EEEEEE", linewidth=0.6)
    figure.legend(loc="outside upper right", ncols=2)
    return figure
