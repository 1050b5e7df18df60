"""Loadings as bars, or for spectra as lines against the wavelength."""

import re
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from pca_cli.analysis.loadings import find_loadings, strongest
from pca_cli.jacobi.arrays import Matrix, Vector
from pca_cli.plots.spec import PlotSpec
from pca_cli.plots.style import COLOURS, FAINT, INK, SIZE, axis_title, new_figure, short, short_names
from pca_cli.workflow.study import Study

_MOST_PANELS, _ALL_BARS_UP_TO, _BARS = 6, 24, 15
_TITLE = "Loading (V√λ)"


def loadings(study: Study, spec: PlotSpec) -> Figure:
    model = study.model
    components = spec.chosen or list(range(min(model.k, _MOST_PANELS)))
    study.require(max(components) + 1, "loadings")
    if not spec.chosen and model.k > _MOST_PANELS:
        study.remarks.append(f"Drew the first {_MOST_PANELS} components. For others, use --pcs.")
    values = find_loadings(model, "scaled").values[:, components]
    titles = [axis_title(model, component) for component in components]
    if spectrum := _spectral_axis(model.features):
        return _lines(values, titles, *spectrum)
    return _bars(values, titles, short_names(model.features, 36))


def _spectral_axis(names: Sequence[str]) -> tuple[Vector, str] | None:
    """Many names that differ only in a number that rises or falls, and is no mere count from 0 or 1."""
    found = [re.fullmatch(r"(\D*)(\d+(?:[.,]\d+)?)(\D*|\s*cm-1)", name) for name in names]
    matches = [match for match in found if match]
    if len(names) <= _ALL_BARS_UP_TO or len(matches) < len(names) or len({(m[1], m[3]) for m in matches}) > 1:
        return None
    at, unit = np.array([float(match[2].replace(",", ".")) for match in matches]), matches[0][3].strip(" _.")
    if abs(np.sign(np.diff(at)).sum()) < len(at) - 1 or (matches[0][1] and not unit and at.min() < 100):
        return None
    return at, f"Wavelength ({unit})" if unit in ("nm", "µm", "um") else unit or "Column"


def _lines(values: Matrix, titles: list[str], at: Vector, unit: str) -> Figure:
    figure = new_figure((SIZE[0], 1.0 + 1.5 * len(titles)))
    panels = figure.subplots(len(titles), sharex=True, squeeze=False)[:, 0]
    for axes, column, title in zip(panels, values.T, titles, strict=True):
        axes.axhline(0, color=FAINT, linewidth=0.5)
        axes.plot(at, column, color=COLOURS[0], linewidth=1.1)
        axes.set_title(title, loc="left")
        axes.margins(x=0.01)
    panels[-1].set_xlabel(short(unit))
    figure.supylabel(_TITLE, size="medium")
    return figure


def _bars(values: Matrix, titles: list[str], features: Sequence[str]) -> Figure:
    every, across = len(features) <= _ALL_BARS_UP_TO, min(len(titles), 3)
    down, bars = -(-len(titles) // across), len(features) if every else _BARS
    names_width = 0.3 + 0.07 * max(map(len, features))
    figure = new_figure(
        (max(2.2 * across + names_width * (1 if every else across), 4), (0.6 + 0.21 * bars) * down + 0.6)
    )
    for number, (column, title) in enumerate(zip(values.T, titles, strict=True)):
        axes = figure.add_subplot(down, across, number + 1, title=title, ylim=(bars - 0.4, -0.6))
        shown = np.arange(bars) if every else strongest(column, bars)
        axes.barh(range(bars), column[shown], color=np.where(column[shown] < 0, COLOURS[1], COLOURS[0]), height=0.7)
        axes.set_yticks(range(bars), [features[j] * (not every or number % across == 0) for j in shown.tolist()])
        axes.axvline(0, color=INK, linewidth=0.6)
        axes.xaxis.set_major_locator(MaxNLocator(4))
        axes.spines["left"].set_visible(False)
        axes.tick_params(left=False)
        axes.grid(axis="y", color="#EEEEEE", linewidth=0.5)
    figure.supxlabel(_TITLE + f", the {bars} strongest of {len(features):,} features" * (not every), size="medium")
    return figure
