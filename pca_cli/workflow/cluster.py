"""A fit over many files on Dask workers. Only summaries travel, and they merge in the order of the files."""

import logging
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial, reduce
from pathlib import Path
from typing import Any, TypeVar

from pca_cli.errors import DataError, UsageError
from pca_cli.pca.preparation.step import M
from pca_cli.pca.spec import FitSpec
from pca_cli.tables.columns.layout import Role
from pca_cli.tables.columns.matching import Wanted
from pca_cli.tables.opening import open_table
from pca_cli.tables.spec import NONE, STDIO, Input, SelectSpec
from pca_cli.tables.table import Table
from pca_cli.workflow.fitting import Problem, Purpose
from pca_cli.workflow.passes import Pass
from pca_cli.workflow.rows import LocalRows, Provenance
from pca_cli.workflow.study import Study

T = TypeVar("T")

_PATIENCE = 20  # seconds, to reach the scheduler and to find a worker
_AHEAD = 4  # tasks for each worker thread; results wait on the workers until their turn to merge


class ClusterRows:
    """The first file decides the columns' roles. The others must have its features."""

    def __init__(self, client: Any, data: Input) -> None:
        self._client = client
        self._files = [replace(data, data=[str(Path(path).absolute())]) for path in data.data]
        first, weights, categorical = next(self._map(_first_look, self._files[:1]))
        name = str(data.data[0]) + (f" and {len(data.data) - 1} more" if len(data.data) > 1 else "")
        self.provenance, training = replace(first, name=name), first.training
        self._wanted = Wanted(
            first.features, training.columns, training.named, str(data.data[0]), fitted=True, categorical=categorical
        )
        self._select = SelectSpec(weights=weights, exclude_rows=data.select.exclude_rows, matrix=data.select.matrix)

    def run(self, work: Callable[[Pass], M], /) -> M:
        files = [replace(file, select=self._select) for file in self._files]
        return reduce(lambda a, b: a.merge(b), self._map(partial(_on_file, work, self._wanted), files))

    def _map(self, task: Callable[[Input], T], files: list[Input]) -> Iterator[T]:
        waiting: deque[Any] = deque()
        ahead = _AHEAD * max(sum(self._client.nthreads().values()), 1)
        for file in files:
            # Not pure, or Dask would answer for an edited file from its cache.
            waiting.append(self._client.submit(task, file, pure=False))
            if len(waiting) > ahead:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


def _first_look(file: Input) -> tuple[Provenance, str | None, list[str]]:
    rows = LocalRows.open(file)
    rows.count()
    table = rows.table
    assert isinstance(table, Table)
    weights = next(iter(table.layout.named(Role.WEIGHTS)), None)
    return rows.provenance, weights, [table.carried[i] for i in table.categorical]


def _on_file(work: Callable[[Pass], M], wanted: Wanted, file: Input) -> M:
    return LocalRows(open_table(file, wanted)).run(work)


def fit_on_cluster(address: str, data: Input, spec: FitSpec, purpose: Purpose) -> Study:
    whole_table = {
        "stdin": STDIO in data.data or not data.data,
        "--transpose": data.select.transpose,
        "--exclude-rows": data.select.exclude_rows not in ((), (NONE,)),
        "--matrix": data.select.matrix,
        "--samples": data.select.samples,
        "--missing iterative": spec.missing == "iterative",
    }
    if clash := next((name for name, given in whole_table.items() if given), None):
        raise UsageError(f"--scheduler works on one file at a time, and {clash} cannot.\nLeave one of them out.")
    try:
        import distributed
    except ImportError:
        raise UsageError("--scheduler needs Dask.\nIn pcactl's checkout, run: pip install '.[cluster]'") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = distributed.Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise DataError(f"Cannot reach the scheduler at {address}: {error}.\nCheck that it is running.") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_PATIENCE)
            problem = Problem.of_rows(ClusterRows(client, data), spec, purpose, bool(data.select.categorical))
            return Study(problem.fit(purpose), data, purpose, problem)
        except (TimeoutError, distributed.KilledWorker, distributed.CancelledError) as error:
            raise DataError(f"The cluster at {address} did not finish: {error}\nCheck its workers' logs.") from None
