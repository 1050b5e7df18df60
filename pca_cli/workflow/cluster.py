"""A fit over many files on Dask workers. Only summaries travel, and they merge in the order of the files."""

import logging
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial, reduce
from pathlib import Path
from typing import Any, TypeVar

from pca_cli.errors import DataError, UsageError
from pca_cli.pca.model import Model
from pca_cli.pca.spec import FitSpec
from pca_cli.tables.columns.layout import Role
from pca_cli.tables.columns.matching import Wanted
from pca_cli.tables.spec import NONE, STDIO, Input, SelectSpec
from pca_cli.workflow.fitting import Needs, Survey, fit_survey
from pca_cli.workflow.places import M, Outline
from pca_cli.workflow.replay import Replay, open_replay

T = TypeVar("T")

_PATIENCE = 20  # seconds, to reach the scheduler and to find a worker
_AHEAD = 4  # tasks for each worker thread; results wait on the workers until their turn to merge


class Cluster:
    """The first file decides the columns' roles. The others must have its features."""

    def __init__(self, client: Any, data: Input) -> None:
        self._client = client
        self._files = [replace(data, data=[str(Path(path).absolute())]) for path in data.data]
        first, weights = next(self._map(_outline, self._files[:1]))
        name = data.data[0] + (f" and {len(data.data) - 1} more" if len(data.data) > 1 else "")
        self._outline, self.features = replace(first, name=name), first.features
        self._wanted = Wanted(first.features, first.training.columns, first.training.named, data.data[0], fitted=True)
        self._select = SelectSpec(weights=weights, exclude_rows=data.select.exclude_rows, matrix=data.select.matrix)

    def outline(self) -> Outline:
        return self._outline

    def run(self, work: Callable[[Replay], M]) -> M:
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


def _outline(file: Input) -> tuple[Outline, str | None]:
    table = open_replay(file)
    table.settled(lambda: deque(table.batches(), maxlen=0))
    return Outline.of(table), next(iter(table.layout.named(Role.WEIGHTS)), None)


def _on_file(work: Callable[[Replay], M], wanted: Wanted, file: Input) -> M:
    return work(open_replay(file, wanted))


def fit_on_cluster(address: str, data: Input, spec: FitSpec, needs: Needs) -> Model:
    whole_table = {
        "stdin": STDIO in data.data or not data.data,
        "--transpose": data.select.transpose,
        "--exclude-rows": data.select.exclude_rows not in ((), (NONE,)),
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
            return fit_survey(Survey.of(Cluster(client, data), spec, needs), needs)
        except (TimeoutError, distributed.KilledWorker, distributed.CancelledError) as error:
            raise DataError(f"The cluster at {address} did not finish: {error}\nCheck its workers' logs.") from None
