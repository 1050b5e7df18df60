from typing import Annotated, get_args

from pca_cli.cli.command import command
from pca_cli.cli.inputs import outputs_beside, scene_of
from pca_cli.cli.messages import progress, tell
from pca_cli.cli.options import Display, Flag, ModelOption
from pca_cli.pca.spec import FitSpec
from pca_cli.plots.spec import Kind, PlotSpec
from pca_cli.tables.spec import Input


@command(without=["digits"])
def plot(
    kind: Annotated[Kind, Flag("", "KIND", f"KIND is one of {', '.join(get_args(Kind))}.")],
    data: Input,
    spec: FitSpec,
    drawing: PlotSpec,
    display: Display,
    output: Annotated[str, Flag("-o|--output", "PATH", "The figure: .svg, .png or .pdf.")],
    model: ModelOption = None,
) -> None:
    """Draw one figure, from a fit or a saved model.

    Example: pcactl plot biplot iris.csv --standardize --ellipses -o biplot.svg
    """
    from pca_cli.plots.catalogue import open_figure, write_figures
    from pca_cli.workflow.fitting import LIMITS, REPORT, SCORES

    needs = LIMITS if kind == "outliers" else REPORT if kind in ("variance", "convergence") else SCORES
    with outputs_beside(data, model) as outputs:
        files = open_figure(outputs, kind, output)
        scene = scene_of(data, spec, model, needs, drawing.components_wanted(kind), display)
        with progress(display, None):
            notes = write_figures(files, scene, drawing)
    tell(display, notes)
