"""From what the user named to a guess, and from a guess to a confirmed table."""

from collections.abc import Sequence
from dataclasses import replace

from pca_cli.errors import UsageError
from pca_cli.tables.columns.matching import Wanted
from pca_cli.tables.first_pass import confirm
from pca_cli.tables.guessing import guess_plan
from pca_cli.tables.sources.formats import open_sources
from pca_cli.tables.sources.source import Request, Source
from pca_cli.tables.spec import IRIS, STDIO, Input
from pca_cli.tables.table import Table

__all__ = ["confirm", "open_scores", "open_table", "sources_of"]


def open_table(data: Input, wanted: Wanted | None = None, live: bool = False) -> Table:
    """A guess. With `wanted`, those columns are the features whatever they hold, and no pass starts again.

    `live` promises one pass only, so that a pipe is neither copied nor kept waiting.
    """
    select = data.select
    reading = replace(data.reading, na=(*data.reading.na, *wanted.na)) if wanted else data.reading
    turning = select.transpose or bool(wanted and wanted.transposed)
    known = wanted.all_columns if wanted and wanted.named else ()
    one_pass = bool(live and wanted and not turning and not select.exclude_rows)
    sources = sources_of(data, Request(reading, known, one_pass, turning=turning))
    if select.transpose or (wanted and turning and not set(wanted.all_columns) <= set(sources[0].header or ())):
        from pca_cli.tables.transposing import transposed

        return transposed(sources, reading, select, wanted)
    return Table.guessed(guess_plan(sources, reading, select, wanted))


def open_scores(data: Input, names: Sequence[str]) -> Table:
    """A table of scores, for one pass. Its features are as many of a model's component `names` as it has."""
    sources = sources_of(data, Request(data.reading, names[:1], live=True, empty_ends=True))
    header = {name.strip().upper() for name in sources[0].header or ()}
    if names[0] in header:
        names = names[: max(j + 1 for j, name in enumerate(names) if name in header)]
    elif not header:
        names = names[: sources[0].width]
    return Table.guessed(guess_plan(sources, data.reading, data.select, Wanted(names, names, True, "the model")))


def sources_of(data: Input, request: Request) -> list[Source]:
    if not data.data:
        raise UsageError(f"No input.\nName a file, such as {IRIS}, or pipe a table in.")
    if sum(isinstance(item, str) and item == STDIO for item in data.data) > 1:
        raise UsageError("stdin can be read only once. Give - once.")
    sources = open_sources(data.data[0], request)
    request = replace(request, known=request.known or [name.strip() for name in sources[0].header or ()])
    return sources + [source for item in data.data[1:] for source in open_sources(item, request)]
