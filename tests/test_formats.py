"""A known format is read or refused by its name, and a typed value never goes through text."""

import bz2
import gzip
import io
import json
import lzma
import pickle
import subprocess
import sys
import tarfile
import zipfile
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import scipy.sparse
import xlsxwriter
from reading import X, batches_of, read, rows_of, stop
from support import shell, write

from pca_cli.errors import DataError
from pca_cli.tables.sources import arrow

TEXT = ("a,b,c\n" + rows_of(X)).encode()
FRAME = pl.DataFrame(X, list("abc"))


def written(save):
    save(file := io.BytesIO())
    return file.getvalue()


def zipped(**members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


def tarred():
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("t.csv"))
    return file.getvalue()


def workbook(rows, merged=()):
    with xlsxwriter.Workbook("t.xlsx", {"default_date_format": "yyyy-mm-dd"}) as book:
        sheet = book.add_worksheet()
        for cells in merged:
            sheet.merge_range(*cells, "")
        for i, row in enumerate(rows):
            for j, cell in enumerate(row):
                if cell == "#DIV/0!":
                    sheet.write_formula(i, j, "=1/0", None, cell)
                elif cell is not None:
                    sheet.write(i, j, cell)
    return ["t.xlsx"]


READ = {
    "bz2": bz2.compress(TEXT),
    "xz": lzma.compress(TEXT),
    "zstd": pa.compress(TEXT, "zstd", asbytes=True),
    "zip": zipped(**{"t.csv": TEXT, "README.txt": "hello", "__MACOSX/._t.csv": "junk"}),
    "Feather": written(FRAME.write_ipc),
    "Arrow stream": written(FRAME.write_ipc_stream),
    "Parquet in gzip": gzip.compress(written(FRAME.write_parquet)),
    "JSON objects": written(FRAME.write_ndjson),
    "JSON arrays": "".join(f"{row}\n" for row in X.tolist()).encode(),
    "JSON vectors in gzip": gzip.compress(
        "".join(json.dumps({"t": "a, b", "v": r}) + "\n\n" for r in X.tolist()).encode()
    ),
}
REFUSED = {
    "ARFF": b"% stones\n\n@RELATION stones\n@attribute a numeric\n@data\n1\n2\n",
    "tar": tarred(),
    "SPSS": b"$FL2@(#) IBM SPSS",
    "Stata": b"<stata_dta><header>",
    "SAS": bytes(12) + b"\xc2\xea\x81\x60",
    "RDS": gzip.compress(b"X\n\x00\x00\x00\x03"),
    "pickle": pickle.dumps(X),
    "JSON, and not": json.dumps(FRAME.to_dicts()).encode(),
    "not JSON lines": json.dumps(FRAME.to_dict(as_series=False), indent=1).encode(),
    "zip of 2 files": zipped(**{"a.csv": TEXT, "b.csv": TEXT}),
}


@pytest.mark.parametrize("kind", READ)
def test_what_is_read(kind, small_blocks):
    assert np.array_equal(read(READ[kind])[1], X)


@pytest.mark.parametrize("kind", ["zstd", "zip", "Feather", "JSON objects"])
def test_through_a_pipe(cli, kind):
    cli("fit", write("t", READ[kind]), "--save", "m.json")
    assert shell("cat t | pcactl transform --model m.json").stdout == cli("transform", "t", "--model", "m.json").out


@pytest.mark.parametrize("kind", READ)
def test_a_cut_off_file_is_an_error(kind):
    assert "t.csv" in stop(READ[kind][:-20])


@pytest.mark.parametrize("name", REFUSED)
def test_what_is_refused(name):
    assert name in stop(REFUSED[name])


def test_sparse_formats_are_never_taken_for_text():
    market = b"%%MatrixMarket matrix coordinate real general\n2 2 3\n1 1 5\n2 1 3\n2 2 4\n"
    for data in (market, written(lambda file: scipy.sparse.save_npz(file, scipy.sparse.csr_array([[5, 0], [3, 4]])))):
        try:
            assert read(data)[0].rows == 2
        except DataError as error:
            assert "Matrix Market" in str(error) or "scipy" in str(error)


def test_a_folder_of_parquet_parts():
    for name, rows in {"part-2": slice(11), "part-10": slice(11, None)}.items():
        Path("t/site=1").mkdir(parents=True, exist_ok=True)
        FRAME[rows].write_parquet(f"t/site=1/{name}.parquet")
    Path("t/_SUCCESS").touch()
    table, values = read(["t"])
    assert (table.carried, values.tolist()) == (("site",), X.tolist())


def test_a_file_that_changes_between_passes():
    table, _ = read(TEXT)
    write("t.csv", TEXT + b"1,2,3\n")
    with pytest.raises(DataError, match="changed while"):
        list(table.batches())


def test_importing_the_reader_changes_nothing_in_the_process():
    code = "import csv, signal; signal.siginterrupt = None; n = csv.field_size_limit(); import pca_cli.tables.opening"
    subprocess.run([sys.executable, "-c", f"{code}; assert csv.field_size_limit() == n"], check=True)


class TestText:
    def test_windows_text(self):
        table, values = read(("price,Temp °C,Größe\n" + "£" + rows_of(X).replace("\n", "\n£")[:-1]).encode("cp1252"))
        assert (table.features, values.tolist()) == (("price", "Temp °C", "Größe"), X.tolist())
        assert "1252" in table.notes[0]

    @pytest.mark.parametrize("before", [697, 698, 699, 700])
    def test_a_first_accent_at_the_edge_of_a_block(self, small_blocks, before):
        head = "name,a,b,c\n" + rows_of(X, ["r"] * 30)
        _, batches = batches_of(head + "M" * (before - len(head)) + "üller,9,9,9\n")
        assert batches[-1].texts(0)[-1].endswith("Müller")


class TestTypedValues:
    COMMAS = tuple(f"{value:.2f}".replace(".", ",") for value in X[:, 0])
    TYPED = np.column_stack([X[:, 0], (X[:, 1] + 0.001).round(3)])

    @pytest.mark.parametrize("kind", ["frame", "parquet", "xlsx", "jsonl", "objects"])
    def test_the_decimal_mark_is_for_text_alone(self, kind):
        frame = pd.DataFrame({"a": self.COMMAS, "b": self.TYPED[:, 1]})
        frame.to_parquet("t.parquet")
        frame.to_json("t.jsonl", orient="records", lines=True)
        workbook([["a", "b"], *frame.values.tolist()])
        data = {"frame": frame, "objects": frame.astype(object)}.get(kind, [f"t.{kind}"])
        assert np.array_equal(read(data)[1], self.TYPED)

    def test_text_and_numbers_in_one_column(self):
        assert read(workbook([["a", "b"], [1.234, 1], ["2,5", 5], [3.125, 2]]))[1][:, 0].tolist() == [1.234, 2.5, 3.125]

    def test_decimal_holds_for_the_text_of_a_frame(self):
        assert read(pl.DataFrame({"a": ["1.250", "2.500"], "b": [1.125, 2]}), decimal=",")[1][0].tolist() == [
            1250,
            1.125,
        ]

    @pytest.mark.parametrize(("others", "value"), [((0.1, 0.3), 0.12), ((10, 30), 12)])
    def test_a_percentage_typed_as_text(self, others, value):
        assert read(workbook([["a", "b"], [others[0], 1], ["12%", 5], [others[1], 2]]))[1][1, 0] == value

    def test_a_row_of_error_cells_keeps_its_place(self):
        assert read(workbook([["a", "b"], [1, 2], ["#DIV/0!"] * 2, [3, 1], ["#DIV/0!"] * 2]))[0].rows == 4

    def test_a_merged_label_and_the_last_date(self):
        rows = [
            ["site", "until", "a"],
            ["north", date(9999, 12, 31), 1.5],
            [None, date(2020, 1, 2), 2],
            ["south", None, 7],
        ]
        _, (batch,) = batches_of(workbook(rows, [(1, 0, 2, 0)]))
        assert (batch.texts(0), batch.texts(1)) == (["north", "north", "south"], ["9999-12-31", "2020-01-02", ""])

    def test_json_with_gaps_and_a_long_identifier(self):
        text = '{"id": 9007199254740993, "a": NaN, "b": 1}\n{"id": 2, "a": 1.5}\n{"id": 3, "a": "NA", "b": 2.5}\n'
        _, (batch,) = batches_of(text)
        assert (batch.texts(0)[0], np.isnan(batch.values).sum()) == ("9007199254740993", 3)


class TestParquet:
    def test_a_pandas_index_is_an_index(self):
        pd.DataFrame(X, pd.Index(np.linspace(0.5, 90, 30), name="depth"), list("abc")).to_parquet("t.parquet")
        table, values = read(["t.parquet"])
        assert (table.carried[table.row_names], values.tolist()) == ("depth", X.tolist())

    @pytest.mark.parametrize("old", [False, True])
    def test_rare_types(self, old):
        columns = {
            "^a$": X[:, 0],
            "b": pa.array([Decimal(str(value)) for value in X[:, 1]], pa.decimal256(50, 2)),
            "c": X[:, 2],
            "until": [datetime(9999, 12, 31)] * 30,
            "at": pa.array([0] * 30, pa.timestamp("ms", "+05:30")),
            "ragged": [[1] * (i % 3) for i in range(30)],
            "nested": pa.array([[0]] * 30, pa.list_(pa.timestamp("ms", "-03:00"))),
        }
        pq.write_table(pa.table(columns), "t.parquet", use_deprecated_int96_timestamps=old)
        _, (batch,) = batches_of(["t.parquet"])
        np.testing.assert_allclose(batch.values, X, rtol=1e-15)
        assert batch.texts(0)[0].startswith("9999-12-31")

    def test_a_short_list_matters_only_if_it_is_fitted(self):
        FRAME.with_columns(v=pl.Series([[1.5, 2]] * 29 + [[1.0]])).write_parquet("t.parquet")
        assert "row 30" in stop(["t.parquet"])
        assert np.array_equal(read(["t.parquet"], exclude=("v_*",))[1], X)

    def test_a_flipped_bit_fails_its_pages_checksum(self):
        plain = {"write_page_checksum": True, "compression": "none", "use_dictionary": False}
        data = written(lambda file: pq.write_table(FRAME.to_arrow(), file, **plain))
        assert "checksum" in stop(data.replace(X[5:7, 0].tobytes(), (X[5:7, 0] + 1).tobytes()))


@pytest.mark.parametrize("group_size", [100, 1700])
def test_parquet_of_many_columns_is_read_a_band_at_a_time(monkeypatch, group_size):
    monkeypatch.setattr("pca_cli.tables.sources.arrow._PAGES_AT_ONCE", 0.005 if group_size == 100 else 0.05)
    x = np.random.default_rng(0).normal(size=(2500, 11))
    frame = pd.DataFrame(x, columns=["a", "a.b", *"cdefghijk"]).assign(kind=pd.Categorical(["u", "v"] * 1250))
    frame.to_parquet("t.parquet", row_group_size=group_size)
    assert len(arrow._bands(pq.ParquetFile("t.parquet"))) > 1
    _, batches = batches_of(["t.parquet"])
    assert np.array_equal(np.concatenate([batch.values for batch in batches]), x)
    assert [kind for batch in batches for kind in batch.column(0)] == frame["kind"].tolist()
