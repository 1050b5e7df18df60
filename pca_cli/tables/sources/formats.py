"""From a path, an array or a frame to the sources that read it. A known format is read or refused by its name."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any

import numpy as np
import polars as pl

from pca_cli.errors import DataError
from pca_cli.tables.sources.arrays import ArraySource, NpyFile
from pca_cli.tables.sources.source import Request, Source
from pca_cli.tables.sources.streams import Stream, Unpacked, open_stream
from pca_cli.tables.sources.text.delimited import Delimited
from pca_cli.tables.spec import IRIS, STDIO
from pca_cli.wording import listed

Opener = Callable[[Stream, Request], Source]

_SURELY_TEXT = 256  # bytes with no control character
_DEEPEST_PACKING = 3  # an archive can be made to hold itself
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".data", ".xlsx", ".xls", ".parquet", ".feather", ".jsonl", ".npy")
_AS_TABLE = "save it as CSV or Parquet."


@dataclass(frozen=True)
class Format:
    """Exactly one of `read`, `unpack` and `way_out` is given."""

    name: str
    magic: bytes  # a pattern for the first bytes
    read: Opener | None = None
    unpack: Callable[[IO[bytes]], Any] | None = None
    way_out: str = ""
    text: bool = False  # its first bytes may all be printable

    def refusal(self, source: str) -> DataError:
        return DataError(f"{source} is {self.name}, which pcactl does not read.\n{self.way_out}")


# Each reader's library is imported when it is needed.


def _workbook(stream: Stream, request: Request) -> Source:
    from pca_cli.tables.sources.workbook import Workbook

    return Workbook(stream, request)


def _parquet(stream: Stream, request: Request, partition: dict[str, str] | None = None) -> Source:
    from pca_cli.tables.sources.arrow import ParquetFile

    return ParquetFile(stream, request.spec.decimal, partition or {})


def _arrow(stream: Stream, request: Request) -> Source:
    from pca_cli.tables.sources.arrow import ArrowFile

    return ArrowFile(stream, request.spec.decimal, {})


def _json(stream: Stream, request: Request) -> Source:
    from pca_cli.tables.sources.json_lines import JsonLines, NotLines

    try:
        return JsonLines(stream, request)
    except NotLines:
        raise _OTHER_JSON.refusal(stream.name) from None


def _market(stream: Stream, request: Request) -> Source:
    from pca_cli.tables.sources.sparse_files import matrix_market

    return matrix_market(stream, request.spec)


def _hdf5(stream: Stream, request: Request) -> Source:
    from pca_cli.tables.sources.hdf5 import hdf5

    return hdf5(stream, request.spec)


def _gzip(file: IO[bytes]) -> Any:
    from isal.igzip import IGzipFile  # three times as fast as zlib

    return IGzipFile(fileobj=file)  # type: ignore[no-untyped-call]


def _bz2(file: IO[bytes]) -> Any:
    import bz2

    return bz2.BZ2File(file)


def _xz(file: IO[bytes]) -> Any:
    import lzma

    return lzma.LZMAFile(file)


def _zstd(file: IO[bytes]) -> Any:
    import pyarrow as pa

    return pa.CompressedInputStream(file, "zstd")


def _zip(stream: Stream, request: Request) -> Source:
    """A workbook, scipy's arrays, or one table."""
    import zipfile

    try:
        with stream.seekable() as file, zipfile.ZipFile(file) as archive:
            names = [entry.filename for entry in archive.infolist() if not entry.is_dir()]
    except (zipfile.BadZipFile, NotImplementedError, UnicodeError) as error:
        raise DataError(f"{stream.name} is not a readable workbook or zip: {error}.\nFetch it again.") from None
    if {"[Content_Types].xml", "mimetype"} & set(names):
        return _workbook(stream, request)
    if {"format.npy", "shape.npy"} <= set(names):
        from pca_cli.tables.sources.sparse_files import npz

        return npz(stream, request.spec)
    names = [name for name in names if not _hidden(PurePosixPath(name).parts)]
    tables = [name for name in names if name.lower().endswith(_TABLE_SUFFIXES)] or names
    if len(tables) != 1:
        held = f"{len(tables)} files: {listed(tables, 4)}" if tables else "no file"
        raise DataError(f"{stream.name} is a zip of {held}.\nUnpack it, and name the table to read.")

    def member(file: IO[bytes]) -> Any:
        try:
            return zipfile.ZipFile(file).open(tables[0])
        except RuntimeError:
            raise DataError(f"{stream.name} is encrypted, or packed in a rare way.\nUnpack it first.") from None

    return _open_stream(Unpacked(stream, "zip", member), request)


_OTHER_JSON = Format("JSON, and not JSON lines", b"", way_out="Write an object a line, as `jq -c '.[]'` does.")

# The first that matches counts. Anything else is delimited text.
FORMATS = (
    Format("gzip", rb"\x1f\x8b", unpack=_gzip),
    Format("bz2", rb"BZh[1-9](?:1AY&|\x17rE)", unpack=_bz2),
    Format("xz", rb"\xfd7zXZ\x00", unpack=_xz),
    Format("zstd", rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18", unpack=_zstd),
    Format("zip", rb"PK\x03\x04|PK\x05\x06", read=_zip),
    Format("a workbook", rb"\xd0\xcf\x11\xe0", read=_workbook),
    Format("Parquet", rb"PAR1[^\t\n\r -~]", read=_parquet),
    Format("Arrow", rb"ARROW1\x00|\xff\xff\xff\xff", read=_arrow),
    Format(".npy", rb"\x93NUM", read=lambda stream, _: NpyFile(stream)),
    Format(
        "JSON",
        rb'(?:\xef\xbb\xbf)?\s*(?:\{\s*["}]|\[\s*[\[{"]|\[\s*-?[0-9][-+.eE0-9]*\s*,\s*[-0-9n])',
        read=_json,
        text=True,
    ),
    Format("Matrix Market", rb"(?i)%%MatrixMarket", read=_market, text=True),
    Format("HDF5", rb"\x89HDF\r\n", read=_hdf5),
    Format("a tar archive", rb"(?s).{257}ustar[\x00 ][0 ]", way_out="Unpack it, and name the table to read."),
    Format("a 7z or rar archive", rb"7z\xbc\xaf|Rar!\x1a", way_out="Unpack it, and name the table to read."),
    Format("Feather version 1", rb"FEA1\x00", way_out="Write it again, with a newer library."),
    Format("an SPSS file", rb"\$FL[23]@", way_out=f"Open it in SPSS or with R's haven, and {_AS_TABLE}"),
    Format(
        "a Stata file",
        rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01\x00",
        way_out=f"Open it in Stata or with pandas.read_stata, and {_AS_TABLE}",
    ),
    Format(
        "a SAS file",
        rb"\x00{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB",
        way_out=f"Open it in SAS or with pandas.read_sas, and {_AS_TABLE}",
        text=True,
    ),
    Format("R data (RDS or RData)", rb"RD[XAB][23]\n|[XB]\n\x00\x00\x00", way_out=f"Load it in R, and {_AS_TABLE}"),
    Format("a pickle", rb"\x80[\x02-\x05]", way_out=f"If you trust it, load it in Python, and {_AS_TABLE}"),
    Format("a MATLAB file", rb"MATLAB \d\.\d MAT-file", way_out="Load it with scipy.io.loadmat, and save it as .npy."),
    Format("an SQLite database", rb"SQLite format 3\x00", way_out="Pipe a query in, from `sqlite3 -csv -header`."),
    Format("a PDF", rb"%PDF-\d", way_out=f"Copy the table into a spreadsheet, and {_AS_TABLE}", text=True),
    Format(
        "a web page",
        rb"(?i)\s*<(?:!doctype html|html)",
        way_out="Fetch the raw file, and not the page about it.",
        text=True,
    ),
)


def bundled_iris() -> str:
    package = Path(__file__).parents[2]
    # A wheel holds a copy; a checkout has it at the top level.
    return str((package if (package / "data").is_dir() else package.parent) / "data" / IRIS)


def open_sources(data: Any, request: Request) -> list[Source]:
    """One source, or one for each part in a folder."""
    if isinstance(data, str | os.PathLike):
        path = os.fspath(data)
        try:
            if path != STDIO and os.path.isdir(path):
                return _open_folder(Path(path), request)
            bundled = path == bundled_iris() or (path == IRIS and not os.path.lexists(path))
            name = f"{IRIS} (the bundled copy)" if bundled else None
            return [_open_stream(open_stream(bundled_iris() if bundled else path, request.live, name), request)]
        except OSError as error:
            raise DataError(f"Cannot read {path}: {error.strerror or error}.\nCheck the path.") from None
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        from pca_cli.tables.sources.frames import PolarsFrame

        frame = data if isinstance(data, pl.DataFrame) else data.collect()
        return [PolarsFrame(frame, "the frame", request.spec.decimal)]
    if hasattr(data, "iloc") and hasattr(data, "columns"):
        from pca_cli.tables.sources.pandas_frames import pandas_source

        return [pandas_source(data, "the frame", request.spec.decimal)]
    if hasattr(data, "tocsr"):
        from pca_cli.tables.sources.sparse import from_python

        return [from_python(data, request.spec)]
    try:
        values = np.ma.filled(data.astype(float), np.nan) if np.ma.isMaskedArray(data) else np.asarray(data)
        values = values.astype(float) if values.dtype == object else values
    except (TypeError, ValueError) as error:
        raise DataError(f"The data is not a path, a frame or a 2-D array of numbers: {error}") from None
    return [ArraySource(values, "the array")]


def _open_stream(stream: Stream, request: Request) -> Source:
    head = stream.head()
    # Compiling every pattern would take a tenth of the time that reading a small table does.
    binary = len(head) < _SURELY_TEXT or min(head.translate(None, b"\t\r\n"), default=0) < ord(" ")
    found = next((known for known in FORMATS if (binary or known.text) and re.match(known.magic, head)), None)
    return _read(found, stream, request) if found else Delimited(stream, request)


def _read(found: Format, stream: Stream, request: Request) -> Source:
    if stream.depth > _DEEPEST_PACKING:
        raise DataError(f"{stream.name} is packed over {_DEEPEST_PACKING} times.\nUnpack it first.")
    if found.unpack:
        return _open_stream(Unpacked(stream, found.name, found.unpack), request)
    if found.read:
        return found.read(stream, request)
    raise found.refusal(stream.name)


def _open_folder(folder: Path, request: Request) -> list[Source]:
    if any(folder.glob("*matrix.mtx*")):
        from pca_cli.tables.sources.sparse_files import ten_x_folder

        return [ten_x_folder(folder, request.spec, _unzipped)]
    if (folder / "_delta_log").exists():
        raise DataError(f"{folder} is a Delta table, whose parts may be out of date.\nExport it as plain Parquet.")
    if not (parts := _parts(folder)):
        raise DataError(f"{folder} is a directory with no Parquet parts.\nName its files, as in {folder / '*.csv'}.")
    parts.sort(key=lambda path: re.sub("[0-9]+", lambda run: run[0].zfill(20), str(path)))  # part-2 before part-10
    return [_parquet(open_stream(str(path)), request, _partition(path.relative_to(folder))) for path in parts]


def _unzipped(path: Path) -> Stream:
    stream = open_stream(str(path))
    return Unpacked(stream, "gzip", _gzip) if path.suffix == ".gz" else stream


def _parts(folder: Path) -> list[Path]:
    entries = [path for path in folder.iterdir() if not _hidden((path.name,))]
    own = [path for path in entries if path.suffix in (".parquet", ".parq", ".pq") and path.is_file()]
    return own + [part for path in entries if "=" in path.name and path.is_dir() for part in _parts(path)]


def _partition(path: Path) -> dict[str, str]:
    """The columns that folders such as site=north stand for."""
    from urllib.parse import unquote

    pairs = (folder.split("=", 1) for folder in path.parts[:-1] if "=" in folder)
    return {unquote(key): unquote(value) for key, value in pairs}


def _hidden(parts: tuple[str, ...]) -> bool:
    """Such as .DS_Store, __MACOSX and _temporary."""
    return any(part.startswith((".", "_")) for part in parts)
