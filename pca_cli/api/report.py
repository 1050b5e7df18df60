import os
import shlex
from collections.abc import Iterator
from typing import Any

from pca_cli.api.figure_options import ReportOptions
from pca_cli.api.keywords import with_keywords
from pca_cli.api.studies import study_of
from pca_cli.options import offered
from pca_cli.plots.components import chosen_components
from pca_cli.plots.scores import wanted_by
from pca_cli.plots.spec import PlotSpec
from pca_cli.plots.style import read_sheet
from pca_cli.views.numbers import NumberFormat
from pca_cli.views.report.page import Author, render
from pca_cli.workflow.checksums import file_name
from pca_cli.workflow.fitting import Purpose
from pca_cli.workflow.reporting import LEAST_OFFERED, find_all
from pca_cli.workflow.viewing import widened

_FILES = ("model", "samples", "style")


@with_keywords(ReportOptions)
def report(options: ReportOptions) -> str:
    """The whole analysis, as the text of one self-contained HTML page."""
    return page_and_notes(options)[0]


def page_and_notes(options: ReportOptions) -> tuple[str, list[str]]:
    spec = options.part(PlotSpec)
    if spec.style is not None:
        read_sheet(spec.style)  # so that a fault in it does not wait for the fit
    study = study_of(options, Purpose("affordable", "shown", "fast", limits=options.robust is not None))
    view = widened(study, max(LEAST_OFFERED, spec.components_wanted("scores")))
    components = chosen_components(view if spec.pcs else study, spec, "The report", 2, least=1)
    found = find_all(study, view, spec.alpha, wanted_by(spec), options.model)
    given = [*options.input.data, *(getattr(options, name) for name in _FILES)]
    paths = {os.fspath(item): file_name(item) for item in given if _is_path(item)}
    author = Author(shlex.join(_command(options)), paths, chose_k=bool(options.k or options.variance))
    return render(found, spec, components, NumberFormat(options.digits), author), list(dict.fromkeys(study.notes))


def _is_path(item: Any) -> bool:
    return isinstance(item, str | os.PathLike)


def _command(options: ReportOptions) -> Iterator[str]:
    """The command that makes this page, with files by their names alone."""
    yield from ("pcactl", "report", *(file_name(item) if _is_path(item) else "DATA" for item in options.input.data))
    for name, option in offered(ReportOptions).items():
        value = getattr(options, name)
        if value is option.default or value == option.default:
            continue
        if isinstance(value, bool):
            yield option.flag.split("/")[0 if value else -1]
        elif name in _FILES:
            yield from (option.flag, file_name(value) if _is_path(value) else name.upper())
        else:
            for item in value if isinstance(value, tuple) else [value]:
                yield from (option.flag, str(item))
    yield from ("-o", "report.html")
