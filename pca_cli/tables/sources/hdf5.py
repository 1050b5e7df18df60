"""AnnData's .h5ad, and Cell Ranger's .h5. Rows that are stored as CSR are read a slice at a time."""

from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from pca_cli.errors import DataError, UsageError
from pca_cli.tables.sources.arrays import ArraySource
from pca_cli.tables.sources.source import Source
from pca_cli.tables.sources.sparse import SparseSource, blamed_on, checked, require_room
from pca_cli.tables.sources.sparse_files import cells_by_genes
from pca_cli.tables.sources.streams import Stream
from pca_cli.tables.spec import ReadSpec

_H5AD = "an .h5ad file"


def hdf5(stream: Stream, spec: ReadSpec) -> Source:
    try:
        import h5py
    except ImportError:
        raise UsageError(
            f"{stream.name} is HDF5, as .h5ad is, which needs h5py.\nIn pcactl's checkout, run: pip install '.[h5ad]'"
        ) from None
    with blamed_on(stream.name, "HDF5"):
        file = h5py.File(stream.seekable(), "r")
        if "matrix/barcodes" in file:
            group = file["matrix"]
            matrix = _Rows(group, tuple(group["shape"][()][::-1]), stream.name)
            texts = (group[key].asstr()[()].tolist() for key in ("barcodes", "features/name", "features/feature_type"))
            return cells_by_genes(matrix, stream.name, spec, "a 10x .h5 file", *texts)
        if not (isinstance(file.get("obs"), h5py.Group) and isinstance(file.get("var"), h5py.Group) and "X" in file):
            raise DataError(
                f"{stream.name} is HDF5, but holds no AnnData table: that takes X, obs and var.\n"
                "Write it again with a current anndata, or save the table as .npy or Parquet."
            )
        return _annotated(file, stream.name, spec, isinstance(file["X"], h5py.Dataset))


def _annotated(file: Any, name: str, spec: ReadSpec, dense: bool) -> Source:
    x, obs, var = file["X"], file["obs"], file["var"]
    shape = tuple(map(int, x.shape if dense else x.attrs.get("shape", x.attrs.get("h5sparse_shape"))))
    require_room(name, shape[0], shape[1], 0)
    keys = [obs.attrs["_index"], *obs.attrs.get("column-order", ())]
    columns = {key: _column(obs[key]) for key in keys}
    labels, genes = list(columns.values()), _column(var[var.attrs["_index"]]).cast(pl.String).fill_null("").to_list()
    if {len(column) for column in labels} != {shape[0]} or len(genes) != shape[1]:
        raise ValueError(f"obs and var do not have the {shape[0]:,} × {shape[1]:,} rows that X has")
    header = ["cell" if key == "_index" else key for key in columns] + genes
    source: ArraySource
    if dense:
        source = _Dense(x, name, header, labels)
    else:
        by_row = x.attrs.get("encoding-type", x.attrs.get("h5sparse_format", "")).startswith("csr")
        matrix = _Rows(x, shape, name) if by_row else checked(_Rows(x, shape[::-1], name, whole=True)[:].T)
        source = SparseSource(matrix, name, spec, _H5AD, header, labels)
        source.costly = by_row and x["data"].compression is not None
    source.categories = tuple(j for j, key in enumerate(columns) if _is_categorical(obs[key]))
    return source


def _is_categorical(element: Any) -> bool:
    return element.attrs.get("encoding-type") == "categorical" or "categories" in element.attrs


def _column(element: Any) -> pl.Series:
    if _is_categorical(element):  # before anndata 0.8, the codes were the element, and pointed to their categories
        old = "categories" in element.attrs
        levels = _column(element.file[element.attrs["categories"]] if old else element["categories"])
        codes = pl.Series((element if old else element["codes"])[()]).cast(pl.Int64)
        return levels.gather(codes.set(codes < 0, None))
    if element.attrs.get("encoding-type", "").startswith("nullable"):
        return _column(element["values"]).set(pl.Series(element["mask"][()]), None)
    if element.dtype.kind in "OS":
        return pl.Series(element.asstr()[()].tolist(), dtype=pl.String)
    return pl.Series(element[()])


class _Rows:
    """A group of `data`, `indices` and `indptr`."""

    def __init__(self, group: Any, shape: tuple[int, ...], name: str, whole: bool = False) -> None:
        self.shape, self._data, self._indices = (int(shape[0]), int(shape[1])), group["data"], group["indices"]
        require_room(name, *self.shape, len(self._data) if whole else 0)
        if len(group["indptr"]) != shape[0] + 1:
            raise ValueError(f"indptr does not have {shape[0] + 1:,} entries")
        self.dtype, self.indptr = self._data.dtype, group["indptr"][()].astype(np.int64)
        if (
            self.indptr[0]
            or (np.diff(self.indptr) < 0).any()
            or self.indptr[-1] > min(len(self._data), len(self._indices))
        ):
            raise ValueError("indptr does not rise from 0 to the number of stored values")

    def __getitem__(self, rows: slice) -> Any:
        some = range(self.shape[0])[rows]
        starts = self.indptr[some.start : some.stop + 1]
        stored = slice(starts[0], starts[-1])
        data, indices, starts = self._data[stored], self._indices[stored], starts - starts[0]
        starts = starts.astype(np.int32) if starts[-1] < 2**31 else starts  # or scipy would widen the indices to match
        return checked(sparse.csr_array((data, indices, starts), shape=(len(some), self.shape[1])))


class _Dense(ArraySource):
    def __init__(self, x: Any, name: str, header: list[str], labels: list[pl.Series]) -> None:
        super().__init__(np.broadcast_to(np.zeros((), x.dtype), x.shape), name, header, labels)
        self._x, self.annotations = x, len(labels)

    def _read(self, rows: range) -> np.ndarray:
        with blamed_on(self.name, _H5AD):
            return np.asarray(self._x[rows.start : rows.stop])

    def facts(self) -> dict[str, str]:
        return {"format": f"{_H5AD}, dense"}
