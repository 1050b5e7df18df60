"""Parsed batches kept for the next pass, in memory up to a budget and then in a temporary file."""

import pickle
import tempfile
import weakref
from collections.abc import Iterator
from typing import IO

from pca_cli.tables.batch import Batch


class Spill:
    def __init__(self, budget: int) -> None:
        self._budget, self._held, self._written = budget, list[Batch](), 0
        self._file: IO[bytes] | None = None

    def add(self, batch: Batch) -> None:
        self._budget -= batch.nbytes
        if self._budget >= 0:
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
