"""The blocks that every view is made of. All their strings are plain text, never markup."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

Emphasis = Literal["pivot", "changed"]


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Formulas:
    lines: Sequence[str]


@dataclass(frozen=True)
class Facts:
    pairs: Mapping[str, str]


@dataclass(frozen=True)
class TextTable:
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1  # on the left; they are repeated where the table has to be split
    text_last: bool = False


@dataclass(frozen=True)
class MatrixView:
    """A matrix, or a window of one."""

    title: str
    row_labels: Sequence[str]
    column_labels: Sequence[str]
    cells: Sequence[Sequence[str]]
    marks: Mapping[tuple[int, int], Emphasis] = field(default_factory=dict)

    def marked(self, i: int, j: int) -> str:
        """With marks that need no colour."""
        form = {"pivot": "[{}]", "changed": " {}*", None: " {} "}[self.marks.get((i, j))]
        return form.format(self.cells[i][j])


@dataclass(frozen=True)
class Beside:
    """Two columns where there is room, and one after the other where there is not."""

    left: Sequence["Block"]
    right: Sequence["Block"]


Block = Heading | Paragraph | Formulas | Facts | TextTable | MatrixView | Beside
