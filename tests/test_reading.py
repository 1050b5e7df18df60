"""Iris as people save it gives iris's numbers, or a message that names the cause."""

import csv
import gzip
import io
from unittest import mock

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from support import IRIS, IRIS_LABELS, IRIS_NAMES, IRIS_VALUES, lapack_eigenvalues, records, shell, write

from pca_cli.tables.sources.text.delimited import Delimited

TEXT = IRIS.read_text()
HEADER, *LINES = TEXT.splitlines()
BODY = "\n".join(LINES) + "\n"
EXPECTED = lapack_eigenvalues(IRIS_VALUES)


def each_line(change):
    return "".join(change(line) + "\n" for line in TEXT.splitlines())


def with_first_column(name, cell):
    return f"{name}{HEADER}\n" + "".join(f"{cell(i)},{line}\n" for i, line in enumerate(LINES))


def quoted(rows):
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue()


FORMS = {
    "no header": BODY,
    "no final newline": TEXT.rstrip(),
    "CRLF": TEXT.replace("\n", "\r\n"),
    "CR": TEXT.replace("\n", "\r"),
    "byte order mark": TEXT.encode("utf-8-sig"),
    "UTF-16": TEXT.replace(",", "\t").encode("utf-16"),
    "cp1252": TEXT.replace("Iris-", "Iris à pétales ").encode("cp1252"),
    "gzip": gzip.compress(TEXT.encode()),
    "tabs": TEXT.replace(",", "\t"),
    "bars": TEXT.replace(",", "|"),
    "semicolons": TEXT.replace(",", ";"),
    "decimal commas": TEXT.replace(",", ";").replace(".", ","),
    "quoted decimal commas": quoted([[cell.replace(".", ",") for cell in row] for row in csv.reader([HEADER, *LINES])]),
    "runs of spaces": each_line(lambda line: "".join(f"{cell:>18}" for cell in line.split(","))),
    "padding": TEXT.replace(",", " , "),
    "sep= line": "sep=;\n" + TEXT.replace(",", ";"),
    "title": "Iris, measured in 1935\n\n" + TEXT,
    "padded title": "Iris,,,,\n,,,,\n" + TEXT,
    "comments": '# made by "hand\n# 150, 4\n' + TEXT,
    "commented header": "# " + TEXT,
    "units": f"{HEADER}\ncm,cm,cm,cm,\n{BODY}",
    "blank lines": TEXT.replace("\n", "\n\n"),
    "rows of separators": TEXT + ",,,,\n,,,,\n",
    "trailing separators": each_line(lambda line: line + ","),
    "all quoted": quoted(csv.reader([HEADER, *LINES])),
    "line breaks in text": each_line(lambda line: line.replace("Iris-", '"a, ""b""\n') + '"' * ("Iris-" in line)),
    "inch marks": TEXT.replace("Iris-", '5" '),
    "duplicate names": "a,a,,b,a\n" + BODY,
    "years": "1990,2000,2010,2020,species\n" + BODY,
    "row names": with_first_column(",", lambda i: 7 * i),
    "header one short": with_first_column("", lambda i: f"r{i}"),
    "id": with_first_column("sample_id,", lambda i: 9000 + 13 * i),
    "counter": with_first_column("n,", lambda i: i + 1),
    "dates": with_first_column("day,", lambda i: f"2024-03-{i % 28 + 1:02}"),
    "dates as serial numbers": with_first_column("Sample date,", lambda i: 45352 + i % 28),
    "empty column": with_first_column("notes,", lambda i: ""),
}


@pytest.mark.parametrize("blocks", ["one block", "many blocks"])
@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_eigenvalues(cli, request, form, blocks):
    if blocks == "many blocks":
        request.getfixturevalue("small_blocks")
    found = cli.json("fit", write("t.csv", FORMS[form]))
    assert found["eigenvalues"] == pytest.approx(EXPECTED, rel=1e-12)
    assert (found["rows_used"], found["rows_skipped"]) == (150, 0)


def column_read(cli, cells, *options):
    """The numbers that a column is read as, recovered through a full reconstruction."""
    write("t.csv", "a\tb\n" + "".join(f"{cell}\t{(i * i) % 7}.5\n" for i, cell in enumerate(cells)))
    out = cli("transform", "t.csv", "-k", 2, "--reconstruct", "--exclude-rows", "none", *options).out
    return [float(row["a"] or "nan") for row in records(out)]


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("1,234.50", 1234.5),
        ("$1,234,567.25", 1234567.25),
        ("12,34,567.5", 1234567.5),
        ("1 234.5", 1234.5),
        ("1'234.5", 1234.5),
        ("12.5%", 12.5),
        ("3.5 €", 3.5),
        ("-$4.25", -4.25),
        ("(123)", -123),
        ("−7.5", -7.5),
        ("  8 ", 8),
        ("+.5", 0.5),
        ("1.5E+3", 1500),
        ("2.5D-1", 0.25),
    ],
)
def test_numbers_as_spreadsheets_write_them(cli, cell, value):
    assert column_read(cli, ["1.25", "2", cell, "4"]) == pytest.approx([1.25, 2, value, 4], abs=1e-7)


@pytest.mark.parametrize("cell", ["", "NA", "n/a", "NaN", "NULL", "None", "?", "-", ".", "inf", "-Inf", "#DIV/0!"])
def test_the_words_for_missing(cli, cell):
    assert column_read(cli, [1, 2, cell, 9]) == pytest.approx([1, 2, np.nan, 9], nan_ok=True)


def test_na_adds_words_and_numbers(cli):
    found = column_read(cli, [1, "absent", 2, "-999.0", 9, 3], "--na", "absent", "--na", "-999")
    assert found == pytest.approx([1, np.nan, 2, np.nan, 9, 3], nan_ok=True)


def test_an_ambiguous_comma_stops_and_names_decimal(cli):
    write("t.csv", "a;b\n1,234;5\n2,500;7\n4,750;3\n")
    assert "--decimal" in cli.error("fit", "t.csv")
    assert cli.json("fit", "t.csv", "--decimal", ",")["mean"][0] == pytest.approx(2.828)
    assert cli.json("fit", "t.csv", "--decimal", ".")["mean"][0] == pytest.approx(2828)


@pytest.mark.parametrize("at", [0, 700, 1999])
class TestDepthDoesNotMatter:
    @pytest.fixture
    def table(self, small_blocks, at):
        def made(usual, odd, name="x"):
            cells = [odd if i == at else usual(i) for i in range(2000)]
            return write("t.csv", f"{name};y;z\n" + "".join(f"{c};{i % 7};{i % 5}\n" for i, c in enumerate(cells)))

        return made

    @pytest.mark.parametrize("mark", ".,")
    def test_a_decimal(self, cli, table, mark):
        assert cli.json("fit", table(lambda i: 3, f"3{mark}5"))["mean"][0] == pytest.approx(3 + 0.5 / 2000, rel=1e-14)

    def test_a_decimal_that_settles_the_mark(self, cli, table):
        assert cli.json("fit", table(lambda i: "1,250", "1,25"))["mean"][0] == pytest.approx(1.25)

    def test_a_missing_cell(self, cli, table):
        assert cli.json("fit", table(lambda i: i % 3, "NA"))["rows_skipped"] == 1

    def test_a_stray_word(self, cli, table, at):
        assert f't.csv, line {at + 2}, column "x": "approx 5"' in cli.error("fit", table(lambda i: i % 3, "approx 5"))

    def test_a_break_in_a_counter(self, cli, table):
        assert cli.json("fit", table(lambda i: i + 1, 7))["features"] == ["x", "y", "z"]

    def test_a_fraction_under_the_name_of_an_identifier(self, cli, table):
        assert cli.json("fit", table(lambda i: 3 * i, 0.5, "id"))["features"] == ["id", "y", "z"]

    def test_the_one_cell_of_a_column(self, cli, table, at):
        rows = records(cli("transform", table(lambda i: "", "checked")).out)
        assert [row["x"] for row in rows] == ["checked" * (i == at) for i in range(2000)]


def test_text_that_starts_with_many_numbers_is_carried(cli, small_blocks):
    write("t.csv", "code,y,z\n" + "".join(f"{'C' * (i >= 800)}{i * 3},{i % 7},{i % 5}\n" for i in range(2000)))
    found = cli.json("fit", "t.csv")
    assert (found["features"], found["carried"], found["rows_used"]) == (["y", "z"], ["code"], 2000)


@pytest.mark.parametrize("blocks", ["one block", "many blocks"])
@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("5.1,3.5,1.4,0.2,a,b", "line 121: the row has 6 fields"),
        ('5.1,3.5,1.4,0.2,"open, and', "line 121: a quote opens"),
        ("5.1,<0.5,1.4,0.2,a", "--na '<0.5'"),
    ],
)
def test_a_bad_row_is_named(cli, request, blocks, line, said):
    if blocks == "many blocks":
        request.getfixturevalue("small_blocks")
    write("t.csv", "\n".join([HEADER, *LINES[:119], line, *LINES[119:]]))
    assert said in cli.error("transform", "t.csv")


def test_line_numbers_count_titles_blank_lines_and_line_breaks(cli):
    write("t.csv", 'Title\n\na,b,c\n1,2,"x\ny"\n\n3,4,z\n5,oops,z\n6,1,z\n')
    assert 'line 8, column "b"' in cli.error("fit", "t.csv")


def test_a_short_row_is_padded(cli):
    found = cli.json("fit", write("t.csv", TEXT + "5.0,3.0\n"))
    assert (found["rows_used"], found["rows_skipped"]) == (150, 1)


@pytest.mark.parametrize("label", ["Total", ""])
def test_a_totals_row_is_never_fitted(cli, label):
    write("t.csv", TEXT + ",".join(f"{total:.1f}" for total in IRIS_VALUES.sum(axis=0)) + f",{label}\n")
    assert f"--exclude-rows {label or 151}." in cli.error("fit", "t.csv")
    assert cli.json("fit", "t.csv", "--exclude-rows", 151)["eigenvalues"] == pytest.approx(EXPECTED)
    assert cli.json("fit", "t.csv", "--exclude-rows", "none")["rows_used"] == 151


def test_options_override_the_guesses(cli):
    write("t.csv", "7:8:9\n1:2:3\n4:9:2\n8:1:1\n0:5:5\n")
    found = cli.json("fit", "t.csv", "--sep", ":", "--skip-rows", 1, "--header")
    assert (found["features"], found["rows_used"]) == (["1", "2", "3"], 3)
    write("t.csv", "größe,b\n1,2\n3,5\n4,4\n".encode("cp437"))
    assert cli.json("fit", "t.csv", "--encoding", "cp437")["features"] == ["größe", "b"]


def test_a_name_that_polars_would_take_for_a_pattern_or_for_zlib(cli):
    found = cli.json("fit", write("t[1].csv", "^a.*$,b,c\nx^,2,1\nx^y,5,3\nx^z,4,9\n"))
    assert (found["carried"], found["rows_used"]) == (["^a.*$"], 3)


class TestContainers:
    def test_xlsx_with_a_cover_a_title_and_two_sheets(self, cli):
        with xlsxwriter.Workbook("t.xlsx") as book:
            book.add_worksheet("cover").write_column(0, 0, ["Notes", "Measured in", 1935])
            for name, scale in (("cm", 1), ("mm", 10)):
                sheet = book.add_worksheet(name)
                sheet.write(0, 1, "Flowers")
                sheet.write_row(2, 1, IRIS_NAMES)
                for i, row in enumerate((IRIS_VALUES * scale).tolist()):
                    sheet.write_row(3 + i, 1, [*row, IRIS_LABELS[i]])
        first = cli.json("fit", "t.xlsx")
        assert first["eigenvalues"] == pytest.approx(EXPECTED, rel=1e-12)
        assert "--sheet" in " ".join(first["notes"])
        assert cli.json("fit", "t.xlsx", "--sheet", "mm")["eigenvalues"] == pytest.approx(100 * EXPECTED, rel=1e-12)
        assert "cm" in cli.error("fit", "t.xlsx", "--sheet", "inches")

    @pytest.mark.parametrize("layout", ["columns", "arrays", "lists"])
    def test_parquet(self, cli, layout):
        frame = pl.read_csv(IRIS)
        if layout != "columns":
            frame = pl.DataFrame({"v": IRIS_VALUES if layout == "arrays" else IRIS_VALUES.tolist(), "l": IRIS_LABELS})
        frame.write_parquet("t.parquet", row_group_size=40)
        found = cli.json("fit", "t.parquet")
        assert found["eigenvalues"] == pytest.approx(EXPECTED, rel=1e-12)
        assert len(found["carried"]) == 1

    def test_parquet_as_pandas_writes_it(self, cli):
        frame = pd.read_csv(IRIS, dtype={"species": "category"}).set_axis([f"r{i}" for i in range(150)])
        frame.assign(day=pd.period_range("2020", periods=150, freq="D")).to_parquet("t.parquet", row_group_size=7)
        found = cli.json("fit", "t.parquet")
        assert found["eigenvalues"] == pytest.approx(EXPECTED, rel=1e-12)
        assert found["carried"][:2] == ["species", "day"]

    def test_parquet_in_many_pieces_keeps_every_row(self, cli, monkeypatch):
        pl.read_csv(IRIS).write_parquet("t.parquet")
        monkeypatch.setattr("pca_cli.tables.sources.frames.CELLS_IN_PIECE", 10)
        monkeypatch.setattr("pca_cli.tables.writing.parquet._ROW_GROUP", 1000)
        cli("transform", "t.parquet", "--reconstruct", "-k", 4, "-o", "copy.parquet")
        copy = pl.read_parquet("copy.parquet")
        assert copy["species"].to_list() == IRIS_LABELS
        assert copy.drop("species").to_numpy() == pytest.approx(IRIS_VALUES, abs=1e-13)

    @pytest.mark.parametrize("array", [IRIS_VALUES, np.asfortranarray(IRIS_VALUES), IRIS_VALUES.astype(">f8")])
    def test_npy(self, cli, array):
        np.save("t.npy", array)
        assert cli.json("fit", "t.npy")["eigenvalues"] == pytest.approx(EXPECTED, rel=1e-12)

    def test_binary_files_through_a_pipe(self, cli):
        np.save("t.npy", IRIS_VALUES)
        pl.read_csv(IRIS).write_parquet("t.parquet")
        for name in ("t.npy", "t.parquet"):
            assert shell(f"cat {name} | pcactl transform").stdout == cli("transform", name).out

    @pytest.mark.parametrize(
        ("kind", "said"),
        [
            ("csv.gz", "is a damaged or cut-off gzip"),
            ("npy", "is not a whole .npy"),
            ("parquet", "cannot be read as Parquet"),
            ("xlsx", "is not a readable workbook"),
        ],
    )
    def test_a_cut_off_file_is_named(self, cli, kind, said):
        np.save("t.npy", IRIS_VALUES)
        pl.read_csv(IRIS).write_parquet("t.parquet")
        pl.read_csv(IRIS).write_excel("t.xlsx")
        write("t.csv.gz", gzip.compress(TEXT.encode()))
        with open(f"t.{kind}", "r+b") as file:
            file.truncate(500)
        assert f"Error: t.{kind} {said}" in cli.error("fit", f"t.{kind}")

    def test_an_array_of_objects_is_never_unpickled(self, cli):
        np.save("t.npy", np.array([[{}, 1], [2, 3]], object))
        assert "Python objects" in cli.error("fit", "t.npy")


def test_describe_gives_roles_ranges_and_pairs(cli):
    write("t.csv", "id;a;b;c;none;note\n7;1,5;3;5;;x\n9;2,5;5;5;;y\n4;NA;8;5;;z\n2;5,0;10;5;;w\n")
    found = cli.json("describe", "t.csv")
    assert (found["layout"]["separator"], found["layout"]["decimal mark"]) == ("semicolon", "comma")
    assert [column["role"] for column in found["columns"]] == ["identifier", *["feature"] * 3, "ignored", "carried"]
    a = found["columns"][1]
    assert [a[key] for key in ("min", "max", "mean", "missing")] == [1.5, 5, 3, 1]
    assert a["sd"] == pytest.approx(np.std([1.5, 2.5, 5]))
    assert (found["constant"], found["correlated"]) == (["c"], [["a", "b", pytest.approx(1)]])


def test_describe_prints_covariances_and_correlations(cli):
    found = cli.json("describe", "iris.csv", "--covariance", "--ddof", 1)["covariance"]
    assert np.array(found) == pytest.approx(np.cov(IRIS_VALUES.T))
    found = cli.json("describe", "iris.csv", "--covariance", "--standardize")["correlation"]
    assert np.array(found) == pytest.approx(np.corrcoef(IRIS_VALUES.T))


@pytest.mark.parametrize(
    "text", [TEXT.rstrip(), TEXT.replace("\n", "\n,,,,\n"), TEXT.replace(",", " ; ")], ids=range(3)
)
def test_how_a_small_file_was_saved_changes_no_bit(cli, text):
    ours, clean = cli.json("fit", write("t.csv", text)), cli.json("fit", IRIS)
    assert (ours["eigenvalues"], ours["components"]) == (clean["eigenvalues"], clean["components"])


def test_decimal_commas_take_one_pass(cli):
    write("t.csv", f"{HEADER}\n{BODY * 5}".replace(",", ";").replace(".", ","))
    with mock.patch.object(Delimited, "pieces", autospec=True, side_effect=Delimited.pieces) as passes:
        assert cli.json("fit", "t.csv")["eigenvalues"] == pytest.approx(EXPECTED, rel=1e-12)
    assert passes.call_count == 1
