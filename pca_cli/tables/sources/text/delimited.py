"""Delimited text as a source: its dialect, worked out from its first lines, and the parsing of its blocks."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import polars as pl

from pca_cli.errors import DataError
from pca_cli.limits import LONGEST_RECORD, MB
from pca_cli.tables.cells.numbers import NUMBER, WORD, Vocabulary
from pca_cli.tables.sources.body import Body
from pca_cli.tables.sources.header import find_start
from pca_cli.tables.sources.lines import Line, filled
from pca_cli.tables.sources.reasons import Aside, Reason
from pca_cli.tables.sources.source import SAMPLE_ROWS, CellGrid, Parsed, Positions, Request, Source
from pca_cli.tables.sources.streams import Stream
from pca_cli.tables.sources.text import records
from pca_cli.tables.sources.text.decoding import Decoder
from pca_cli.tables.sources.text.records import Block, Dialect, Tidy
from pca_cli.tables.sources.text.separator import declared, find_separator, plain_dialect
from pca_cli.tables.spec import SEPARATORS

_ROW_END = "7e-77"  # a cell added to each row of a flat read, to prove that the row had the right length
# polars has a cost for each column of each block, which a flat read does not pay.
_FLAT_FROM, _BY_COLUMN_UP_TO = 64, 2000
_SAMPLE_BYTES = MB // 8  # of long lines, a few are enough
_LONG_RUN = 1000  # empty rows
_LONGEST_FOOTER = 200  # lines with something on them
_SEPARATOR_NAMES = {sep: name for name, sep in SEPARATORS.items()} | {" ": "runs of spaces"}
# It is text, but its header is a list of declarations.
_ARFF = re.compile(r"(?i)(?>(?:\s*+%.*+)*)\s*+@relation\s")


class Delimited(Source):
    unit, costly, ordered = "line", True, True
    separator: str

    def __init__(self, stream: Stream, request: Request) -> None:
        spec = request.spec
        self.name, self.decimal, self._stream, self._spec = stream.name, spec.decimal, stream, spec
        self._words, self._decoder = Vocabulary(spec.na), Decoder(stream.name, spec.encoding)
        block, self._whole = self._first_lines()
        if _ARFF.match(text := block.data.decode()):
            raise DataError(
                f"{self.name} is ARFF, which pcactl does not read.\n{_arff_way_out(text, block.lines.start)}"
            )
        lines = text.split("\n")[:-1]
        self._declared = declared(lines[0]) if lines else None
        if self._declared:
            lines, block = lines[1:], Block(block.data.partition(b"\n")[2], block.lines[1:])
        self._top = block.lines.start
        self.separator = spec.separator or self._declared or find_separator(lines)
        self._dialect = plain_dialect(lines, self.separator)
        found = list(records.split(self._single_spaced(self._whole_records(block)), self._dialect))
        self._start = start = find_start(found, request, self.name, self.unit, spaced=self.separator == " ")
        self.header, self.width, self._dialect = start.names, start.width, Dialect(self.separator, start.width)
        self._body, self._first = Body(start, request, self.name, self.unit), found[start.data_at :]
        self._data_line = self._first[0].number if self._first else found[-1].span.stop
        self._header_text, self._header_words = b"", set[int]()
        if start.header and start.repeats:
            line = lines[start.header.span[-1] - self._top] + "\n"
            self._header_text = self._single_spaced(Block(line.encode(), range(1))).data
            kinds = self._words.read_roughly([(start.names or [])[j] for j in start.numeric if j < self.width])[1]
            self._header_words = {j for j, kind in zip(start.numeric, kinds, strict=False) if kind == WORD}

    # The first look

    def _first_lines(self) -> tuple[Block, bool]:
        """Enough lines to judge by, and whether they are the whole file. A live pipe is not kept waiting."""
        data, count, first = b"", 0, self._spec.skip_rows + 1
        for block in self._blocks(first, None):
            lines = block.data.split(b"\n", SAMPLE_ROWS - count)
            data, count = data + block.data[: len(block.data) - len(lines[-1])], count + len(lines) - 1
            enough = count >= SAMPLE_ROWS or (len(data) > _SAMPLE_BYTES and count > 2)
            if enough or (self._stream.live and self._ready(data)):
                end = data.find(b"\n", max(_SAMPLE_BYTES, sum(map(len, data.split(b"\n", 3)[:3])))) + 1 or len(data)
                return Block(data[:end], range(first, first + data.count(b"\n", 0, end))), False
        return Block(data, range(first, first + count)), True

    def _ready(self, data: bytes) -> bool:
        lines = data.decode().split("\n")[:-1]
        cells = lines[-1].split(self._spec.separator or find_separator(lines))
        return len(lines) > 1 and NUMBER in self._words.read_roughly(cells)[1]

    def _whole_records(self, block: Block) -> Block:
        """Without a quoted field that the end of the sample cuts. A quote left open near the top is a title's."""
        opening = None if self._whole else records.open_quote(block.data, self.separator.encode())
        if opening is None or 2 * opening < len(block.data):
            return block
        return replace(block, data=block.data[: block.data.rfind(b"\n", 0, opening) + 1] or block.data)

    def sample(self) -> tuple[CellGrid, bool]:
        rows, _ = self._body.sift(self._first, last=self._whole, lenient=True)
        return self._padded(rows[: self.sample_rows()], {}), self._whole and len(rows) <= self.sample_rows()

    # Pieces

    def _blocks(self, line: int, dialect: Dialect | None) -> Iterator[Block]:
        chunks = records.without_lines(self._decoder.text(self._stream.chunks()), line - 1)
        return records.blocks(chunks, dialect, line, self.name)

    def _single_spaced(self, piece: Block) -> Block:
        return Block(records.single_spaced(piece.data), piece.lines) if self.separator == " " else piece

    def pieces(self) -> Iterator[Block]:
        """Each ends in a sure row. What follows that waits for the next block, since it may be the end's notes."""
        self._stream.last_pass()
        held = None
        for block in map(self._single_spaced, self._blocks(self._data_line, self._dialect)):
            if held:
                block = Block(held.data + block.data, range(held.lines.start, block.lines.stop))
            end, held = self._end_of_rows(block.data), None
            if 0 < len(block.data) - end <= LONGEST_RECORD:
                rows = len(block.lines) - block.data.count(b"\n", end)
                held = Block(block.data[end:], block.lines[rows:], last=True)
                block = replace(block, data=block.data[:end], lines=block.lines[:rows])
            if block.data:
                yield block
        if held:
            yield held

    def _end_of_rows(self, data: bytes) -> int:
        end, separator = len(data), self.separator.encode()
        for _ in range(_LONGEST_FOOTER):
            start = data.rfind(b"\n", 0, max(end - 1, 0)) + 1
            if b'"' in data[start:end] and (opening := records.open_quote(data[:start], separator)) is not None:
                start = start if self._dialect.stray_at(data, opening) else data.rfind(b"\n", 0, opening) + 1
            lines = list(records.split(Block(data[start:end], range(1)), self._dialect))
            if not lines or not all(self._body.unsettled(line.fields) for line in lines):
                break
            end = start if filled(lines[0].fields) else _start_of_repeats(data, start, end)
        return end

    def all_lines(self) -> Iterator[tuple[int, Sequence[object]]]:
        for block in map(self._single_spaced, self._blocks(self._top, self._dialect)):
            yield from ((line.number, line.fields) for line in records.split(block, self._dialect))

    # Parsing

    def _tidy(self, piece: Block, header_shows: bool) -> Tidy | None:
        """The block, if each of its records is a row. `header_shows`: the header again would fail the parse anyway."""
        data = piece.data
        if piece.last or (self._header_text and not header_shows and self._header_text in data):
            return None
        if b"#" in data:
            widths = (line.count(self.separator.encode()) + 1 for line in re.findall(rb"\n *(#.*)", b"\n" + data))
            if any(width != self.width for width in widths):
                return None
        tidy = records.tidy(piece, self._dialect)
        return tidy if tidy and tidy.lines else None

    def fast(self, piece: Block, numeric: Positions, text: Positions) -> Parsed | None:
        # polars takes a point for the decimal mark whatever it is told.
        if len(numeric) and ((self.decimal != "." and b"." in piece.data) or self.decimal == self.separator):
            return None
        if not (tidy := self._tidy(piece, not self._header_words.isdisjoint(numeric.tolist()))):
            return None
        data, lines = tidy.data, tidy.lines
        with suppress(pl.exceptions.PolarsError):
            if not len(text) and len(numeric) == self.width > _FLAT_FROM:
                cells = self._flat(data, len(lines), pl.Float64)
                if cells is None:
                    return None
                values, frame = cells.to_numpy().reshape(-1, self.width + 1), pl.DataFrame()
                values = values[:, :-1] if (np.diff(numeric) > 0).all() else values[:, numeric]
            elif self.width <= _BY_COLUMN_UP_TO:
                values, frame = self._by_column(data, numeric, text)
            else:
                return None
            # A row with no numbers may be a line of spaces, which is no row.
            suspects = values[np.isnan(values[:, 0])] if len(numeric) else values
            if len(values) == len(lines) and not (np.isnan(suspects).all(axis=1).any() and _has_spaces_line(data)):
                return Parsed(values, frame, lines, {Reason.BLANK: tidy.blank})
        return None

    def _by_column(self, data: bytes, numeric: Positions, text: Positions) -> tuple[np.ndarray, pl.DataFrame]:
        floats = set(numeric.tolist()) - set(text.tolist())
        schema = {str(j): pl.Float64 if j in floats else pl.String for j in range(self.width)}
        frame = pl.read_csv(
            # A made-up header, or polars would take a block that starts with x^ for zlib.
            f"{self.separator.join(schema)}\n".encode() + data,
            schema=schema,
            quote_char='"' if b'"' in data else None,
            separator=self.separator,
            decimal_comma=self.decimal == "," != self.separator,
            null_values=dict.fromkeys(map(str, floats), self.missing_word) if self.missing_word else None,
        )
        columns = frame.get_columns()
        numbers = pl.DataFrame([columns[j] if j in floats else columns[j].cast(pl.Float64) for j in numeric.tolist()])
        return numbers.to_numpy().reshape(frame.height, len(numeric)), pl.DataFrame([columns[j] for j in text.tolist()])

    def _flat(self, data: bytes, rows: int, kind: type[pl.DataType]) -> pl.Series | None:
        """All cells as one column, each row followed by `_ROW_END`."""
        sep, number = self.separator, kind is pl.Float64
        cells = pl.read_csv(
            f"x{sep}".encode() + data.replace(b"\n", f"{sep}{_ROW_END}{sep}".encode()),
            schema={"x": kind},
            quote_char='"' if b'"' in data else None,
            eol_char=sep,
            separator="\n",
            decimal_comma=number and self.decimal == ",",
            null_values=self.missing_word if number else None,
        ).to_series()
        if len(cells) != rows * (self.width + 1):
            return None
        ends = cells.gather_every(self.width + 1, self.width)
        return cells if ends.eq_missing(float(_ROW_END) if number else _ROW_END).all() else None

    def grid(self, piece: Block) -> CellGrid:
        tidy = self._tidy(piece, header_shows=False)
        if tidy and not tidy.line_breaks and (self.width > 1 or not _has_spaces_line(tidy.data)):
            with suppress(pl.exceptions.PolarsError):
                if (cells := self._flat(tidy.data, len(tidy.lines), pl.String)) is not None:
                    return CellGrid(cells, self.width + 1, tidy.lines, aside={Reason.BLANK: tidy.blank})
        piece, empty = self._without_long_run(piece)
        rows, aside = self._body.sift(list(records.split(piece, self._dialect, self.name)), piece.last)
        if empty:
            aside = {**aside, Reason.EMPTY: [*aside.get(Reason.EMPTY, ()), *empty]}
        for row in rows:
            if len(row.fields) > self.width and filled(row.fields) > self.width:
                raise self._too_long(row)
        return self._padded(rows, aside)

    def _without_long_run(self, piece: Block) -> tuple[Block, range]:
        """Take a long run of empty rows off the file's end, rather than split each."""
        data = piece.data
        if not piece.last or len(piece.lines) < _LONG_RUN:
            return piece, range(0)
        start = data.rfind(b"\n", 0, -1) + 1
        end = (
            len(data)
            if data[start:].strip(b' "\n' + self.separator.encode())
            else _start_of_repeats(data, start, len(data))
        )
        kept = data.count(b"\n", 0, end)
        return replace(piece, data=data[:end], lines=piece.lines[:kept]), piece.lines[kept:]

    def _padded(self, rows: list[Line], aside: Aside) -> CellGrid:
        cells: list[str] = []
        for _, fields in rows:
            cells += fields if len(fields) == self.width else [*fields, *[""] * self.width][: self.width]
        text = pl.Series(cells, dtype=pl.String).replace("", None)
        return CellGrid(text, self.width, [row.number for row in rows], aside=aside)

    def _too_long(self, row: Line) -> DataError:
        if self._first and row.number == self._first[0].number and self._start.header:
            advice = f"If line {self._start.header.number} is not the header, use --skip-rows {row.number - 1}."
        else:
            advice = "If that is not the separator, use --sep."
        return DataError(
            f"{self.name}, line {row.number}: the row has {filled(row.fields)} fields, and the table has {self.width} "
            f"(separator: {self._separator_name}).\nQuote any field that holds the separator. {advice}"
        )

    # For people

    @property
    def _separator_name(self) -> str:
        return _SEPARATOR_NAMES.get(self.separator, self.separator)

    def facts(self) -> dict[str, str]:
        return {
            "format": "delimited text",
            "encoding": self._decoder.encoding or "ASCII",
            "separator": self._separator_name,
            "decimal mark": {".": "point", ",": "comma", None: "none seen"}[self.decimal],
            "header": self._start.header_place,
            "first data line": str(self._data_line),
        }

    def above(self) -> Aside:
        skipped = range(1, self._spec.skip_rows + 1)
        return {Reason.SKIPPED: skipped, Reason.DIALECT: range(skipped.stop, self._top), **self._start.aside}

    def notes(self) -> list[str]:
        return [*self._decoder.notes(), *self._start.notes]

    def share(self) -> float | None:
        return self._stream.share()


def _start_of_repeats(data: bytes, start: int, end: int) -> int:
    """Where the run of lines like this one begins. A spreadsheet may save a million empty rows."""
    for run in (data[start:end] * _LONG_RUN if end - start < _LONG_RUN else data[start:end], data[start:end]):
        while data.endswith(b"\n" + run, 0, start) or (start == len(run) and data.startswith(run)):
            start -= len(run)
    return start


def _has_spaces_line(data: bytes) -> bool:
    return bool(re.search(rb"\n[ \t]+\n", b"\n" + data))


def _arff_way_out(text: str, first_line: int) -> str:
    if not (found := re.search(r"(?im)^@data\s*?$", text)):
        return "Save it as CSV, as Weka can."
    line = first_line + text.count("\n", 0, found.start())
    return f"Save it as CSV, as Weka can, or read its rows without their names: --skip-rows {line} --no-header."
