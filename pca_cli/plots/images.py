"""For rows that are images: the components as pictures, and rows beside their rank-k copies."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pca_cli.errors import DataError
from pca_cli.jacobi.arrays import Vector
from pca_cli.plots.components import leading_components
from pca_cli.plots.figure import new_figure
from pca_cli.plots.labels import axis_title
from pca_cli.plots.spec import PlotSpec
from pca_cli.plots.style import FAINT
from pca_cli.workflow.points import Wanted, find_points
from pca_cli.workflow.study import Study

_MOST_COMPONENTS, _ORIGINALS = 47, 8


def _image_shape(study: Study, spec: PlotSpec) -> tuple[int, ...]:
    p = len(study.model.features)
    shape = spec.image or (math.isqrt(p),) * 2
    if math.prod(shape) != p:
        fault = f"--shape {spec.shape} has {math.prod(shape):,} pixels" if spec.shape else "They make no square image"
        raise DataError(
            f"There are {p:,} features. {fault}.\nGive the height and width with --shape, and take out any column "
            "that is no pixel with --label or --exclude."
        )
    return shape


def _show(axes: Axes, pixels: Vector, shape: tuple[int, ...], colours: str, low: float, high: float) -> None:
    axes.imshow(pixels.reshape(shape), cmap=colours, vmin=low, vmax=high, interpolation="none")
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set(visible=True, color=FAINT, linewidth=0.5)


def _height(shape: tuple[int, ...], width: float) -> float:
    return width * min(max(shape[0] / shape[1], 0.3), 2)


def components(study: Study, spec: PlotSpec) -> Figure:
    model, shape = study.model, _image_shape(study, spec)
    chosen = leading_components(study, spec, "components", _MOST_COMPONENTS)
    count = len(chosen) + 1
    across = min(count, math.ceil(math.sqrt(1.3 * count)))
    down = -(-count // across)
    figure = new_figure(spec, (max(1.3 * across, 4), (_height(shape, 1.2) + 0.3) * down + 0.35))
    mean = model.preparation.undo(model.mean[None])[0]
    _show(figure.add_subplot(down, across, 1, title="Mean"), mean, shape, "gray", mean.min(), mean.max())
    for place, component in enumerate(chosen, 2):
        axes, pixels = figure.add_subplot(down, across, place), model.components[component]
        _show(axes, pixels, shape, "RdBu_r", -abs(pixels).max(), abs(pixels).max())
        axes.set_title(axis_title(model, component))
    for axes in figure.axes:
        axes.title.set_fontsize("small")
    figure.supxlabel("Red is positive and blue is negative", size="small")
    return figure


def reconstruction(study: Study, spec: PlotSpec) -> Figure:
    model, shape, points = study.model, _image_shape(study, spec), find_points(study, [0], Wanted(sample=True))
    picks = np.unique(np.linspace(0, len(points.sample) - 1, _ORIGINALS).astype(int))
    prepared = points.sample_values[picks]
    versions = {"Original": model.preparation.undo(prepared), f"Rank {model.k}": model.restore(model.scores(prepared))}
    low, high = versions["Original"].min(), versions["Original"].max()
    figure = new_figure(spec, (len(picks) + 0.4, 2 * _height(shape, 1.0) + 0.35))
    panels = figure.subplots(2, len(picks), squeeze=False)
    for line, (title, rows) in zip(panels, versions.items(), strict=True):
        line[0].set_ylabel(title)
        for axes, pixels in zip(line, rows, strict=True):
            _show(axes, pixels, shape, "gray", low, high)
    for axes, row in zip(panels[0], points.rows[points.sample[picks]], strict=True):
        axes.set_title(f"row {row}", size="small")
    return figure
