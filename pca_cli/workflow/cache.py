"""The one place that decides what is kept between passes, and keeps it."""

import pickle
import tempfile
import weakref
from collections.abc import Iterator
from functools import cached_property
from typing import IO, Literal

from pca_cli.limits import MB, SURELY_FREE, memory_allowed
from pca_cli.tables.batch import Batch

# Whether the rows will be read again: hardly, surely but within a flat memory, or surely and as fast as may be.
Rereading = Literal["seldom", "lean", "fast"]

_BUDGETS = {"lean": 32 * MB, "fast": 480 * MB}
_SHARE_OF_MEMORY = 0.25  # the rest is for the parser's threads and the solver


class Cache:
    """Parsed batches, in memory up to a budget and then in a temporary file."""

    def __init__(self, budget: float) -> None:
        self._wanted, self._size, self._held, self._written = budget, 0, list[Batch](), 0
        self._file: IO[bytes] | None = None

    @classmethod
    def if_it_pays(cls, costly: bool, rereading: Rereading) -> "Cache | None":
        if not costly or rereading == "seldom":
            return None
        return cls(_BUDGETS[rereading])

    @cached_property
    def _budget(self) -> float:
        return min(self._wanted, _SHARE_OF_MEMORY * memory_allowed())

    def recording(self, batches: Iterator[Batch]) -> Iterator[Batch]:
        for batch in batches:
            self._add(batch)
            yield batch

    def _add(self, batch: Batch) -> None:
        self._size += batch.nbytes
        if self._size <= min(self._wanted, _SHARE_OF_MEMORY * SURELY_FREE) or self._size <= self._budget:
            self._held.append(batch)
            return
        if self._file is None:
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        pickle.dump(batch, self._file, protocol=5)
        self._written += 1

    def __iter__(self) -> Iterator[Batch]:
        yield from self._held
        position = 0
        for _ in range(self._written):
            assert self._file
            self._file.seek(position)
            batch = pickle.load(self._file)
            position = self._file.tell()
            yield batch
