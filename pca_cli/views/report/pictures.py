"""The page's still figures. Each is drawn at a phone's width, so that its text is legible there."""

import base64
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure

from pca_cli.plots import arrows, loadings, outliers, scores, spectrum
from pca_cli.plots.figure import saved
from pca_cli.plots.spec import PlotSpec
from pca_cli.workflow.colouring import Groups
from pca_cli.workflow.reporting import Findings
from pca_cli.workflow.study import Study
from pca_cli.workflow.viewing import unheard

_WIDTH = 3.5  # inches
_DPI = 130  # of the few parts of a figure that are pixels
_PIXELS_FROM = 500  # markers, each of which takes 130 bytes of SVG
_MOST_LOADINGS, _MOST_NAMES = 6, 10
_KEY_ROW, _LETTERS_IN_A_ROW = 0.18, 50


@dataclass(frozen=True)
class Picture:
    name: str
    description: str
    address: str


@dataclass(frozen=True)
class Pictures:
    variance: Picture
    loadings: list[Picture]
    convergence: Picture
    # Where scripts run, a figure to explore takes the place of each of these.
    features: Picture | None
    scores: Picture | None
    outliers: Picture | None


def draw_pictures(found: Findings, spec: PlotSpec, components: list[int]) -> Pictures:
    """Within `drawing`. What a small figure has to leave out, the page has elsewhere, and so needs no note."""
    study, view = (unheard(one) for one in (found.study, found.view))
    plane, features, of_scores, of_outliers = [view.model.names[j] for j in components], None, None, None
    if len(components) > 1:
        figure = arrows.circle(view, replace(_sized(spec, 3.1), names=None))
        features = _picture("features", f"The features' correlations with {' and '.join(plane)}", figure)
    if rows := found.rows:
        points = replace(rows.points, scores=rows.points.scores[:, components])
        keys = (key for key in (points.colours, points.shapes) if isinstance(key, Groups))
        height = 3.1 + sum(_key_height(key) for key in keys)
        names = (
            min(_MOST_NAMES if spec.names is None else spec.names, _MOST_NAMES) if spec.annotate or spec.names else 0
        )
        figure = scores.scores_of(view, replace(_sized(spec, height), names=names), points, components)
        of_scores = _picture("scores", f"The rows' scores on {' and '.join(plane)}", figure)
        plain = replace(points, colours=None, shapes=None)
        figure = outliers.outliers_of(rows.outliers.monitor, replace(_sized(spec, 3.1), names=5), plain, [])
        of_outliers = _picture("outliers", "Each row's T² against its Q, with both limits", figure)
    scree = spectrum.variance_of(study.model, found.choice, _sized(spec, 3.0))
    rounds = spectrum.convergence_of(_sized(spec, 2.9), [study.model.solving])
    return Pictures(
        variance=_picture("variance", "Each component's share of the variance, and the running total", scree),
        loadings=list(_loadings(view, spec, sorted({*range(min(study.model.k, _MOST_LOADINGS)), *components}))),
        convergence=_picture("convergence", "The largest off-diagonal entry in each round of the solver", rounds),
        features=features,
        scores=of_scores,
        outliers=of_outliers,
    )


def _sized(spec: PlotSpec, height: float) -> PlotSpec:
    return replace(spec, size=f"{_WIDTH}x{height:.2f}", title=None)


def _key_height(groups: Groups) -> float:
    across = max(_LETTERS_IN_A_ROW // (min(max(map(len, groups.names)), 26) + 5), 1)
    return _KEY_ROW * (1 + -(-len(groups.names) // across))


def _loadings(view: Study, spec: PlotSpec, components: list[int]) -> Iterator[Picture]:
    features = view.model.features
    height = 2.2 if loadings.spectral_axis(features) else 1.2 + 0.18 * loadings.bar_count(len(features), None)
    for j in components:
        figure = loadings.loadings(view, replace(_sized(spec, height), pcs=j + 1, names=None))
        yield _picture(f"loadings-{view.model.names[j]}", f"The loadings on {view.model.names[j]}", figure)


def _picture(name: str, description: str, figure: Figure) -> Picture:
    clouds = [cloud for cloud in figure.axes[0].collections if isinstance(cloud, PathCollection)]
    if sum(np.shape(cloud.get_offsets())[0] for cloud in clouds) > _PIXELS_FROM:
        for cloud in clouds:
            cloud.set_rasterized(True)
    svg = base64.b64encode(saved(figure, "svg", _DPI)).decode()
    return Picture(name, description, f"data:image/svg+xml;base64,{svg}")
