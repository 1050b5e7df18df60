from collections.abc import Sequence

from pca_cli.api.keywords import with_keywords
from pca_cli.api.options import ReportOptions
from pca_cli.api.studies import study_of
from pca_cli.plots.scores import chosen_components
from pca_cli.plots.spec import PlotSpec
from pca_cli.views.numbers import NumberFormat
from pca_cli.views.report import render
from pca_cli.workflow.fitting import Purpose
from pca_cli.workflow.reporting import find_all


@with_keywords(ReportOptions)
def report(options: ReportOptions) -> str:
    """The whole analysis, as the text of one self-contained HTML page."""
    return page_and_notes(options, ["pca_cli.report"])[0].decode()


def page_and_notes(options: ReportOptions, command_line: Sequence[str]) -> tuple[bytes, list[str]]:
    drawing = options.part(PlotSpec)
    study = study_of(options, Purpose("affordable", "shown", "fast", True, drawing.components_wanted("scores")))
    components = chosen_components(study, drawing, "The report", 2, least=1)
    found = find_all(study, components, drawing.alpha, drawing.marker, drawing.annotate)
    return render(study, found, drawing, NumberFormat(options.digits), command_line), study.notes
