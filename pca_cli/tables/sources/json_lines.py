"""An object, or an array, on each line."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import msgspec

from pca_cli.errors import DataError
from pca_cli.limits import MB
from pca_cli.tables.sources.reasons import Aside, Reason
from pca_cli.tables.sources.source import SAMPLE_ROWS, CellGrid, Parsed, Positions, Request
from pca_cli.tables.sources.streams import Stream
from pca_cli.tables.sources.text.decoding import Decoder
from pca_cli.tables.sources.text.records import Block, blocks, without_lines
from pca_cli.tables.sources.values import Piece, ValueSource, as_objects, is_number
from pca_cli.tables.sources.vectors import spread_names, uneven_list, vector_length
from pca_cli.wording import listed


class NotLines(Exception):
    """The file is one JSON document."""


@dataclass(frozen=True)
class _Decoded:
    lines: list[int]
    rows: list[Any]
    aside: Aside


class JsonLines(ValueSource):
    """The keys of the first lines are the columns."""

    unit, costly, ordered = "line", True, True

    def __init__(self, stream: Stream, request: Request) -> None:
        self.name, self.decimal, self._stream, self._skip = (
            stream.name,
            request.spec.decimal,
            stream,
            request.spec.skip_rows,
        )
        self._decoder, self._late = Decoder(stream.name, request.spec.encoding or "utf-8-sig"), set[str]()
        self._head, self._whole = self._first_lines()
        rows = self._head.rows
        if not rows or (self._whole and len(rows) == 1 and any(map(_holds_table, _values(rows[0])))):
            raise NotLines
        if isinstance(rows[0], list):
            self.header, self.width, self._lengths = None, len(rows[0]), {}
        else:
            keys = dict.fromkeys(key for row in rows if isinstance(row, dict) for key in row)
            self._lengths = {key: _length([row.get(key) for row in rows if isinstance(row, dict)]) for key in keys}
            self.header = [name for key, length in self._lengths.items() for name in spread_names(key, length)]
            self.width = len(self.header)
        if not self.width:
            raise DataError(f"{self.name} has no columns.")

    def _first_lines(self) -> tuple[_Decoded, bool]:
        head, size = _Decoded([], [], {}), 0
        for block in self._blocks():
            first = block.data.split(b"\n", SAMPLE_ROWS)[:-1]
            part = self._decoded(Block(b"\n".join([*first, b""]), block.lines[: len(first)]), not head.rows)
            head, size = _Decoded(head.lines + part.lines, head.rows + part.rows, {}), size + len(block.data)
            enough = len(first) < len(block.lines) or len(head.rows) >= SAMPLE_ROWS
            if enough or (size > MB and len(head.rows) > 1) or (self._stream.live and head.rows):
                return head, False
        return head, True

    def _blocks(self) -> Iterator[Block]:
        chunks = without_lines(self._decoder.text(self._stream.chunks()), self._skip)
        return blocks(chunks, None, self._skip + 1, self.name)

    def _decoded(self, block: Block, opening: bool = False) -> _Decoded:
        lines, rows, blank = [], [], []
        for line, text in zip(block.lines, block.data.split(b"\n"), strict=False):
            if not text.strip():
                blank.append(line)
                continue
            try:
                rows.append(_decode(text))
            except (ValueError, RecursionError) as error:
                if opening and not rows:
                    raise NotLines from None
                reason = getattr(error, "msg", error)
                raise DataError(f"{self.name}, line {line} is not JSON: {reason}.\nIs the file cut off?") from None
            lines.append(line)
        return _Decoded(lines, rows, {Reason.BLANK: blank})

    def pieces(self) -> Iterator[_Decoded]:
        self._stream.last_pass()
        return map(self._decoded, self._blocks())  # not in the threads, since it holds the GIL throughout

    def sample(self) -> tuple[CellGrid, bool]:
        head, rows = self._head, self.sample_rows()
        return self.grid(_Decoded(head.lines[:rows], head.rows[:rows], {})), self._whole and len(head.rows) <= rows

    def grid(self, piece: _Decoded) -> CellGrid:
        return replace(super().grid(piece), aside=piece.aside)

    def fast(self, piece: _Decoded, numeric: Positions, text: Positions) -> Parsed | None:
        parsed = super().fast(piece, numeric, text)
        return parsed and replace(parsed, aside=piece.aside)

    def _cells(self, piece: _Decoded, numeric: Positions | None = None) -> Piece:
        fitted = set() if numeric is None else set(numeric.tolist())
        rows = [self._spread(line, row, fitted) for line, row in zip(piece.lines, piece.rows, strict=True)]
        return piece.lines, as_objects(rows, self.width)

    def _spread(self, line: int, row: Any, fitted: set[int]) -> list[object]:
        if self.header is None and isinstance(row, list) and len(row) == self.width:
            return row
        if self.header is None or not isinstance(row, dict):
            first = "an object" if self.header else f"an array of {self.width}"
            raise DataError(f"{self.name}, line {line} is not {first}, as the first line is.\nMake the lines alike.")
        if not row.keys() <= self._lengths.keys():
            self._late |= row.keys() - self._lengths.keys()
        cells: list[object] = []
        for key, length in self._lengths.items():
            cell = row.get(key)
            if not length:
                cells.append(json.dumps(cell, ensure_ascii=False) if isinstance(cell, list | dict) else cell)
            elif not isinstance(cell, list):
                cells += [cell] * length
            elif len(cell) == length:
                cells += cell
            elif fitted.isdisjoint(range(len(cells), len(cells) + length)):
                cells += [*cell, *[None] * length][:length]
            else:
                raise uneven_list(f"{self.name}, line {line}", key, len(cell), length)
        return cells

    def facts(self) -> dict[str, str]:
        return {"format": "JSON lines"}

    def above(self) -> Aside:
        return {Reason.SKIPPED: range(1, self._skip + 1)}

    def notes(self) -> list[str]:
        late = f"{self.name}: left out {listed(sorted(self._late))}, which the first {len(self._head.rows)} lines lack."
        return [late] if self._late else []

    def share(self) -> float | None:
        return self._stream.share()


def _decode(text: bytes) -> Any:
    try:
        return msgspec.json.decode(text)
    except msgspec.DecodeError:
        return json.loads(text)  # slower, but it takes the NaN that Python writes


def _values(row: Any) -> list[Any]:
    return list(row.values()) if isinstance(row, dict) else row if isinstance(row, list) else []


def _holds_table(value: object) -> bool:
    return isinstance(value, dict | list)


def _length(cells: list[object]) -> int:
    lists = [cell for cell in cells if isinstance(cell, list)]
    kinds = {kind for cell in lists for kind in map(type, cell)} - {type(None)}
    return vector_length(list(map(len, lists))) if kinds and all(map(is_number, kinds)) else 0
