"""Delimited text as blocks of whole records, and a block as fields.

A quote opens a field only where it pairs up into a record. Where its line and the next are rows as they stand, as in
a list of words, it is plain text.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pca_cli.errors import DataError
from pca_cli.limits import LONGEST_RECORD, size_text
from pca_cli.tables.sources.lines import Line

_IN_CACHE = 2**18  # bytes at a time, so that the masks made of them stay in the processor's cache
_FIGURES = re.compile(r"[-+ .,eE]*[0-9][-+ .,eE0-9]*")  # enough to tell a row's shape


@dataclass(frozen=True)
class Block:
    data: bytes  # ends with a newline
    lines: range
    gapped: bool = True  # it may hold a blank line
    last: bool = False  # it is what follows the last sure row


@dataclass(frozen=True)
class Dialect:
    separator: str
    width: int  # of a row

    @cached_property
    def patterns(self) -> tuple[re.Pattern[str], re.Pattern[str]]:
        """Of a well-quoted record, and of each of its fields."""
        sep, pad = re.escape(self.separator), "" if self.separator == " " else " *+"
        # Before Python 3.11.5, (…)*+ keeps part of a failed repeat. An atomic group means the same, and works.
        inner = '[^"]*+(?>(?:""[^"]*+)*)'
        field = f'(?:{pad}"{inner}"{pad}|(?!{pad}")[^{sep}\n]*+)'
        return re.compile(f"(?>(?:{field}{sep})*){field}\n"), re.compile(
            f'(?:{pad}"({inner})"{pad}|([^{sep}\n]*+))[{sep}\n]'
        )

    def plain(self, line: str) -> list[str]:
        return line.split() if self.separator == " " else line.split(self.separator)

    def both_rows(self, line: str, following: str) -> bool:
        """Whether two lines are rows as they stand: of full width, and with numbers in the same places."""
        one, other = self.plain(line), self.plain(following)
        if not len(one) == len(other) == self.width:
            return False
        pairs = [bool(_FIGURES.fullmatch(b)) for a, b in zip(one, other, strict=True) if _FIGURES.fullmatch(a)]
        return 2 * sum(pairs) > len(pairs)

    def stray_at(self, data: bytes, at: int) -> bool:
        """Whether the quote here, which its line leaves open, is plain text."""
        start, end = data.rfind(b"\n", 0, at) + 1, data.find(b"\n", at)
        following = data.find(b"\n", end + 1)
        return following > 0 and self.both_rows(data[start:end].decode(), data[end + 1 : following].decode())


def without_lines(chunks: Iterator[bytes], count: int) -> Iterator[bytes]:
    for chunk in chunks:
        at = 0
        while count and (at := chunk.find(b"\n", at) + 1):
            count -= 1
        if not count:
            yield chunk[at:]


def blocks(chunks: Iterator[bytes], dialect: Dialect | None, line: int, name: str) -> Iterator[Block]:
    """Cut at the ends of records, or of lines where the dialect is not yet known. `line` numbers the first."""
    tail = b""
    for chunk in chunks:
        end = chunk.rfind(b"\n") + 1
        data, tail = (b"".join([tail, memoryview(chunk)[:end]]), chunk[end:]) if end else (b"", tail + chunk)
        while dialect and (opening := open_quote(data, dialect.separator.encode())) is not None:
            if dialect.stray_at(data, opening):
                break
            end = data.rfind(b"\n", 0, opening) + 1
            data, tail = data[:end], data[end:] + tail
        if data:
            count, gapped = _count_lines(data)
            yield Block(data, range(line, line + count), gapped)
            line += count
        if len(tail) > LONGEST_RECORD:
            raise DataError(
                f"{name}, line {line}: the record is over the limit of {size_text(LONGEST_RECORD)}.\n"
                "Look for a quote that is never closed, or store so wide a table as .npy or Parquet."
            )
    if tail:
        yield Block(tail.removesuffix(b"\n") + b"\n", range(line, line + tail.count(b"\n", 0, -1) + 1))


def _count_lines(data: bytes) -> tuple[int, bool]:
    """The number of newlines, and whether a line is blank."""
    cells, count, gapped = np.frombuffer(data, np.uint8), 0, data.startswith(b"\n")
    for at in range(0, len(cells), _IN_CACHE):
        newline = cells[at : at + _IN_CACHE + 1] == ord("\n")
        count += int(np.count_nonzero(newline[:_IN_CACHE]))
        gapped = gapped or bool((newline[1:] & newline[:-1]).any())
    return count, gapped


def open_quote(data: bytes, separator: bytes) -> int | None:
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
    """Records that polars reads as we would: no blank line, no stray quote, and no padding before a quote."""

    data: bytes
    lines: Sequence[int]  # on which each starts
    line_breaks: bool = False  # within fields
    blank: Sequence[int] = ()  # the lines that were taken out


def tidy(block: Block, dialect: Dialect) -> Tidy | None:
    if b'"' not in block.data and not block.gapped:
        return Tidy(block.data, block.lines)
    data, separator = np.frombuffer(block.data, np.uint8), dialect.separator
    quotes, edge = np.flatnonzero(data == ord('"')), np.zeros(256, bool)
    edge[list(f'{separator}\n"'.encode())] = True
    # Before the first byte comes the last, which is a newline.
    if len(quotes) % 2 or not (edge[data[quotes[::2] - 1]].all() and edge[data[quotes[1::2] + 1]].all()):
        # A quote in mid-field is plain text. If polars takes it otherwise, its count of rows will show that.
        before = data[quotes - 1]
        opens = np.isin(before, list(f"{separator}\n ".encode())).any()
        return None if opens or block.gapped else Tidy(block.data, block.lines)
    newlines = np.flatnonzero(data == ord("\n"))
    ends = outside_quotes(newlines, quotes)
    last_lines = np.flatnonzero(ends)
    blank = np.diff(newlines[last_lines], prepend=-1) == 1
    if ends.all() and not blank.any():
        return Tidy(block.data, block.lines)
    if not ends.all():
        widths = np.diff(np.searchsorted(np.flatnonzero(data == ord(separator)), newlines), prepend=0) + 1
        full = widths == dialect.width
        if any(dialect.stray_at(block.data, at) for at in newlines[:-1][~ends[:-1] & full[:-1] & full[1:]].tolist()):
            return None
    lines = block.lines.start + np.append(0, last_lines[:-1] + 1)
    kept = np.delete(data, newlines[last_lines[blank]]).tobytes()
    return Tidy(kept, lines[~blank].tolist(), not ends.all(), lines[blank].tolist())


def outside_quotes(places: np.ndarray, quotes: np.ndarray) -> np.ndarray:
    """Whether each place lies between fields, where the quotes all pair up."""
    return np.asarray(np.searchsorted(quotes, places) % 2 == 0)


def single_spaced(data: bytes) -> bytes:
    """Runs of spaces and tabs as one space, and none at the ends of lines."""
    if b'"' in data:
        data = re.sub(rb'("[^"\n]*")|[ \t]+', lambda match: match[1] or b" ", data)
    else:
        data = data.replace(b"\t", b" ")
        while b"  " in data:
            data = data.replace(b"  ", b" ")
    return data.replace(b" \n", b"\n").replace(b"\n ", b"\n").removeprefix(b" ")


def split(block: Block, dialect: Dialect, name: str | None = None) -> Iterator[Line]:
    """Slow, but it knows every irregular form and its place. With the file's `name`, a broken quote is an error."""
    text, at, number = block.data.decode(), 0, block.lines.start
    while at < len(text):
        end = text.index("\n", at) + 1
        line, fields, height = text[at : end - 1], None, 1
        if '"' in line:
            record, field = dialect.patterns
            found = record.match(text, at)
            if found and (found.end() == end or not dialect.both_rows(line, text[end : text.index("\n", end)])):
                fields = [quoted.replace('""', '"') or plain for quoted, plain in field.findall(found[0])]
                end, height = found.end(), found[0].count("\n")
            elif name and not (block.last or len(dialect.plain(line)) == dialect.width or line.startswith("#")):
                raise DataError(
                    f"{name}, line {number}: a quote opens a field, and is not closed at that field's end.\n"
                    'Close it, and write a quote inside a quoted field as "".'
                )
        if fields is None:
            fields = line.split(dialect.separator) if dialect.separator in line or line.strip() else []
        yield Line(range(number, number + height), fields)
        at, number = end, number + height
