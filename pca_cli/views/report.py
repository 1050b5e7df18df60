"""One HTML page that holds everything, and loads nothing."""

import base64
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from pca_cli import __version__
from pca_cli.plots.catalogue import DRAW
from pca_cli.plots.outliers import outliers_of
from pca_cli.plots.scores import positions, scores_of
from pca_cli.plots.spec import Kind, PlotSpec
from pca_cli.plots.style import drawing, saved
from pca_cli.views import choose, describe, fit, loadings, outliers
from pca_cli.views.document import Block, Paragraph
from pca_cli.views.numbers import NumberFormat
from pca_cli.wording import component_name, printable
from pca_cli.workflow.points import Groups, Points
from pca_cli.workflow.reporting import Findings
from pca_cli.workflow.study import Study

_DPI = 150  # of the few parts of a figure that are pixels


@dataclass(frozen=True)
class Spot:
    """A place in a picture, in percent, that answers to the pointer."""

    x: float
    y: float
    text: str


@dataclass(frozen=True)
class Picture:
    description: str
    address: str
    spots: Sequence[Spot] = ()


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Iterable[Block]
    pictures: Sequence[Picture] = field(default_factory=list)


def render(study: Study, found: Findings, spec: PlotSpec, num: NumberFormat, command_line: Sequence[str]) -> bytes:
    model, points = study.model, found.points

    def drawn(kind: Kind, description: str) -> Picture:
        return _picture(DRAW[kind](study, spec), description)

    with drawing(study.remarks):
        figure = scores_of(study, spec, points, found.components)
        scores = _picture(figure, "The rows' scores")
        scores = Picture(scores.description, scores.address, _spots(figure, points, found.components, num))
        circle = [drawn("circle", "The correlation circle")] if len(found.components) > 1 else []
        distances = _picture(outliers_of(study, spec, points, found.outliers.monitor.limits), "T² against Q")
        some = " In so large a table, a sample of the points and the most extreme answer." * (
            len(points.sample) < len(points.rows)
        )
        no_choice = [Paragraph("The rules need every eigenvalue, and only the leading ones were computed.")]
        sections = [
            Section("Summary", [fit.overview(model), *map(Paragraph, found.notes)]),
            Section("Scores", [Paragraph(f"Point at a score to see its row.{some}")], [scores]),
            Section("Variance", fit.variance(model, num), [drawn("variance", "The scree plot")]),
            Section("How many components", choose.rules(found.choice) if found.choice else no_choice),
            Section("Loadings", loadings.document(found.loadings, num), [drawn("loadings", "Loadings"), *circle]),
            Section("Outliers", outliers.findings(found.outliers, num), [distances]),
            Section("Convergence", [fit.quality(model, num)], [drawn("convergence", "The solver's convergence")]),
            Section("How the file was read", describe.layout(found.description)),
        ]
    environment = Environment(
        loader=PackageLoader("pca_cli.views", "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    page = environment.get_template("report.html").render(
        source=study.source, sections=sections, command=shlex.join(command_line), version=__version__
    )
    return page.encode(errors="replace")


def _picture(figure: Figure, description: str) -> Picture:
    return Picture(description, f"data:image/svg+xml;base64,{base64.b64encode(saved(figure, 'svg', _DPI)).decode()}")


def _spots(figure: Figure, points: Points, components: Sequence[int], num: NumberFormat) -> list[Spot]:
    chosen, colours = sorted({*points.sample.tolist(), *points.extremes.tolist()}), points.colours
    to_percent = figure.axes[0].transData + figure.transFigure.inverted()
    spots = []
    for i, (x, y) in zip(chosen, 100 * to_percent.transform(positions(points)[chosen]), strict=True):
        lines = [f"row {points.rows[i]}", points.names.get(i, "")]
        if colours:
            value = colours.names[colours.codes[i]] if isinstance(colours, Groups) else f"{colours.values[i]:g}"
            lines[1:] = [*lines[1:] * (lines[1] != value), f"{colours.title}: {value}"]
        lines += [f"{component_name(c)} = {num(score)}" for c, score in zip(components, points.scores[i], strict=True)]
        spots.append(Spot(round(x, 2), round(100 - y, 2), "\n".join(printable(line) for line in lines if line)))
    return spots
