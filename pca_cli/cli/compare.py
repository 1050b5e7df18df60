from pca_cli.cli.command import command
from pca_cli.cli.inputs import outputs_beside
from pca_cli.cli.messages import progress, tell
from pca_cli.cli.options import Display, FormatOption, PlotsOption
from pca_cli.cli.showing import show
from pca_cli.pca.spec import FitSpec
from pca_cli.tables.spec import Input


@command(without=["route", "whiten"], iris_by_default=True)
def compare(
    data: Input, spec: FitSpec, display: Display, plots: PlotsOption = None, form: FormatOption = "table"
) -> None:
    """Solve by both routes, and show how closely they agree. With no file, use iris.

    Example: pcactl compare iris.csv --plots figures
    """
    from pca_cli.views import compare as view
    from pca_cli.views.figures import Figures
    from pca_cli.workflow.comparing import compare_routes
    from pca_cli.workflow.replay import open_replay

    with outputs_beside(data) as outputs:
        if plots is not None:
            from pca_cli.plots.catalogue import open_folder, write_figures
            from pca_cli.workflow.scene import Scene

            figures = open_folder(outputs, plots)
        table = open_replay(data)
        with progress(display, table):
            found = compare_routes(table, spec)
            solvings = [found.one.model.solving, found.two.model.solving]
            notes = (
                [] if plots is None else write_figures(figures, Scene(found.two.model, lambda: table, lambda: solvings))
            )
    document = view.document(found, table.name, Figures(display.digits))
    show(form, document, lambda: view.as_json(found), lambda: view.as_rows(found))
    tell(display, [*found.notes, *notes])
