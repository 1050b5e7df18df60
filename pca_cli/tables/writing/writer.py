"""Rows out: carried cells beside new numbers, as CSV, TSV, gzip, Parquet or .npy by the file's extension."""

import gzip
import shutil
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import polars as pl

from pca_cli.errors import DataError, UsageError
from pca_cli.tables.batch import Batch
from pca_cli.tables.columns.selection import Names
from pca_cli.tables.parallel import ordered_map
from pca_cli.tables.sources.source import unique_names
from pca_cli.tables.spec import NONE, WriteSpec
from pca_cli.tables.table import Table
from pca_cli.tables.writing.csv_text import CsvText, columns_of
from pca_cli.tables.writing.outputs import Output, blamed
from pca_cli.wording import counted, listed

_Parts = tuple[list[pl.Series], np.ndarray, list[pl.Series]]  # carried cells, numbers and words
_CELLS, _LEAST_ROWS = 2**18, 100
_UNWRITABLE = (".xlsx", ".xls", ".ods", ".json", ".zip", ".bz2", ".xz", ".zst", ".npz", ".svg", ".png", ".pdf", ".html")


@dataclass(frozen=True)
class Computed:
    """The new cells of a batch. NaN is written as an empty cell."""

    numbers: np.ndarray
    words: Sequence[tuple[Sequence[str], np.ndarray]] = ()  # for each column, its few texts and each row's index


class RowWriter:
    def __init__(self, output: Output, spec: WriteSpec) -> None:
        if output.suffix in _UNWRITABLE:
            raise UsageError(f"Rows cannot be written as {output.suffix}.\nUse .csv, .tsv, .gz, .parquet or .npy.")
        self._output, self._spec = output, spec
        self.notes: list[str] = []

    def kept(self, table: Table) -> list[int]:
        """The carried columns that --keep asks for."""
        keep, carried = self._spec.keep, table.carried
        if keep == (NONE,) and NONE not in carried:
            return []
        if not keep:
            return list(range(len(carried)))
        names = table.all_names
        chooser, chosen = Names(names), list[str]()
        for item in chooser.items(keep):
            found = [names[j] for j in chooser.find(item, "--keep")]
            if not (some := [name for name in found if name in carried]):
                raise DataError(f"--keep {item}: {listed(found)} is not carried.\nCarried: {listed(carried) or NONE}.")
            chosen += some
        return [carried.index(name) for name in dict.fromkeys(chosen)]

    def write(
        self, table: Table, batches: Iterable[Batch], names: Sequence[str], compute: Callable[[Batch], Computed]
    ) -> None:
        """A row for each of the table's rows: its carried cells, then the columns `names` from `compute`."""
        kept = self.kept(table)
        # A batch of a few scores may be restored to thousands of columns, so its size is bounded by the output.
        batches = (part for batch in batches for part in batch.slices(max(_CELLS // len(names), _LEAST_ROWS)))
        dtype = np.float32 if table.float32 else np.float64
        if self._output.suffix == ".npy":
            if kept:
                self.notes.append(f".npy holds only numbers, so it lacks {listed([table.carried[j] for j in kept])}.")
            arrays = ordered_map(lambda batch: compute(batch).numbers.astype(dtype, order="C"), batches)
            return self._write_npy(arrays, len(names), dtype)
        header = self._header([table.carried[j] for j in kept], names)

        def parts(batch: Batch) -> _Parts:
            new = compute(batch)
            words = [pl.Series(texts).gather(codes) for texts, codes in new.words]
            return [batch.column(j) for j in kept], new.numbers.astype(dtype, copy=False), words

        return (self._write_parquet if self._output.suffix == ".parquet" else self._write_text)(batches, parts, header)

    def _header(self, carried: list[str], names: Sequence[str]) -> list[str]:
        clashes = set(carried) & set(names)
        renamed = [f"{name}_input" if name in clashes else name for name in carried]
        renamed = list(unique_names([*names, *renamed], 0)[len(names) :])
        for old, new in zip(carried, renamed, strict=True):
            if old != new:
                self.notes.append(f'The input has a column "{old}" of its own, which is written as "{new}".')
        return [*renamed, *names]

    def _write_text(self, batches: Iterable[Batch], parts: Callable[[Batch], _Parts], header: list[str]) -> None:
        tabs = self._output.name.lower().removesuffix(".gz").endswith((".tsv", ".tab"))
        text = CsvText("\t" if tabs else ",", self._spec.raw_text)

        def packed(block: memoryview) -> bytes | memoryview:
            return gzip.compress(block, 1, mtime=0) if self._output.suffix == ".gz" else block

        blocks = ordered_map(lambda batch: packed(text.rows(*parts(batch))), batches)
        first = next(blocks, b"")  # an input that fails at once leaves nothing on stdout
        for block in chain([packed(text.header(header)), first], blocks):
            self._output.write(block)
        if text.defused:
            self.notes.append(
                f"Put an apostrophe before {counted(sum(text.defused), 'cell')} that a spreadsheet would run as a "
                "formula. To write text unchanged, use --raw-text."
            )

    def _write_parquet(self, batches: Iterable[Batch], parts: Callable[[Batch], _Parts], header: list[str]) -> None:
        from pca_cli.tables.writing.parquet import write_parquet

        def frame(batch: Batch) -> pl.DataFrame:
            left, numbers, right = parts(batch)
            return pl.DataFrame(dict(zip(header, [*left, *columns_of(numbers), *right], strict=True)))

        with blamed(self._output.name):
            write_parquet(self._output.file, ordered_map(frame, batches), header)
            self._output.file.flush()

    def _write_npy(self, arrays: Iterable[np.ndarray], width: int, dtype: type) -> None:
        # The header holds the row count, which is known only at the end.
        with tempfile.TemporaryFile() as body, blamed(self._output.name):
            rows = 0
            for array in arrays:
                body.write(array.data)
                rows, width = rows + len(array), array.shape[1]
            header = {"descr": np.dtype(dtype).str, "fortran_order": False, "shape": (rows, width)}
            np.lib.format.write_array_header_1_0(self._output.file, header)
            body.seek(0)
            shutil.copyfileobj(body, self._output.file)
            self._output.file.flush()
