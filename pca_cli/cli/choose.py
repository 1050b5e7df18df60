from pca_cli.cli.command import command
from pca_cli.cli.messages import progress, tell
from pca_cli.cli.options import Display, FormatOption
from pca_cli.cli.showing import show
from pca_cli.pca.spec import FitSpec
from pca_cli.tables.spec import Input


@command(without=["k", "whiten"])
def choose(data: Input, spec: FitSpec, display: Display, form: FormatOption = "table") -> None:
    """Say how many components to keep, by six rules.

    Example: pcactl choose iris.csv --standardize
    """
    from pca_cli.analysis import choosing
    from pca_cli.views import choose as view
    from pca_cli.views.figures import Figures
    from pca_cli.workflow.fitting import WHOLE_SPECTRUM, fit_table
    from pca_cli.workflow.replay import open_replay

    table = open_replay(data)
    with progress(display, table):
        model = fit_table(table, spec, WHOLE_SPECTRUM)
        choice = choosing.choose(model, spec.variance)
    document = view.document(choice, table.name, Figures(display.digits))
    show(form, document, lambda: view.as_json(choice), lambda: view.as_rows(choice))
    tell(display, model.notes)
