from dataclasses import replace

from matplotlib.figure import Figure

from pca_cli.api.compare import or_iris
from pca_cli.api.figure_options import PlotOptions
from pca_cli.api.keywords import with_keywords
from pca_cli.api.studies import study_of
from pca_cli.errors import UsageError
from pca_cli.plots.catalogue import DRAW
from pca_cli.plots.figure import StyledFigure, settle
from pca_cli.plots.spec import ROWLESS, Kind, PlotSpec
from pca_cli.plots.style import drawing, read_sheet
from pca_cli.workflow.fitting import Purpose
from pca_cli.workflow.study import Study
from pca_cli.workflow.viewing import widened


@with_keywords(PlotOptions)
def plot(options: PlotOptions) -> Figure:
    """One figure, from a fit of the data or from a model. Its `notes` are those that the command would print."""
    study, spec = study_to_draw(options), options.part(PlotSpec)
    with drawing(spec.style, study.remarks):
        figure = DRAW[options.kind](study, spec)
        settle(figure)
    assert isinstance(figure, StyledFigure)
    figure.notes = study.notes
    return figure


def study_to_draw(options: PlotOptions) -> Study:
    kind = options.kind
    if (sheet := options.part(PlotSpec).style) is not None:
        read_sheet(sheet)  # so that a fault in it does not wait for the fit
    if options.matrix:
        _require_no_rows(kind)
    if kind == "rotation" and options.model is None and not options.input.data:
        options = replace(options, data=or_iris(options.input).data[0])
    purpose = Purpose(
        extent="affordable" if kind in ("outliers", "variance", "convergence") else "kept",
        rounds="shown" if kind == "convergence" else "unseen",
        rereading="seldom" if kind in ("variance", "loadings", "circle") and not options.supplementary else "fast",
        limits=kind == "outliers",
        robust=kind == "outliers",
    )
    study = study_of(options, purpose)
    if study.model.training.matrix:
        _require_no_rows(kind)
    if idle := options.idle(kind):
        study.remarks.append(f"{kind} has no use for {', '.join(idle)}.")
    # --pcs may look past the kept components. A figure's own usual count gives way to -k.
    own_k = (options.k or options.variance) and not options.pcs
    return study if own_k else widened(study, options.components_wanted(kind))


def _require_no_rows(kind: Kind) -> None:
    if kind not in ROWLESS:
        raise UsageError(f"{kind} needs rows, and a --matrix has none.\nDraw one of: {', '.join(ROWLESS)}.")
