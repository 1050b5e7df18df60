"""A fit over many files on Dask workers. Only summaries travel, and they merge in the order of the files."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial, reduce
from pathlib import Path
from typing import TypeVar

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
from pca_cli.workflow.workers import Workers, connected

T = TypeVar("T")
Stamp = list[tuple[int, int]]  # the size and the time of a file, or of each in a folder. Inodes differ by machine


class ClusterRows:
    """The first file decides the columns' roles. The others must have its features."""

    def __init__(self, workers: Workers, data: Input) -> None:
        self._workers, self._names = workers, data.data
        self._stamps: dict[int, Stamp] = {}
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
        """Each pass opens the files afresh, perhaps on another worker, so only the client can tell that one changed."""
        for number, (stamp, result) in enumerate(self._workers.map(partial(_stamped, task), files)):
            if self._stamps.setdefault(number, stamp) != stamp:
                raise DataError(
                    f"{self._names[number]} changed while it was being read.\nRun again when it is complete."
                )
            yield result


def _stamped(task: Callable[[Input], T], file: Input) -> tuple[Stamp, T]:
    path, stamp = Path(file.data[0]), []
    with suppress(OSError):  # the reader will say what is wrong
        parts = sorted(part for part in path.rglob("*") if part.is_file()) if path.is_dir() else [path]
        stamp = [(status.st_size, status.st_mtime_ns) for status in map(Path.stat, parts)]
    return stamp, task(file)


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
    }
    if clash := next((name for name, given in whole_table.items() if given), None):
        raise UsageError(f"--scheduler works on one file at a time, and {clash} cannot.\nLeave one of them out.")
    with connected(address) as workers:
        problem = Problem.of_rows(ClusterRows(workers, data), spec, purpose, bool(data.select.categorical))
        return Study(problem.fit(purpose), data, purpose, problem)
