from collections.abc import Iterator, Sequence
from dataclasses import replace

from pca_cli.analysis.working import Working
from pca_cli.api.compare import or_iris
from pca_cli.api.keywords import with_keywords
from pca_cli.api.options import TraceOptions
from pca_cli.jacobi.events import Round
from pca_cli.pca.spec import Route
from pca_cli.workflow.tracing import set_out


@with_keywords(TraceOptions)
def trace(options: TraceOptions) -> Iterator[Round]:
    """The solver's events, one a round, each with its matrices. With no data, use iris."""
    return workings(options, [options.route])[0][0].rounds()


def workings(options: TraceOptions, routes: Sequence[Route]) -> tuple[list[Working], list[str]]:
    """A problem for each route, and the notes on reading it."""
    data = options.input if options.matrix else or_iris(options.input)
    return set_out(data, replace(options.spec, route="auto"), routes, options.angle)
