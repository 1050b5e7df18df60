"""Random tables, written in random dialects, read back as the same numbers and text."""

import contextlib
import csv
import gzip
import io
from unittest import mock

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from support import write

from pca_cli.errors import DataError
from pca_cli.tables.opening import confirm, open_table
from pca_cli.tables.spec import Input, SelectSpec

STYLES = {
    "plain": "{:.2f}".format,
    "exponent": "{:.8e}".format,
    "grouped": "{:,.2f}".format,
    "money": lambda value: f"{'-' * (value < 0)}${abs(value):,.2f}",
    "accounts": lambda value: f"({-value:.2f})" if value < 0 else f"{value:.2f}",
    "percent": "{:.2f}%".format,
    "true minus": lambda value: f"{value:.2f}".replace("-", "−"),
    "padded": "{:14.2f} ".format,
}
WORDS = st.text("abé中 ,;|\t\"'#\n=7", max_size=8).map("w{}w".format)


@st.composite
def saved_tables(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows, columns = draw(st.integers(6, 60)), draw(st.sampled_from([2, 3, 5, 8, 70]))
    values = rng.integers(-(10**7), 10**7, (rows, columns)) / 100
    values[:, 1:][rng.random((rows, columns - 1)) < draw(st.sampled_from([0, 0.05]))] = np.nan
    values[0] = np.nan_to_num(values[0], nan=0.25)
    styles = draw(st.lists(st.sampled_from(sorted(STYLES)), min_size=1, max_size=3))
    marks, gap = str.maketrans(".,", draw(st.sampled_from([".,", ",."]))), draw(st.sampled_from(["", "NA", "?"]))
    cells = [
        [gap if np.isnan(v) else STYLES[styles[j % len(styles)]](v).translate(marks) for j, v in enumerate(row)]
        for row in values.tolist()
    ]
    names, words = [f"v{j}" for j in range(columns)], draw(st.lists(WORDS, max_size=4))
    texts = [words[i % len(words)] for i in range(rows)] if words else []
    if texts:
        at = draw(st.integers(0, columns))
        for row, text in zip([names, *cells], ["text", *texts], strict=True):
            row.insert(at, text)

    # Written with CRLF, under which the writer quotes every line break.
    file, quoting = io.StringIO(), draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
    writer = csv.writer(file, delimiter=draw(st.sampled_from(",;\t|")), quoting=quoting)
    if draw(st.booleans()):
        file.write(draw(st.sampled_from(["", "A title\r\n", "# a comment\r\n", "A title\r\n\r\n"])))
        writer.writerow(names)
    writer.writerows(cells)
    text = file.getvalue().replace("\r\n", draw(st.sampled_from(["\n", "\r\n", "\r"])))
    data = text.encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])))
    return gzip.compress(data) if draw(st.booleans()) else data, values, texts


def read(data, chunk):
    with mock.patch.multiple("pca_cli.tables.sources.streams", CHUNK=chunk, FIRST_CHUNK=chunk):
        table = open_table(Input([write("t", data)], select=SelectSpec(exclude_rows=("none",))))
        table, batches = confirm(table, lambda _, batches: list(batches))
    texts = [text for batch in batches if table.carried for text in batch.texts(0)]
    return np.concatenate([batch.values for batch in batches]), texts


@given(saved_tables(), st.sampled_from([512, 2**20]))
def test_what_was_written_is_read(saved, chunk):
    data, values, texts = saved
    found, found_texts = read(data, chunk)
    np.testing.assert_array_equal(found, values)
    assert found_texts == texts


@given(st.binary(max_size=200) | st.text('01.,;e-"\n\r\t #a', max_size=120).map(str.encode))
def test_any_bytes_give_numbers_or_a_message(data):
    with contextlib.suppress(DataError):
        values, _ = read(data, 2**20)
        assert not np.isinf(values).any()
