"""Documents for a terminal or a pipe. A table that is too wide is split by columns, so no digit is ever cut."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from pca_cli.views.document import Beside, Block, Facts, Formulas, Heading, MatrixView, Paragraph, TextTable
from pca_cli.wording import printable

BESIDE_FROM = 150  # columns
_STYLES = {"pivot": "bold reverse", "changed": "bold cyan", None: ""}
_GAP = 2


class Terminal:
    def __init__(self, stderr: bool = False) -> None:
        # Rich takes a file or a pipe on Windows for an old console, and makes it a column narrower.
        old_console = None if (sys.stderr if stderr else sys.stdout).isatty() else False
        self.console = Console(stderr=stderr, markup=False, highlight=False, emoji=False, legacy_windows=old_console)
        self.width = max(self.console.width, 40)

    def show(self, blocks: Iterable[Block]) -> None:
        for number, block in enumerate(blocks):
            lines = self._block(block, self.width)
            self.write([Text(), *lines] if number else lines)

    def write(self, lines: Iterable[Text]) -> None:
        text = Text("\n").join(lines)
        if self.console.legacy_windows:  # it is coloured by calls, and would show escape codes as text
            self.console.print(text, soft_wrap=True)
            return
        # Written here, since Rich answers a closed pipe with exit status 1.
        with self.console.capture() as captured:
            self.console.print(text, soft_wrap=True)
        self.console.file.write(captured.get())

    def lines(self, blocks: Iterable[Block], width: int) -> list[Text]:
        return [line for block in blocks for line in (Text(), *self._block(block, width))][1:]

    def _block(self, block: Block, width: int) -> Iterator[Text]:
        match block:
            case Heading(text, 1):
                yield from self._wrapped(text, width, "bold")
                yield Text("═" * min(cell_len(text), width))
            case Heading(text):
                yield from self._wrapped(text, width, "bold")
            case Paragraph(text):
                yield from self._wrapped(text, width)
            case Formulas(lines):
                for line in lines:
                    yield from self._hanging("  ", line, width, 6)
            case Facts(pairs):
                indent = max(map(cell_len, pairs)) + _GAP
                for key, value in pairs.items():
                    yield from self._hanging(set_cell_size(key, indent), value, width, indent)
            case TextTable():
                yield from self._table(block, width)
            case MatrixView():
                yield from self._grid(block, width)
            case Beside(left, right) if width >= BESIDE_FROM:
                half = column_width(width)
                for a, b in zip_longest(self.lines(left, half), self.lines(right, half), fillvalue=Text()):
                    yield a + Text(" " * (half + _GAP - a.cell_len)) + b if b else a
            case Beside(left, right):
                yield from self.lines([*left, *right], width)

    def _wrapped(self, text: str, width: int, style: str = "") -> list[Text]:
        text = printable(text)
        lines = [Text(text, style)] if cell_len(text) <= width else list(Text(text, style).wrap(self.console, width))
        for line in lines:
            line.rstrip()
        return lines

    def _hanging(self, lead: str, text: str, width: int, indent: int) -> Iterator[Text]:
        room = width - len(lead) if cell_len(text) <= width - len(lead) else width - indent
        for number, line in enumerate(self._wrapped(text, room)):
            yield Text(" " * indent if number else lead) + line

    def _table(self, table: TextTable, width: int) -> Iterator[Text]:
        rows = [[printable(cell) for cell in row] for row in (table.columns, *table.rows)]
        sizes = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
        left, last = table.text_columns, len(sizes) - table.text_last
        sizes[0] = min(sizes[0], max(width // 2, width - sum(sizes[1:]) - _GAP * len(sizes)))
        if table.text_last:
            sizes[-1] = min(sizes[-1], max(width - sum(sizes[:-1]) - _GAP * last, 20))
        for number, part in enumerate(_parts(sizes, left, width)):
            if number:
                yield Text()
            for i, row in enumerate(rows):
                # Long text goes on to more lines.
                cells = [[row[j]] if cell_len(row[j]) <= sizes[j] else self._folded(row[j], sizes[j]) for j in part]
                for pieces in zip_longest(*cells, fillvalue=""):
                    padded = (_padded(text, sizes[j], left <= j < last) for text, j in zip(pieces, part, strict=True))
                    yield Text((" " * _GAP).join(padded).rstrip(), "" if i else "bold")
                if not i:
                    yield Text("─" * (sum(sizes[j] + _GAP for j in part) - _GAP), "dim")

    def _folded(self, text: str, width: int) -> list[str]:
        return [line.plain for line in self._wrapped(text, width)]

    def _grid(self, grid: MatrixView, width: int) -> Iterator[Text]:
        yield from self._wrapped(grid.title, width)
        cells = [[grid.marked(i, j) for j in range(len(row))] for i, row in enumerate(grid.cells)]
        size, side = max(len(cell) for row in cells for cell in row), max(map(len, grid.row_labels)) + 2
        for part in _parts([side, *[size - _GAP] * len(grid.column_labels)], 1, width):
            yield Text(
                " " * side + "".join(f"{grid.column_labels[j - 1]} ".rjust(size) for j in part[1:]).rstrip(), "dim"
            )
            for i, label in enumerate(grid.row_labels):
                line = Text.assemble((f"{label} ".rjust(side), "dim"))
                for j in part[1:]:
                    line.append(" " * (size - len(cells[i][j - 1])))
                    line.append(cells[i][j - 1], _STYLES[grid.marks.get((i, j - 1))])
                line.rstrip()
                yield line


def column_width(width: int) -> int:
    """Of each half of a `Beside`."""
    return width // 2 - _GAP if width >= BESIDE_FROM else width


def _padded(text: str, size: int, right: bool) -> str:
    space = " " * (size - cell_len(text))
    return space + text if right else text + space


def _parts(sizes: Sequence[int], repeated: int, width: int) -> Iterator[list[int]]:
    """Runs of columns that fit, each after the first `repeated`."""
    part = list(range(repeated))
    for j in range(repeated, len(sizes)):
        if len(part) > repeated and sum(sizes[i] + _GAP for i in part) + sizes[j] > width:
            yield part
            part = part[:repeated]
        part = [*part, j]
    yield part
