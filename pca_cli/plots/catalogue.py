"""Every kind of figure by its name, and writing them to files."""

from collections.abc import Callable
from pathlib import Path

from matplotlib.figure import Figure

from pca_cli.errors import UsageError
from pca_cli.plots import arrows, associations, images, loadings, outliers, pairs, rotation, scores, spectrum
from pca_cli.plots.figure import FORMATS, saved
from pca_cli.plots.spec import Kind, PlotSpec
from pca_cli.plots.style import drawing
from pca_cli.tables.spec import STDIO
from pca_cli.tables.writing.outputs import Output, Outputs
from pca_cli.workflow.study import Study

DRAW: dict[Kind, Callable[[Study, PlotSpec], Figure]] = {
    "scores": scores.scores,
    "scores3d": scores.scores3d,
    "biplot": arrows.biplot,
    "circle": arrows.circle,
    "loadings": loadings.loadings,
    "associations": associations.associations,
    "rotation": rotation.rotation,
    "variance": spectrum.variance,
    "convergence": spectrum.convergence,
    "pairs": pairs.pairs,
    "outliers": outliers.outliers,
    "overview": pairs.overview,
    "components": images.components,
    "reconstruction": images.reconstruction,
}

Files = dict[Kind, list[Output]]


def _form(name: str) -> str:
    form = "svg" if name == STDIO else Path(name).suffix.lower().lstrip(".")
    if form not in FORMATS:
        raise UsageError(f"{name}: the extension picks the format.\nUse .svg, .png, .pdf or .tiff.")
    return form


def open_figure(outputs: Outputs, kind: Kind, name: str) -> Files:
    _form(name)
    return {kind: [outputs.open(name)]}


def open_folder(outputs: Outputs, folder: str, rows: bool) -> Files:
    """The files of --plots. A matrix has no `rows`, and so no scores."""
    outputs.folder(folder)
    kinds: list[Kind] = ["convergence", "scores" if rows else "loadings", "variance"]
    return {kind: [outputs.open(str(Path(folder, f"{kind}.{form}"))) for form in ("svg", "png")] for kind in kinds}


def write_figures(files: Files, study: Study, spec: PlotSpec | None = None) -> None:
    spec = spec or PlotSpec()
    with drawing(spec.style, study.remarks):
        for kind, outputs in files.items():
            figure = DRAW[kind](study, spec)
            for output in outputs:
                output.write(saved(figure, _form(output.name), spec.dpi))
