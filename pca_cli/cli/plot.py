from typing import Annotated

from pca_cli.api.figure_options import PlotOptions
from pca_cli.cli.guarding import outputs_beside
from pca_cli.cli.messages import progress, tell
from pca_cli.cli.shared import Messages, output_option, with_groups
from pca_cli.plots.spec import PlotSpec


@with_groups()
def plot(
    options: PlotOptions,
    messages: Messages,
    output: Annotated[str, output_option("The figure: .svg, .png, .pdf or .tiff.")],
) -> None:
    """Draw one figure, from a fit or a saved model.

    Example: pcactl plot biplot iris.csv --standardize --ellipses -o biplot.svg
    """
    from pca_cli.api.plot import study_to_draw
    from pca_cli.plots.catalogue import open_figure, write_figures

    with outputs_beside(options) as outputs, progress(messages):
        files = open_figure(outputs, options.kind, output)
        study = study_to_draw(options)
        write_figures(files, study, options.part(PlotSpec))
    tell(messages, study.notes)
