"""The page, from its parts."""

import base64
import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

import msgspec
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from pca_cli import __version__
from pca_cli.analysis.loadings import find_loadings
from pca_cli.errors import PcaError
from pca_cli.plots.spec import PlotSpec
from pca_cli.plots.style import drawing
from pca_cli.views import choose, describe, fit, loadings, outliers
from pca_cli.views.document import Block, Facts, Heading, Paragraph, TextTable
from pca_cli.views.numbers import NumberFormat
from pca_cli.views.report.findings import in_words
from pca_cli.views.report.payload import MOST_FLAGGED, payload
from pca_cli.views.report.pictures import draw_pictures
from pca_cli.views.report.rewording import Rewording
from pca_cli.wording import counted
from pca_cli.workflow.describing import Description
from pca_cli.workflow.reporting import Findings

_HERE = Path(__file__).parent
_SCRIPTS = ("saving.js", "drawing.js", "figure.js", "explorer.js")
_BOKEH = ("bokeh.min.js", "bokeh-api.min.js")
_PAPER = 72  # letters of numbers that fit across A4 beside a column of names
_MOST_ORIGINS = 20


@dataclass(frozen=True)
class Author:
    """What the person who made the page asked for."""

    command: str
    paths: Mapping[str, str]  # each with its file's name
    chose_k: bool


def render(found: Findings, spec: PlotSpec, components: list[int], num: NumberFormat, author: Author) -> str:
    reword, study = Rewording(author.paths), found.study
    source = reword.without_folders(study.source) if study.data.data else found.origins[-1].name
    with drawing(spec.style, study.remarks):
        pictures = draw_pictures(found, spec, components)
        data = payload(found, spec, components, re.sub(r"\W+", "-", Path(source).name.split(".")[0]) or "pca")
    scripts = [_library(), "\n".join((_HERE / name).read_text("utf-8") for name in _SCRIPTS)]
    environment = Environment(
        loader=FileSystemLoader(_HERE), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    page = environment.get_template("page.html").render(
        title=spec.title or f"PCA of {source}",
        opening=_opening(found, source),
        findings=in_words(found, author.chose_k, reword),
        blocks={name: list(_printable(reword.blocks(part))) for name, part in _blocks(found, num, reword).items()},
        pictures=pictures,
        model=study.model,
        offered=found.view.model.names,
        refitted=found.rows and found.rows.outliers.monitor.model.robust and not study.model.robust,
        stride=found.rows.points.stride if found.rows else 1,
        flagged_cut=MOST_FLAGGED if found.rows and len(found.rows.outliers.rows) > MOST_FLAGGED else None,
        origins=[replace(one, name=reword.without_folders(one.name)) for one in found.origins[-_MOST_ORIGINS:]],
        more_origins=max(len(found.origins) - _MOST_ORIGINS, 0),
        command=author.command,
        version=__version__,
        style=(_HERE / "page.css").read_text("utf-8"),
        scripts=scripts,
        # Only these very scripts may run, whatever a name holds.
        hashes=[base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts],
        data=msgspec.json.encode(data).decode().replace("<", r"\u003c"),
    )
    return page.encode(errors="replace").decode()  # a file's name may be in no encoding


def _library() -> str:
    """BokehJS, from its own package. Importing that would take longer than all the rest."""
    if not ((package := find_spec("bokeh")) and package.origin):
        raise PcaError("The report needs the bokeh package.\nInstall it with `pip install bokeh`.")
    folder = Path(package.origin).parent / "server" / "static" / "js"
    return "\n".join((folder / name).read_text("utf-8") for name in _BOKEH)


def _opening(found: Findings, source: str) -> str:
    model, features = found.study.model, counted(len(found.study.model.features), "feature")
    saved = f"the saved model {found.origins[-1].name}" if found.study.new_rows else ""
    if not found.rows:
        basis = "a matrix of their covariances or correlations" if model.training.matrix else saved
        return f"{features}, from {basis}. There are no rows to show."
    scored, unscored = found.rows.outliers.scored, found.rows.outliers.unscored
    said = f"{source}: {counted(scored + unscored, 'row')} of {features}"
    said += f", of which {counted(unscored, 'row')} could not be scored." if unscored else "."
    if saved:
        said += f" They are scored by {saved}, which was fitted on {model.rows_used:,} rows."
    elif model.rows_used != scored:
        said += f" The components were fitted on {model.rows_used:,} of the rows."
    return said


def _blocks(found: Findings, num: NumberFormat, reword: Rewording) -> dict[str, Iterable[Block]]:
    study, model, rows = found.study, found.study.model, found.rows
    fitted = dict(fit.overview(model).pairs)
    if study.new_rows:  # those of the model are another file's
        fitted = {"Model's rows": fitted.pop("Rows"), **fitted}
        fitted.pop("Carried", None)
    scaled = replace(find_loadings(model, "scaled", study.supplementary), associations=())
    return {
        "variance": fit.variance(model, num),
        "choice": choose.rules(found.choice) if found.choice else [],
        "loadings": loadings.document(scaled, num),
        "associations": loadings.associations(found.view.associations, found.view.model.names, num),
        "outliers": outliers.findings(rows.outliers, num) if rows else [],
        "method": [Facts(fitted | dict(fit.quality(model, num).pairs))],
        "reading": describe.layout(_reworded(rows.description, reword)) if rows else [],
    }


def _reworded(found: Description, reword: Rewording) -> Description:
    whys = {why: reword(why) for why in {column.why for column in found.columns}}
    return replace(
        found,
        columns=[one if whys[one.why] == one.why else replace(one, why=whys[one.why]) for one in found.columns],
        set_aside=[replace(one, source=reword(one.source), reason=reword(one.reason)) for one in found.set_aside],
    )


def _printable(blocks: Iterable[Block]) -> Iterator[Block]:
    """With each table that is too wide for paper split into several, which repeat its names."""
    for block in blocks:
        if not isinstance(block, TextTable):
            assert isinstance(block, Heading | Paragraph | Facts)
            yield block
            continue
        names, last = block.text_columns, len(block.columns) - block.text_last
        parts: list[list[int]] = [[]]
        used = 0
        for j in range(names, last):
            width = 3 + max(len(row[j]) for row in (block.columns, *block.rows))
            if used + width > _PAPER and parts[-1]:
                parts.append([])
                used = 0
            parts[-1].append(j)
            used += width
        for part in parts:
            chosen = [*range(names), *part, *range(last, len(block.columns))]
            columns, *rows = ([row[j] for j in chosen] for row in (block.columns, *block.rows))
            yield replace(block, columns=columns, rows=rows)
