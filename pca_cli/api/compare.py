from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pca_cli.analysis.agreement import Comparison
from pca_cli.api.keywords import with_keywords
from pca_cli.api.options import CompareOptions
from pca_cli.api.result import Result
from pca_cli.tables.sources.formats import bundled_iris
from pca_cli.tables.spec import Input
from pca_cli.views import compare as view
from pca_cli.views.document import Block
from pca_cli.views.numbers import NumberFormat
from pca_cli.workflow.comparing import COMPARING, compare_routes
from pca_cli.workflow.fitting import Problem
from pca_cli.workflow.study import Study


class CompareResult(Result):
    _found: Comparison
    _source: str

    def as_json(self) -> Mapping[str, Any]:
        return view.as_json(self._found)

    def as_rows(self) -> Iterable[Sequence[object]]:
        return view.as_rows(self._found)

    def as_document(self, num: NumberFormat, everything: bool) -> Iterable[Block]:
        return view.document(self._found, self._source, num)


@with_keywords(CompareOptions)
def compare(options: CompareOptions) -> CompareResult:
    """Solve by both routes, and see how closely they agree. With no data, use iris."""
    return compared(options)[0]


def compared(options: CompareOptions) -> tuple[CompareResult, Study]:
    """Also what figures are drawn from."""
    data = or_iris(options.input)
    problem = Problem.open(data, options.spec, COMPARING)
    found = compare_routes(problem)
    study = Study(found.two.model, data, COMPARING, problem, other_solving=found.one.model.solving)
    return CompareResult(found.notes, _found=found, _source=study.source), study


def or_iris(data: Input) -> Input:
    return data if data.data else replace(data, data=[bundled_iris()])
