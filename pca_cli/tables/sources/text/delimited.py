"""Delimited text as a source: its dialect, worked out from its first lines, and the parsing of its blocks."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from typing import Protocol

import numpy as np
import polars as pl

from pca_cli.errors import DataError
from pca_cli.limits import MB
from pca_cli.tables.cells.numbers import NUMBER, Vocabulary
from pca_cli.tables.sources.source import SAMPLE_ROWS, Grid, Parsed, Positions, Source
from pca_cli.tables.sources.text import records
from pca_cli.tables.sources.text.decoding import Decoder
from pca_cli.tables.sources.text.header import Record, filled, find_heading, is_comment
from pca_cli.tables.sources.text.records import Block
from pca_cli.tables.sources.text.separator import declared, find_separator
from pca_cli.tables.spec import SEPARATORS, ReadSpec
from pca_cli.wording import counted

_ROW_END = "7e-77"  # a cell added to each row of a flat read, to prove that the row had the right length
# polars has a cost for each column of each block, which a flat read does not pay.
_FLAT_FROM, _TYPED_UP_TO = 64, 2000


class Bytes(Protocol):
    name: str
    size: int | None
    position: int
    live: bool

    def chunks(self) -> Iterator[bytes]: ...
    def last_pass(self) -> None: ...


class Delimited(Source):
    unit = "line"
    separator: str

    def __init__(self, stream: Bytes, spec: ReadSpec, known: Collection[str] = (), keep_blank: bool = False) -> None:
        """`known` names mark the header. With `keep_blank`, a row of bare separators is a row of missing cells."""
        self.name, self.decimal = stream.name, spec.decimal
        self._stream, self._spec, self._keep_blank = stream, spec, keep_blank
        self._words, self._decoder = Vocabulary(spec.na), Decoder(stream.name, spec.encoding)
        block, self._whole = self._first_lines()
        lines = block.data.decode().split("\n")[:-1]
        said = declared(lines[0]) if lines else None
        self.separator = spec.separator or said or find_separator(lines)
        # A title or comment is not a record, and may hold a lone quote.
        skipped = int(bool(said))
        while skipped + 1 < len(lines) and lines[skipped].startswith("#") and lines[skipped + 1].startswith("#"):
            skipped += 1
        rest = "".join(line + "\n" for line in lines[skipped:]).encode()
        cut = records.blocks(iter([rest]), self.separator.encode(), block.lines.start + skipped, self.name)
        parts = map(self._single_spaced, islice(cut, 2 if self._whole else 1))
        found = [record for part in parts for record in self._split(part)]
        heading = find_heading([fields for _, fields in found], spec.header, self._words, known)
        if not heading.width:
            after = f" after --skip-rows {spec.skip_rows}" if spec.skip_rows else ""
            raise DataError(f"{self.name} is empty{after}.\nA table needs at least two rows of numbers.")
        self.header, self.width, self._heading = heading.names, heading.width, heading
        self._header_line = None if heading.header_at is None else found[heading.header_at][0]
        self._first = found[heading.data_at :]
        self._data_line = self._first[0][0] if self._first else block.lines.stop
        self._ignored = [
            line
            for line, fields in found[: heading.data_at]
            if filled(fields) and line != self._header_line and not is_comment(fields)
        ]

    def _first_lines(self) -> tuple[Block, bool]:
        """Enough lines to judge by, and whether they are the whole file. A live pipe is not kept waiting."""
        data, count, first = b"", 0, self._spec.skip_rows + 1
        for block in self._blocks(first, None):
            lines = block.data.split(b"\n", SAMPLE_ROWS - count)
            data, count = data + block.data[: len(block.data) - len(lines[-1])], count + len(lines) - 1
            if count >= SAMPLE_ROWS or (len(data) > MB // 8 and count > 2) or (self._stream.live and self._ready(data)):
                # Of long lines, a few are enough.
                end = data.find(b"\n", max(MB // 8, sum(map(len, data.split(b"\n", 3)[:3])))) + 1 or len(data)
                return Block(data[:end], range(first, first + data.count(b"\n", 0, end))), False
        return Block(data, range(first, first + count)), True

    def _ready(self, data: bytes) -> bool:
        lines = data.decode().splitlines()
        cells = lines[-1].split(self._spec.separator or find_separator(lines))
        return self._stream.size is None and len(lines) > 1 and any(self._words.kind(c) == NUMBER for c in cells)

    def _blocks(self, line: int, separator: bytes | None) -> Iterator[Block]:
        chunks = records.without_lines(self._decoder.text(self._stream.chunks()), line - 1)
        return records.blocks(chunks, separator, line, self.name)

    def pieces(self) -> Iterator[Block]:
        self._stream.last_pass()
        return map(self._single_spaced, self._blocks(self._data_line, self.separator.encode()))

    def sample(self) -> tuple[Grid, bool]:
        rows = self.sample_rows()
        return self._padded(self._first[:rows]), self._whole and len(self._first) <= rows

    def typed(self, piece: Block, numeric: Positions, text: Positions) -> Parsed | None:
        tidy = records.tidy(piece, self.separator)
        # polars takes a point for the decimal mark whatever it is told.
        if not (tidy and tidy.lines) or (self.decimal != "." and b"." in tidy.data) or self.decimal == self.separator:
            return None
        data, lines = tidy.data, tidy.lines
        with suppress(pl.exceptions.PolarsError):
            if not len(text) and len(numeric) == self.width > _FLAT_FROM:
                cells = self._flat(data, len(lines), pl.Float64)
                if cells is None:
                    return None
                values, frame = cells.to_numpy().reshape(-1, self.width + 1), pl.DataFrame()
                values = values[:, :-1] if (np.diff(numeric) > 0).all() else values[:, numeric]
            elif self.width <= _TYPED_UP_TO:
                values, frame = self._by_column(data, numeric, text)
            else:
                return None
            # A row with no numbers may be bare separators, which are no row.
            suspects = values[np.isnan(values[:, 0])] if len(numeric) else values
            if len(values) == len(lines) and not np.isnan(suspects).all(axis=1).any():
                return Parsed(values, frame, lines)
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
            decimal_comma=self.decimal == ",",
            null_values=dict.fromkeys(map(str, floats), self.missing_word) if self.missing_word else None,
        )
        columns = frame.get_columns()
        numbers = pl.DataFrame([columns[j] if j in floats else columns[j].cast(pl.Float64) for j in numeric.tolist()])
        return numbers.to_numpy().reshape(frame.height, -1), pl.DataFrame([columns[j] for j in text.tolist()])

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

    def grid(self, piece: Block) -> Grid:
        tidy = records.tidy(piece, self.separator)
        with suppress(pl.exceptions.PolarsError):
            if (
                tidy
                and not tidy.line_breaks
                and (cells := self._flat(tidy.data, len(tidy.lines), pl.String)) is not None
            ):
                grid = Grid(cells, self.width + 1, tidy.lines)
                if not self._has_blank_row(grid):
                    return grid
        return self._padded(list(self._split(piece)))

    def _has_blank_row(self, grid: Grid) -> bool:
        rows = np.flatnonzero(_blank(grid.cells.gather_every(grid.width)))
        cells = grid.cells.gather((rows[:, None] * grid.width + np.arange(self.width)).ravel())
        return bool(_blank(cells).reshape(-1, self.width).all(axis=1).any())

    def _single_spaced(self, piece: Block) -> Block:
        return Block(records.single_spaced(piece.data), piece.lines) if self.separator == " " else piece

    def _split(self, piece: Block) -> Iterator[tuple[int, Record]]:
        return records.split(piece, self.separator, self.name)

    def _padded(self, found: list[tuple[int, Record]]) -> Grid:
        cells, lines = list[str](), []
        for line, fields in found:
            count = filled(fields)
            if not (fields if self._keep_blank else count) or (len(fields) != self.width and is_comment(fields)):
                continue
            if count > self.width:
                raise DataError(
                    f"{self.name}, line {line}: the row has {count} fields, and the table has {self.width}.\n"
                    "Quote any field that holds the separator. If the layout is misread, use --sep or --skip-rows."
                )
            cells += fields[: self.width] + [""] * (self.width - len(fields))
            lines.append(line)
        return Grid(pl.Series(cells, dtype=pl.String).replace("", None), self.width, lines)

    def facts(self) -> dict[str, str]:
        names = {sep: name for name, sep in SEPARATORS.items()} | {" ": "runs of spaces"}
        return {
            "format": "delimited text",
            "encoding": self._decoder.encoding or "ASCII",
            "separator": names.get(self.separator, self.separator),
            "decimal mark": {".": "point", ",": "comma", None: "none seen"}[self.decimal],
            "header": f"line {self._header_line}" if self._header_line else "none",
            "first data line": str(self._data_line),
        }

    def notes(self) -> list[str]:
        notes = []
        if self._ignored:
            lines = f"{counted(len(self._ignored), 'line')} above the data, from line {self._ignored[0]}"
            notes.append(f"{self.name}: skipped {lines}, as a title or units.")
        if self._heading.numeric:
            notes.append(
                f"{self.name}: the numbers in line {self._header_line} are unlike the rows below, and were taken for "
                "a header. If they are data, use --no-header."
            )
        return notes

    def progress(self) -> float | None:
        return self._stream.position / self._stream.size if self._stream.size else None


def _blank(cells: pl.Series) -> np.ndarray:
    return (cells.str.strip_chars().fill_null("") == "").to_numpy()
