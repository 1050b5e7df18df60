"""Matrix Market, scipy's .npz, and the folders that 10x Genomics' Cell Ranger writes."""

import io
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from pca_cli.errors import DataError
from pca_cli.tables.sources.arrays import ArraySource
from pca_cli.tables.sources.source import Source
from pca_cli.tables.sources.sparse import SparseSource, blamed_on, checked, require_room
from pca_cli.tables.sources.streams import Stream
from pca_cli.tables.spec import ReadSpec
from pca_cli.wording import counted, listed

_MARKET, _NPZ = "Matrix Market", "scipy's sparse .npz"
_GENES = "Gene Expression"
# Some publishers put the sample's name before each file's.
_TEN_X_FILES = {"matrix": r"matrix\.mtx", "barcodes": r"barcodes\.tsv", "features": r"(?:features|genes)\.tsv"}


def matrix_market(stream: Stream, spec: ReadSpec) -> Source:
    matrix = _read_market(stream, turned=False)
    if isinstance(matrix, np.ndarray):
        return ArraySource(matrix, stream.name)
    return SparseSource(matrix, stream.name, spec, _MARKET)


def _read_market(stream: Stream, turned: bool) -> Any:
    from scipy.io import mminfo, mmread

    with blamed_on(stream.name, _MARKET):
        rows, columns, stored, *_ = mminfo(io.BufferedReader(_Chunks(stream.chunks())))
        require_room(stream.name, *((columns, rows) if turned else (rows, columns)), stored)
        stream.last_pass()
        found = mmread(io.BufferedReader(_Chunks(stream.chunks())), spmatrix=False)
        found = found.T if turned else found
        if isinstance(found, np.ndarray):
            return found
        if found.dtype.kind == "i" and found.nnz and -(2**31) < found.data.min() <= found.data.max() < 2**31:
            found.data = found.data.astype(np.int32)  # counts need no more, and the conversion holds them twice
        if (found.row[1:] < found.row[:-1]).any():
            return checked(found.astype(np.float64 if found.dtype.kind == "i" else found.dtype, copy=False))
        starts = np.searchsorted(found.row, np.arange(found.shape[0] + 1, dtype=found.row.dtype))
        return checked(sparse.csr_array((found.data, found.col, starts.astype(found.col.dtype)), shape=found.shape))


class _Chunks(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._rest = chunks, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._chunks, b""))
        count = min(len(buffer), len(rest))
        buffer[:count], self._rest = rest[:count], rest[count:]
        return count


def npz(stream: Stream, spec: ReadSpec) -> Source:
    with blamed_on(stream.name, _NPZ), stream.seekable() as file:
        with zipfile.ZipFile(file) as archive, archive.open("shape.npy") as member:
            shape = [int(size) for size in np.load(member)]
            inflated = sum(entry.file_size for entry in archive.infolist())
        if len(shape) == 2:
            require_room(stream.name, shape[0], shape[1], inflated // 12)
        file.seek(0)
        matrix = sparse.load_npz(file)
        return SparseSource(checked(matrix) if len(shape) == 2 else matrix, stream.name, spec, _NPZ)


def ten_x_folder(folder: Path, spec: ReadSpec, opened: Callable[[Path], Stream]) -> Source:
    """The matrix has a row for each gene, so its columns are the table's rows."""
    paths = {}
    for part, pattern in _TEN_X_FILES.items():
        found = sorted(path.name for path in folder.iterdir() if re.fullmatch(rf"(?!\.).*{pattern}(\.gz)?", path.name))
        if len({name.removesuffix(".gz") for name in found}) != 1:
            held = f"{len(found)} {part} files: {listed(found, 4)}" if found else f"no {part} file"
            raise DataError(
                f"{folder} has {held}.\nA 10x folder has one each of matrix.mtx, barcodes.tsv and features.tsv or "
                "genes.tsv, with or without .gz."
            )
        paths[part] = folder / found[0]
    barcodes, features = (_fields(opened(paths[part])) for part in ("barcodes", "features"))
    matrix = sparse.csr_array(_read_market(opened(paths["matrix"]), turned=True))
    for part, lines, count in (("barcodes", barcodes, matrix.shape[0]), ("features", features, matrix.shape[1])):
        if len(lines) != count:
            raise DataError(
                f"{paths[part]} has {counted(len(lines), 'line')}, and the matrix has {count:,} {part}.\n"
                "Take all three files from one run."
            )
    names, kinds = [line[min(len(line), 2) - 1] for line in features], [(line[2:] or [_GENES])[0] for line in features]
    return cells_by_genes(matrix, str(folder), spec, "a 10x folder", [line[0] for line in barcodes], names, kinds)


def _fields(stream: Stream) -> list[list[str]]:
    with blamed_on(stream.name, "tab-separated text"):
        return [line.split("\t") for line in b"".join(stream.chunks()).decode().splitlines() if line]


def cells_by_genes(
    matrix: Any,
    name: str,
    spec: ReadSpec,
    kind: str,
    barcodes: Sequence[str],
    names: Sequence[str],
    kinds: Sequence[str],
) -> Source:
    """Antibody and guide counts are on a scale of their own, and would rule the genes."""
    genes, remarks = [j for j, its in enumerate(kinds) if its == _GENES], []
    if 0 < len(genes) < len(kinds):
        remarks = [f"{name}: read the genes, and left out {listed(sorted(set(kinds) - {_GENES}))}."]
        matrix, names = matrix[:][:, genes], [names[j] for j in genes]
    source = SparseSource(matrix, name, spec, kind, ["barcode", *names], [pl.Series(barcodes, dtype=pl.String)])
    source.remarks = remarks
    return source
