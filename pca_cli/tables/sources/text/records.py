"""Delimited text as blocks of whole records, and a block as fields."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pca_cli.errors import DataError
from pca_cli.limits import LONGEST_RECORD, size_text

csv.field_size_limit(max(csv.field_size_limit(), LONGEST_RECORD))


@dataclass(frozen=True)
class Block:
    data: bytes  # ends with a newline
    lines: range
    gapped: bool = True  # it may hold a blank line


def without_lines(chunks: Iterator[bytes], count: int) -> Iterator[bytes]:
    for chunk in chunks:
        at = 0
        while count and (at := chunk.find(b"\n", at) + 1):
            count -= 1
        if not count:
            yield chunk[at:]


def blocks(chunks: Iterator[bytes], separator: bytes | None, line: int, name: str) -> Iterator[Block]:
    """Cut at the ends of records, or of lines where the separator is not yet known. `line` numbers the first."""
    tail = b""
    for chunk in chunks:
        end = chunk.rfind(b"\n") + 1
        data, tail = (b"".join([tail, memoryview(chunk)[:end]]), chunk[end:]) if end else (b"", tail + chunk)
        while separator and (opening := _open_quote(data, separator)) is not None:
            end = data.rfind(b"\n", 0, opening) + 1
            data, tail = data[:end], data[end:] + tail
        if data:
            newline = np.frombuffer(data, np.uint8) == ord("\n")
            count = int(np.count_nonzero(newline))
            yield Block(data, range(line, line + count), bool(newline[0] or (newline[1:] & newline[:-1]).any()))
            line += count
        if len(tail) > LONGEST_RECORD:
            raise DataError(
                f"{name}, line {line}: the record is over the limit of {size_text(LONGEST_RECORD)}.\n"
                "Look for a quote that is never closed, or store so wide a table as .npy or Parquet."
            )
    if tail:
        yield Block(tail.removesuffix(b"\n") + b"\n", range(line, line + tail.count(b"\n", 0, -1) + 1))


def _open_quote(data: bytes, separator: bytes) -> int | None:
    """Where the quoted field begins that is still open at the end of the data, if there is one.

    A run of an odd number of quotes in mid-field either closes a field or is plain text, as in 5" nail. Either way
    no field is open after it, so only the runs from there on count. Those stand at a field's start, and alternate.
    """
    opening, inside, end = None, False, len(data)
    while (last := data.rfind(b'"', 0, end)) >= 0:
        end = last
        while end and data[end - 1] == ord('"'):
            end -= 1
        if (last - end) % 2:
            continue
        before = end
        while before and data[before - 1] == ord(" ") and separator != b" ":
            before -= 1
        if before and data[before - 1] not in separator + b"\n":
            break
        opening, inside = end if opening is None else opening, not inside
    return opening if inside else None


@dataclass(frozen=True)
class Tidy:
    """Records that polars reads as we would: no blank line, and no padding before a quote."""

    data: bytes
    lines: Sequence[int]  # on which each starts
    line_breaks: bool = False  # within fields


def tidy(block: Block, separator: str) -> Tidy | None:
    if b'"' not in block.data and not block.gapped:
        return Tidy(block.data, block.lines)
    data = np.frombuffer(block.data, np.uint8)
    quotes, edge = np.flatnonzero(data == ord('"')), np.zeros(256, bool)
    edge[list(f'{separator}\n"'.encode())] = True
    # Before the first byte comes the last, which is a newline.
    if len(quotes) % 2 or not (edge[data[quotes[::2] - 1]].all() and edge[data[quotes[1::2] + 1]].all()):
        # A quote in mid-field is plain text. If polars takes it otherwise, its count of rows will show that.
        return None if separator != " " and b' "' in block.data else Tidy(block.data, block.lines)
    newlines = np.flatnonzero(data == ord("\n"))
    last_lines = np.flatnonzero(outside_quotes(newlines, quotes))
    blank = np.diff(newlines[last_lines], prepend=-1) == 1
    if len(last_lines) == len(newlines) and not blank.any():
        return Tidy(block.data, block.lines)
    lines = block.lines.start + np.append(0, last_lines[:-1] + 1)[~blank]
    return Tidy(np.delete(data, newlines[last_lines[blank]]).tobytes(), lines.tolist(), len(last_lines) < len(newlines))


def outside_quotes(places: np.ndarray, quotes: np.ndarray) -> np.ndarray:
    """Whether each place lies between fields, where the quotes all pair up."""
    return np.asarray(np.searchsorted(quotes, places) % 2 == 0)


def single_spaced(data: bytes) -> bytes:
    """Runs of spaces and tabs as one space, and none at the ends of lines."""
    if b'"' in data:
        data = re.sub(rb'("[^"]*")|[ \t]+', lambda match: match[1] or b" ", data)
    else:
        data = data.replace(b"\t", b" ")
        while b"  " in data:
            data = data.replace(b"  ", b" ")
    return data.replace(b" \n", b"\n").replace(b"\n ", b"\n").removeprefix(b" ")


def split(block: Block, separator: str, name: str) -> Iterator[tuple[int, list[str]]]:
    """Each record's first line and its fields. Slow, but it knows every irregular form and its place."""
    text = block.data.decode()
    if separator != " " and (' "' in text or '" ' in text):  # padding around a quoted field
        edge = f"[^{re.escape(separator)}\n]"
        text = re.sub(f'(?<!{edge}) *+("[^"]*+(?:""[^"]*+)*+") *+(?!{edge})', r"\1", text)
    # Strict, because a quote that is never closed would swallow the rows below it.
    reader = csv.reader(io.StringIO(text), delimiter=separator, strict=True)
    line = block.lines.start
    try:
        for fields in reader:
            yield line, fields
            line = block.lines.start + reader.line_num
    except csv.Error:
        raise DataError(
            f"{name}, line {line}: a quote opens a field, and is not closed at that field's end.\n"
            'Close it, and write a quote inside a quoted field as "".'
        ) from None
