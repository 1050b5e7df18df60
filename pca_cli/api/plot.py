from matplotlib.figure import Figure

from pca_cli.api.keywords import with_keywords
from pca_cli.api.options import PlotOptions
from pca_cli.api.studies import study_of
from pca_cli.plots.catalogue import DRAW
from pca_cli.plots.spec import PlotSpec
from pca_cli.plots.style import drawing, settle
from pca_cli.workflow.fitting import Purpose
from pca_cli.workflow.study import Study


@with_keywords(PlotOptions)
def plot(options: PlotOptions) -> Figure:
    """One figure, from a fit of the data or from a model."""
    study = study_to_draw(options)
    with drawing(study.remarks):
        figure = DRAW[options.kind](study, options.part(PlotSpec))
        settle(figure)
    return figure


def study_to_draw(options: PlotOptions) -> Study:
    kind = options.kind
    purpose = Purpose(
        extent="affordable" if kind in ("outliers", "variance", "convergence") else "kept",
        rounds="shown" if kind == "convergence" else "unseen",
        rereading="fast",
        limits=kind == "outliers",
        components=options.components_wanted(kind),
    )
    return study_of(options, purpose)
