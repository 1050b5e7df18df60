from pca_cli.api.options import CompareOptions
from pca_cli.cli.guarding import outputs_beside
from pca_cli.cli.messages import progress, tell
from pca_cli.cli.shared import Display, PlotsFolder, with_groups
from pca_cli.cli.showing import show


@with_groups(stdin=False)
def compare(options: CompareOptions, display: Display, plots: PlotsFolder = None) -> None:
    """Solve by both routes, and show how closely they agree. With no file, use iris.

    Example: pcactl compare iris.csv --plots figures
    """
    from pca_cli.api.compare import compared

    with outputs_beside(options) as outputs, progress(display):
        if plots is not None:
            from pca_cli.plots.catalogue import open_folder, write_figures

            figures = open_folder(outputs, plots, rows=not options.matrix)
        result, study = compared(options)
        if plots is not None:
            write_figures(figures, study)
    show(result, display)
    tell(display, [*result.notes, *study.remarks])
