"""Every line is the header, a row, or set aside for a reason. A doubtful file gives the clean result or a stop."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reading import X, fitted, read, rows_of, stop
from support import write

from pca_cli.errors import DataError, UsageError
from pca_cli.tables.columns.matching import Wanted

NAMES = [f"s{i}" for i in range(30)]
PLAIN, NAMED = rows_of(X), rows_of(X, NAMES)
CYCLE = [1, 2, 3, 4, 5] * 4
GAP = np.full((1, 3), np.nan)


@pytest.fixture(params=["one block", "many blocks"], autouse=True)
def blocks(request, monkeypatch):
    if request.param == "many blocks":
        monkeypatch.setattr("pca_cli.tables.sources.streams.CHUNK", 60)
        monkeypatch.setattr("pca_cli.tables.sources.streams.FIRST_CHUNK", 60)


def aside(table):
    return [(item.lines.start, item.lines[-1], item.reason) for item in table.record.set_aside]


def way_out(message, option):
    """The values that a message gives to an option."""
    words = shlex.split(re.search(rf"{option} .*?(?=\. |, or |\.$)", message.splitlines()[1])[0])
    return tuple(words[1::2])


class TestLines:
    def test_each_line_has_its_reason(self):
        top = "skipped\nsep=,\nMy survey\n# by hand\n\nname,a,b,c\n,cm,cm,kg\n"
        text = top + rows_of(X[:9], NAMES[:9]) + "\n# later\nname,a,b,c\n,cm,cm,kg\n" + rows_of(X[9:], NAMES[9:])
        table, values = read(text + ",,,\nSource: the county, 2020\nLast changed in May,,,\n", skip_rows=1)
        assert np.array_equal(values, X)
        assert aside(table) == [
            (1, 1, "--skip-rows"),
            (2, 2, "names the separator"),
            (3, 3, "a title"),
            (4, 4, "a comment"),
            (5, 5, "blank"),
            (7, 7, "units"),
            (17, 17, "blank"),
            (18, 18, "a comment"),
            (19, 20, "the header again"),
            (42, 42, "empty, and outside the data"),
            (43, 44, "a note below the table"),
        ]
        assert "lines 43-44 (a note below the table)" in table.notes[0]

    def test_the_record_of_a_double_spaced_file_stays_short(self):
        table, _ = read("a,b,c\n" + (PLAIN * 4).replace("\n", "\n\n"))
        assert aside(table)[-1] == (102, 241, "blank: 70 of these")

    @pytest.mark.parametrize("sep", ", ")
    def test_a_header_that_starts_with_a_number_sign(self, sep):
        table, values = read(("#,a,b,c\n" + rows_of(X, range(100, 190, 3))).replace(",", sep))
        assert (table.features, values.tolist()) == (("a", "b", "c"), X.tolist())

    @pytest.mark.parametrize("at", [0, 12, 29, slice(None)])
    def test_a_row_whose_name_starts_with_a_number_sign(self, at):
        names = np.array(NAMES, object)
        names[at] = "# " + names[at]
        table, values = read("name,a,b,c\n" + rows_of(X, names))
        assert (table.features, values.tolist()) == (("a", "b", "c"), X.tolist())

    def test_a_comment_under_the_header_does_not_take_it_along(self):
        assert read("a,b,c\n# first day\n" + PLAIN)[0].features == ("a", "b", "c")

    @pytest.mark.parametrize(
        "row", ["s99,ND,ND,ND", "Ann,<1,<20,n.d.", "s99,lost,lost,broken", "Ann,spoilt,spoilt,spoilt"]
    )
    def test_a_first_sample_of_words_is_no_row_of_units(self, row):
        text = f"id,a,b,c\n{row}\n{NAMED}"
        np.testing.assert_array_equal(read(text, na=way_out(stop(text), "--na"))[1], np.vstack([GAP, X]))

    @pytest.mark.parametrize("at", [0, 9])
    @pytest.mark.parametrize("row", [",,", '"","",""', "#N/A,#N/A,#DIV/0!"])
    def test_an_empty_row_keeps_its_place(self, at, row):
        _, values = read(f"a,b,c\n{rows_of(X[:at])}{row}\n{rows_of(X[at:])},,\n\n,,\n  \n")
        np.testing.assert_array_equal(values, np.insert(X, at, np.nan, axis=0))

    @pytest.mark.parametrize(
        "notes",
        [
            "\nData are from Smith, 2020, and Jones\n1 Provisional\n",
            "From the office, the county, the town, and others\n",
            ",,,\nSource,Office for statistics,,\nUpdated,2020-01-01,,\n",
            ",,,\n,Counted in May,,\n",
            '"Note: two\nlines",,,\n',
            ",,,\n" * 3000,
            '"","","",""\n' * 3000,
        ],
        ids=range(7),
    )
    def test_what_follows_the_table(self, notes):
        table, values = read(f"name,a,b,c\n{NAMED}{notes}")
        assert np.array_equal(values, X)
        assert sum(len(item.lines) for item in table.record.set_aside) == notes.count("\n")

    def test_a_last_row_of_words_is_no_note(self):
        assert '"ill"' in stop(f"name,a,b,c\n{NAMED}Bob,ill,,\n")

    def test_more_names_than_fields_between_spaces(self):
        assert read("Data: a b c\n" + PLAIN.replace(",", " "))[0].features == ("a", "b", "c")
        assert "wrong column" in read("body mass b c\n" + PLAIN.replace(",", " "))[0].notes[0]

    def test_a_last_row_with_only_its_name_is_a_row(self):
        assert read(f"name,a,b,c\n{NAMED}Zimbabwe,,,\n,,,\nCounted in May,,,\n")[0].rows == 31

    @pytest.mark.parametrize("header", ["a,b,c", "0,1,2", "900,902,904", "\ufeffa,b,c", '"a","b","c"'])
    def test_the_header_again(self, header):
        assert np.array_equal(read(f"{header}\n{rows_of(X[:14])},,\n{header}\n{rows_of(X[14:])}")[1], X)

    def test_a_row_that_could_be_data_is_not_the_header_again(self):
        assert read("1,2,3\n2,2,1\n3,1,3\n1,2,3\n1,3,2\n", header=True)[0].rows == 4

    @pytest.mark.parametrize("title", ["\nYearly\n", "Yearly figures,,,\n", ",,,\nYearly,,,\n,,,\n"])
    def test_a_second_table(self, title):
        assert "a second table" in stop(f"when,a,b,c\n{NAMED}{title}when,a,b,c\n{NAMED}")

    @pytest.mark.parametrize("columns", [4, 12, 40])
    def test_rising_rows_are_no_header(self, columns):
        curves = (np.linspace(1, 6 * columns, columns) + 3 * np.random.default_rng(1).normal(size=(20, columns))).round(
            1
        )
        curves[0].sort()
        assert np.array_equal(read(rows_of(curves))[1], curves)

    def test_numbers_as_names(self):
        assert read("gene,11,9,10\n" + NAMED)[0].features == ("11", "9", "10")
        assert "--header" in read("first,3051,1207,4410\n" + NAMED)[0].notes[0]

    @pytest.mark.parametrize("words", [{1: '"we'}, {1: '"we', 4: 'said"'}, {29: '"'}, {3: '"a"b', 7: '"', 8: '"'}])
    @pytest.mark.parametrize("sep", " \t,")
    def test_quotes_that_do_not_pair_up_are_text(self, words, sep):
        names = [words.get(i, name) for i, name in enumerate(NAMES)]
        table, values = read(("30,3\n" + rows_of(X, names)).replace(",", sep))
        assert np.array_equal(values, X)
        assert [text for batch in table.batches() for text in batch.texts(0)] == names

    def test_equal_rows_choose_the_separator(self):
        exons = [f"g{i}\t" + ";".join(["1000", "2000"] * (1 + i % 5)) for i in range(30)]
        assert np.array_equal(read("gene\texons\ta\tb\tc\n" + rows_of(X, exons).replace(",", "\t"))[1], X)


class TestStops:
    NORTH, SOUTH = X[:15], X[15:]

    def summaries(self, values, names):
        """The stop's own way out leaves the samples, and `none` fits everything."""
        text = "name,a,b,c\n" + rows_of(values, names)
        assert np.array_equal(fitted(text, exclude_rows=way_out(stop(text), "--exclude-rows")), X)
        assert len(fitted(text, exclude_rows=("none",))) == len(values)

    @pytest.mark.parametrize(
        "labels", [("Total north", "Total south", "Grand total"), ("North", "South", "World"), 3 * [""]]
    )
    def test_subtotals(self, labels):
        values = np.vstack([self.NORTH, self.NORTH.sum(0), self.SOUTH, self.SOUTH.sum(0), X.sum(0)])
        self.summaries(values, [*NAMES[:15], labels[0], *NAMES[15:], *labels[1:]])

    def test_subtotals_above_their_groups(self):
        values = np.vstack([self.NORTH.sum(0), self.NORTH, self.SOUTH.sum(0), self.SOUTH])
        self.summaries(values, ["North", *NAMES[:15], "South", *NAMES[15:]])

    def test_a_total_on_top(self):
        self.summaries(np.vstack([X.sum(0), X]), ["World", *NAMES])

    @pytest.mark.parametrize("decimals", [2, 6])
    def test_means_and_sds_with_the_rows_beside_them(self, decimals):
        figures = np.round([X.mean(0), X.std(0, ddof=1), np.median(X, 0), X.max(0)], decimals)
        self.summaries(np.vstack([X, figures]), [*NAMES, "Mean", "Std dev", "Median", "Max"])

    def test_a_mean_under_each_group(self):
        values = np.vstack([self.NORTH, self.NORTH.mean(0).round(2), self.SOUTH, self.SOUTH.mean(0).round(2)])
        self.summaries(values, [*NAMES[:15], "average", *NAMES[15:], "average"])

    def test_codes_above_dated_rows(self):
        self.summaries(np.vstack([[5, 6, 2], X]), ["Transform:", *(f"1/{day}/2001" for day in range(1, 31))])

    def test_a_total_that_does_not_add_up_is_doubted(self):
        assert "--exclude-rows Total" in read(f"name,a,b,c\n{NAMED}Total,11,12,9\n")[0].notes[0]

    def test_the_way_out_is_sure_under_a_pandas_index(self):
        self.summaries(np.vstack([X, X.sum(0)]), range(31))

    @pytest.mark.parametrize("code", ["-999", "-200", "9999", "-99.9", "1e+30", "-9"])
    @pytest.mark.parametrize("cells", [([3, 25], [1, 1]), ([3, 25], [0, 2])])
    def test_a_code_for_missing(self, code, cells):
        holed = X.copy()
        holed[cells] = float(code)
        text = "a,b,c\n" + rows_of(holed)
        assert way_out(stop(text), "--na") == (code,)
        assert np.argwhere(np.isnan(read(text, na=(code,))[1])).T.tolist() == list(cells)
        assert np.array_equal(read(text, na=("none",))[1], holed)

    def test_neighbouring_codes(self):
        answers = np.column_stack([[*CYCLE, 98, *CYCLE, 99, 98], np.arange(43) % 7])
        assert way_out(stop("a,b\n" + rows_of(answers)), "--na") == ("99", "98")

    def test_nines_among_incomes_and_a_single_code(self):
        incomes = (1000 * X).round()
        incomes[[2, 20], 0] = -999
        assert "--na -999" in stop("a,b,c\n" + rows_of(incomes))
        assert "--na -999" in read(f"a,b,c\n{PLAIN}-999,10,10\n")[0].notes[0]

    @pytest.mark.parametrize("form", ["named", "triangle", "no row names"])
    def test_a_matrix(self, form):
        r = pd.DataFrame(np.corrcoef(X.T).round(3), list("abc"), list("abc"))
        text = (r.where(np.tri(3) > 0) if form == "triangle" else r).to_csv(index=form != "no row names")
        assert "--matrix" in stop(text)
        assert read(text, matrix=False)[0].rows == 3

    def test_honest_tables_go_on(self):
        halving = np.outer(0.5 ** np.arange(14), [100, 250, 430])
        bits = np.random.default_rng(0).random((30, 8, 5)) < 0.25
        for values in (halving, halving[::-1], *bits):
            assert read(values.astype(float))[0].rows == len(values)

    def test_rows_that_a_model_scores_get_no_stop(self):
        text = "a,b,c\n" + rows_of(np.vstack([X, X.sum(0)]))
        assert read(text, Wanted("abc", "abc", True, "the model"))[0].rows == 31
        assert "total" in stop(text, Wanted("abc", "abc", True, "first.csv", fitted=True))


class TestMessages:
    def test_one_command_handles_all_the_bad_cells(self):
        text = f"a,b,c\n{PLAIN}<1,9,9\n<20,9,n.d.\n{PLAIN}125 b,9,9\n<1,9,9\n"
        assert sorted(tokens := way_out(stop(text), "--na")) == ["125 b", "<1", "<20", "n.d."]
        assert np.isnan(read(text, na=tokens)[1]).sum() == 5

    def test_the_cell_that_is_quoted_is_really_bad(self):
        assert '"oops" is not' in stop("a;b\n1,234;5\n2,500;oops\n4,750;3\n2,000;1\n")

    def test_rows_of_text_above_the_data_offer_skip_rows(self):
        text = "run,7,2.5\nwho,Ann,Bo\nwhen,May,June\nname,a,b\n" + rows_of(X[:, :2], NAMES)
        assert read(text, skip_rows=int(*way_out(stop(text), "--skip-rows")))[0].features == ("a", "b")

    def test_a_long_row_names_the_separator(self):
        assert "(separator: semicolon)" in stop(f"a,b,c\n{PLAIN}1,2,3,4\n{PLAIN}".replace(",", ";"))

    def test_no_option_is_offered_that_fails_alike(self):
        assert "--exclude " not in stop("a,b\n1,2\nx,y\n3,5\n4,1\n")
        assert "--decimal" not in stop("a;b\n1.5;2\n2,5;1\n3.5;4\n")
        assert "--header" not in stop(f"a,b,c\n{PLAIN}", header=False)


class TestChoosingRows:
    def test_an_item_that_is_a_name_and_a_position(self):
        text = ",a,b,c\n" + rows_of(X, range(30))
        with pytest.raises(UsageError, match=r"write 3:3\. For the position, write @3"):
            read(text, exclude_rows=("3",))
        assert np.array_equal(fitted(text, exclude_rows=("3:3,@9-10",)), np.delete(X, [3, 8, 9], axis=0))

    def test_names_that_are_the_positions(self):
        assert np.array_equal(fitted(",a,b,c\n" + rows_of(X, range(1, 31)), exclude_rows=("1,2-4",)), X[4:])

    def test_names_that_turn_to_text_far_down(self):
        values = np.tile(X, (50, 1))
        text = "code,a,b,c\n" + rows_of(values, [f"C{i}" if i > 600 else 3 * i for i in range(1500)])
        assert np.array_equal(fitted(text, exclude_rows=("C900",)), np.delete(values, 900, axis=0))
        assert 'no row matches "C9000"' in stop(text, exclude_rows=("C9000",))


class TestTransposed:
    @pytest.mark.parametrize(
        "text",
        [
            f"Sample,p,q,r\nGroup,ill,ill,well\n{NAMED}",
            f"Group,ill,ill,well\nSample,p,q,r\n{NAMED}",
            f"Sample,p,q,r\n{NAMED}Group,ill,ill,well\n",
            f",9041,1377,5520\nGroup,ill,ill,well\n{NAMED}",
        ],
        ids=range(4),
    )
    def test_a_row_of_text_is_a_carried_column(self, text):
        table, values = read(text, transpose=True, supplementary=("Group",))
        assert np.array_equal(values, X.T)
        assert next(table.batches()).texts(table.supplementary[0]) == ["ill", "ill", "well"]

    def test_gene_annotations_are_no_samples(self):
        notes = [f"g{i},{1 + i % 22},{900 * i},{900 * i + 77},{700 + 13 * i}" for i in range(30)]
        assert np.array_equal(read("Geneid,Chr,Start,End,Length,p,q,r\n" + rows_of(X, notes), transpose=True)[1], X.T)

    def test_an_item_has_one_meaning(self):
        text = f"gene,p,q,r\n{NAMED}"
        assert np.array_equal(fitted(text, transpose=True, exclude_rows=("q,s0,30",)), X[1:29, [0, 2]].T)
        assert np.array_equal(fitted(text, transpose=True, exclude_rows=("@2",)), X[:, [0, 2]].T)
        with pytest.raises(UsageError, match="For the sample, write @2, and for the row of the file, s1"):
            read(text, transpose=True, exclude_rows=("2",))

    @pytest.mark.parametrize("names", [None, [*NAMES, "Total"], range(101, 132)])
    def test_the_way_out_of_a_total_names_the_row_of_the_file(self, names):
        text = ("p,q,r\n" if names is None else ",p,q,r\n") + rows_of(np.vstack([X, X.sum(0)]), names)
        items = way_out(stop(text, transpose=True), "--exclude-rows")
        assert np.array_equal(fitted(text, transpose=True, exclude_rows=items), X.T)


HARMLESS = (
    "title",
    "comment",
    "units",
    "blank",
    "empty row",
    "header again",
    "footnote",
    "empty end",
    "stray quote",
    "#",
)
STOPPING = {"total": "--exclude-rows", "mean": "--exclude-rows", "code": "--na -999", "word": "n.d.", "table": "second"}


@st.composite
def cluttered_tables(draw):
    """The file's text, its rows of data, and what a stop must say if it has a cause to."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    n, p = draw(st.integers(12, 50)), draw(st.sampled_from([2, 3, 6, 70]))
    values = (rng.normal(20, 3, (n, p))).round(2)
    sep, mark = draw(st.sampled_from([",.", ";,", ";.", "\t.", "\t,", "|."]))
    clutter, fault = draw(st.sets(st.sampled_from(HARMLESS))), draw(st.none() | st.sampled_from(sorted(STOPPING)))
    named, padded = draw(st.booleans()) or fault == "mean", draw(st.booleans())
    names, middle = [f"r{i}" for i in range(n)], st.integers(1, n - 2)
    names[draw(middle)] = '"tis' if "stray quote" in clutter else "plain"
    names[0] = "# 0" if "#" in clutter else names[0]

    def line(name, cells):
        return sep.join([name] * named + [c if isinstance(c, str) else f"{c:.2f}".replace(".", mark) for c in cells])

    def lone(text):
        return text + sep * (p + named - 1) * padded

    header = line("name", draw(st.sampled_from([[f"v{j}" for j in range(p)], list(map(str, range(1990, 1990 + p)))])))
    rows = [[line(name, row)] for name, row in zip(names, values, strict=True)]
    if fault in ("code", "word"):
        for i in (2, n - 3):
            rows[i] = [line(names[i], [-999 if fault == "code" else "n.d.", *values[i, 1:]])]
    if fault in ("total", "mean"):
        rows[-1].append(line(fault.title(), values.sum(0) if fault == "total" else values.mean(0)))
    if "empty row" in clutter:
        rows[at := draw(middle)].insert(0, line("", [""] * p))
        values = np.insert(values, at, np.nan, axis=0)
    for kind, extra in {"comment": "# checked", "blank": "", "header again": header}.items():
        if kind in clutter:
            rows[draw(middle)].insert(0, extra)
    if fault == "table":
        rows[-1] += ["", lone("Other figures"), header, *rows[0]]
    lines = [lone("A survey of things"), ""] * ("title" in clutter) + [header]
    lines += [line("", ["mg/L"] * p)] * ("units" in clutter) + [text for row in rows for text in row]
    lines += [lone(""), lone("Source: the county"), lone("Counted in May")] * ("footnote" in clutter)
    return lines + [line("", [""] * p)] * 3 * ("empty end" in clutter), values, STOPPING.get(fault)


@given(cluttered_tables(), st.sampled_from(["\n", "\r\n"]))
def test_clutter_gives_the_clean_rows_or_a_stop_with_its_cause(drawn, newline):
    lines, values, cause = drawn
    path = write("t.csv", "".join(line + newline for line in lines))
    if cause:
        with pytest.raises(DataError, match=cause):
            read([path])
        return
    table, found = read([path])
    np.testing.assert_array_equal(found, values)
    accounted = [int(table.facts["header"].split()[1]), *(line for batch in table.batches() for line in batch.lines)]
    accounted += [line for item in table.record.set_aside for line in item.lines]
    assert sorted(accounted) == list(range(1, len(lines) + 1))
