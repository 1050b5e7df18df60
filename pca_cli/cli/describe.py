from typing import Annotated

from pca_cli.cli.command import command
from pca_cli.cli.messages import progress, tell
from pca_cli.cli.options import Display, Flag, FormatOption
from pca_cli.cli.showing import show
from pca_cli.errors import DataError
from pca_cli.pca.spec import FitSpec
from pca_cli.tables.spec import Input


@command(without=["route", "k", "variance", "whiten", "order", "tol", "max_rounds", "warm_start"])
def describe(
    data: Input,
    spec: FitSpec,
    display: Display,
    covariance: Annotated[
        bool, Flag("--covariance", None, "Print the covariances, or with --standardize the correlations.")
    ] = False,
    form: FormatOption = "table",
) -> None:
    """Show how a file is read, and each column's role, range, mean, sd and gaps.

    Example: pcactl describe iris.csv
    """
    from pca_cli.views import describe as view
    from pca_cli.views.figures import Figures
    from pca_cli.workflow import describing
    from pca_cli.workflow.replay import open_replay

    table, num = open_replay(data), Figures(display.digits)
    if covariance:
        with progress(display, table):
            features, matrix, notes = describing.covariance(table, spec)
        kind = "correlation" if spec.standardize else "covariance"
        document = view.matrix_document(f"The {kind} matrix of {table.name}", features, matrix, num)
        show(form, document, lambda: {"features": features, kind: matrix}, lambda: view.matrix_rows(features, matrix))
        tell(display, notes)
        return
    try:
        with progress(display, table):
            found = describing.describe(table, spec)
    except DataError:
        if form == "table":  # the layout often explains the error
            show(form, view.document(describing.layout_of(table), num), stderr=True)
        raise
    show(form, view.document(found, num), lambda: found, lambda: view.as_rows(found))
    tell(display, found.notes)
