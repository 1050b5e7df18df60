from typing import Annotated

import click

from pca_cli.cli.command import command
from pca_cli.cli.inputs import outputs_beside, scene_of
from pca_cli.cli.messages import progress, tell
from pca_cli.cli.options import Display, Flag, ModelOption
from pca_cli.pca.spec import FitSpec
from pca_cli.plots.spec import PlotSpec
from pca_cli.tables.spec import Input


@command(without=["shape", "dpi"])
def report(
    data: Input,
    spec: FitSpec,
    drawing: PlotSpec,
    display: Display,
    output: Annotated[str, Flag("-o|--output", "PATH", "The HTML page.")],
    model: ModelOption = None,
) -> None:
    """Write the whole analysis as one self-contained HTML page.

    Example: pcactl report iris.csv --standardize -o report.html
    """
    from pca_cli.plots.scores import chosen_components
    from pca_cli.views.figures import Figures
    from pca_cli.views.report import render
    from pca_cli.workflow.fitting import LIMITS
    from pca_cli.workflow.reporting import find_all

    with outputs_beside(data, model) as outputs:
        page = outputs.open(output)
        scene = scene_of(data, spec, model, LIMITS, drawing.components_wanted("scores"), display)
        with progress(display, scene.table):
            components = chosen_components(scene, drawing, "The report", 2, least=1)
            found = find_all(scene, components, drawing.alpha, drawing.marker, drawing.annotate)
            page.write(render(scene, found, drawing, Figures(display.digits), click.get_current_context().obj))
    tell(display, scene.notes)
