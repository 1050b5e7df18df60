from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pca_cli.api.keywords import with_keywords
from pca_cli.api.options import DescribeOptions
from pca_cli.api.result import Result
from pca_cli.errors import DataError
from pca_cli.jacobi.arrays import Matrix
from pca_cli.tables.opening import open_table
from pca_cli.views import describe as view
from pca_cli.views.document import Block
from pca_cli.views.numbers import NumberFormat
from pca_cli.workflow import describing
from pca_cli.workflow.fitting import Problem, Purpose
from pca_cli.workflow.rows import LocalRows


class DescribeResult(Result):
    _found: describing.Description

    def as_json(self) -> Mapping[str, Any]:
        return vars(self._found)

    def as_rows(self) -> Iterable[Sequence[object]]:
        return view.as_rows(self._found)

    def as_document(self, num: NumberFormat, everything: bool) -> Iterable[Block]:
        return view.document(self._found, num)


class CovarianceResult(Result):
    _kind: str
    _source: str
    _features: tuple[str, ...]
    _matrix: Matrix

    def as_json(self) -> Mapping[str, Any]:
        return {"features": self._features, self._kind: self._matrix}

    def as_rows(self) -> Iterable[Sequence[object]]:
        return view.matrix_rows(self._features, self._matrix)

    def as_document(self, num: NumberFormat, everything: bool) -> Iterable[Block]:
        num = num.fixed() if self._kind == "correlation" else num
        return view.matrix_document(f"The {self._kind} matrix of {self._source}", self._features, self._matrix, num)


class Undescribed(DataError):
    """It carries the layout, which often explains the fault."""

    layout: describing.Description


@with_keywords(DescribeOptions)
def describe(options: DescribeOptions) -> Result:
    """How the data is read, and each column's role, range, mean, sd and gaps."""
    if options.covariance or options.matrix:
        problem = Problem.open(options.input, options.spec, Purpose("all"))
        return CovarianceResult(
            problem.notes,
            _kind="correlation" if options.standardize and not options.categorical else "covariance",
            _source=problem.provenance.name,
            _features=problem.preparation.features,
            _matrix=describing.between_features(problem.scatter),
        )
    rows = LocalRows(open_table(options.input), "fast")
    try:
        found = describing.describe(rows, options.spec)
    except DataError as error:
        failure = Undescribed(str(error))
        failure.layout = describing.layout_of(rows.table)
        raise failure from None
    return DescribeResult(found.notes, _found=found)
