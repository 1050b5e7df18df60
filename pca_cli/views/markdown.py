"""Documents as GitHub-flavoured Markdown."""

import re
from collections.abc import Iterable, Iterator, Sequence

from pca_cli.views.document import Beside, Block, Facts, Formulas, Heading, MatrixView, Paragraph, TextTable
from pca_cli.wording import printable

_SPECIAL = re.compile(r"[\\`*\[\]<>|$~&#!@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")


def escape(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", printable(text))


def render(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Beside):
            yield from render([*block.left, *block.right])
        else:
            yield "\n".join(_lines(block)) + "\n\n"


def _lines(block: Block) -> Iterator[str]:
    match block:
        case Heading(text, level):
            yield f"{'#' * level} {escape(text)}"
        case Paragraph(text):
            yield escape(text)
        case Formulas(lines):
            yield from (f"    {printable(line)}" for line in lines)
        case Facts(pairs):
            yield from (f"- **{escape(key)}**: {escape(value)}" for key, value in pairs.items())
        case TextTable(columns, rows, left, text_last):
            yield from _table([list(map(escape, row)) for row in (columns, *rows)], left, len(columns) - text_last)
        case MatrixView(title, row_labels, column_labels):
            yield from (escape(title), "")
            rows = [
                [label, *(_cell(block, i, j) for j in range(len(column_labels)))] for i, label in enumerate(row_labels)
            ]
            yield from _table([["", *column_labels], *rows], 1, len(column_labels) + 1)


def _cell(grid: MatrixView, i: int, j: int) -> str:
    text = escape(grid.marked(i, j).strip())
    return f"**{text}**" if grid.marks.get((i, j)) == "pivot" else text


def _table(rows: Sequence[Sequence[str]], left: int, last: int) -> Iterator[str]:
    rule = ["---:" if left <= j < last else ":---" for j in range(len(rows[0]))]
    return (f"| {' | '.join(row)} |" for row in (rows[0], rule, *rows[1:]))
