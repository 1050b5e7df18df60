"""Loadings as bars, or for spectra as lines against the wavelength."""

import re
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from pca_cli.analysis.loadings import find_loadings
from pca_cli.jacobi.arrays import Indices, Matrix, Vector
from pca_cli.plots.components import leading_components
from pca_cli.plots.figure import SIZE, is_narrow, new_figure, wrapped
from pca_cli.plots.labels import axis_title, short, short_names
from pca_cli.plots.spec import PlotSpec
from pca_cli.plots.style import FAINT, colour_of, ink
from pca_cli.workflow.study import Study

_MOST_PANELS, _ALL_BARS_UP_TO, _BARS = 6, 24, 16


def loadings(study: Study, spec: PlotSpec) -> Figure:
    model = study.model
    components = leading_components(study, spec, "loadings", _MOST_PANELS)
    values = find_loadings(model, "scaled").values[:, components]
    titles = [axis_title(model, component) for component in components]
    quantity = f"Loading after {model.rotation}" if model.turn else "Loading (V√λ)"
    if spec.names is None and (spectrum := spectral_axis(model.features)):
        return _lines(spec, values, titles, quantity, *spectrum)
    return _bars(spec, values, titles, quantity, model.features)


def bar_count(features: int, names: int | None) -> int:
    return min(names, features) if names else features if features <= _ALL_BARS_UP_TO else _BARS


def both_ends(column: Vector, count: int) -> Indices:
    """The strongest of each sign, half and half where each has enough, from the highest to the lowest."""
    order, negative = np.argsort(-column, kind="stable"), int((column < 0).sum())
    low = min(negative, max(count // 2, count - int((column > 0).sum())))
    if count % 2 and low < negative and -column[order[-low - 1]] > column[order[count - low - 1]]:
        low += 1
    return np.concatenate([order[: count - low], order[len(order) - low :]])


def spectral_axis(names: Sequence[str]) -> tuple[Vector, str] | None:
    """Many names that differ only in a number that rises or falls, and is no mere count from 0 or 1."""
    found = [re.fullmatch(r"(\D*)(\d+(?:[.,]\d+)?)(\D*|\s*cm-1)", name) for name in names]
    matches = [match for match in found if match]
    if len(names) <= _ALL_BARS_UP_TO or len(matches) < len(names) or len({(m[1], m[3]) for m in matches}) > 1:
        return None
    at, unit = np.array([float(match[2].replace(",", ".")) for match in matches]), matches[0][3].strip(" _.")
    if abs(np.sign(np.diff(at)).sum()) < len(at) - 1 or (matches[0][1] and not unit and at.min() < 100):
        return None
    return at, f"Wavelength ({unit})" if unit in ("nm", "µm", "um") else unit or "Column"


def _lines(spec: PlotSpec, values: Matrix, titles: list[str], quantity: str, at: Vector, unit: str) -> Figure:
    figure = new_figure(spec, (SIZE[0], 1.0 + 1.5 * len(titles)))
    panels = figure.subplots(len(titles), sharex=True, squeeze=False)[:, 0]
    for axes, column, title in zip(panels, values.T, titles, strict=True):
        axes.axhline(0, color=FAINT, linewidth=0.5)
        axes.plot(at, column, color=colour_of(0), linewidth=1.1)
        axes.set_title(title, loc="left")
        axes.margins(x=0.01)
    panels[-1].set_xlabel(short(unit))
    figure.supylabel(quantity)
    return figure


def _bars(spec: PlotSpec, values: Matrix, titles: list[str], quantity: str, features: Sequence[str]) -> Figure:
    bars, across = bar_count(len(features), spec.names), min(len(titles), 3)
    every = bars == len(features)
    shown = [np.arange(bars) if every else both_ends(column, bars) for column in values.T]
    used = np.unique(shown).tolist()
    names_width = (0.3 + 0.07 * min(max(len(features[j]) for j in used), 36)) * (1 if every else across)
    height = (0.6 + 0.21 * bars) * -(-len(titles) // across) + 0.6
    figure = new_figure(spec, (max(2.2 * across + names_width, 4), height))
    names = dict(zip(used, short_names([features[j] for j in used], 22 if is_narrow(figure) else 36), strict=True))
    for number, (column, title, chosen) in enumerate(zip(values.T, titles, shown, strict=True)):
        axes = figure.add_subplot(-(-len(titles) // across), across, number + 1, title=title, ylim=(bars - 0.4, -0.6))
        axes.barh(
            range(bars), column[chosen], color=np.where(column[chosen] < 0, colour_of(1), colour_of(0)), height=0.7
        )
        axes.set_yticks(range(bars), [names[j] for j in chosen.tolist()])
        axes.tick_params(left=False, labelleft=not every or number % across == 0)
        axes.axvline(0, color=ink(), linewidth=0.6)
        axes.xaxis.set_major_locator(MaxNLocator(4))
        axes.spines["left"].set_visible(False)
        axes.grid(axis="y")
    some = "" if every else f": the strongest at each end, of {len(features):,} features"
    if len(titles) == 1 and every:
        axes.set_xlabel(quantity)
    else:
        figure.supxlabel(wrapped(figure, quantity + some))
    return figure
