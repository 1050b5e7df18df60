from typing import Annotated, Literal

from pca_cli.analysis.kinds import LoadingKind
from pca_cli.cli.command import command
from pca_cli.cli.messages import progress, tell
from pca_cli.cli.options import (
    Display,
    Flag,
    FormatOption,
)
from pca_cli.cli.showing import show
from pca_cli.pca.spec import FitSpec
from pca_cli.tables.spec import Input


@command(without=["whiten"])
def loadings(
    data: Input,
    spec: FitSpec,
    display: Display,
    kind: Annotated[
        LoadingKind, Flag("--kind", "KIND", "scaled (V√λ, default), vectors, correlation, cos2 or contribution.")
    ] = "scaled",
    rotate: Annotated[Literal["varimax"] | None, Flag("--rotate", "varimax", "Rotate the kept components.")] = None,
    form: FormatOption = "table",
) -> None:
    """Show how each feature relates to each component.

    Example: pcactl loadings iris.csv --standardize --rotate varimax
    """
    from pca_cli.analysis.loadings import find_loadings
    from pca_cli.views import loadings as view
    from pca_cli.views.figures import Figures
    from pca_cli.workflow.fitting import SCORES, fit_table
    from pca_cli.workflow.replay import open_replay
    from pca_cli.workflow.supplementary import correlate_supplementary

    table = open_replay(data)
    if data.select.supplementary:
        table.keep()
    with progress(display, table):
        model = fit_table(table, spec, SCORES)
        extra = correlate_supplementary(table, model)
        found = find_loadings(model, kind, rotate is not None, extra)
    document = view.document(found, Figures(display.digits), everything=form != "table")
    show(form, document, lambda: view.as_json(found), lambda: view.as_rows(found))
    left_out = (
        [f"Supplementary columns have no {kind}. Try --kind correlation."] if extra and not found.supplementary else []
    )
    tell(display, [*model.notes, *left_out])
