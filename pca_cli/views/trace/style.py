"""What the parts of a trace share: number formats, subscripts, and windows on large matrices."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from pca_cli.jacobi.arrays import Matrix
from pca_cli.views.document import Emphasis, MatrixView
from pca_cli.views.fit import divisor_name
from pca_cli.views.numbers import NumberFormat

Marks = Mapping[tuple[int, int], Emphasis]

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_MOST_COLUMNS = 12


def sub(*indices: int) -> str:
    """0-based indices as a 1-based subscript."""
    return ("," if max(indices) > 8 else "").join(str(i + 1) for i in indices).translate(_SUBSCRIPTS)


def divisor_term(ddof: int) -> str:
    """As it stands after an operator."""
    return f"({divisor_name(ddof)})" if ddof else divisor_name(ddof)


def pair(p: int, q: int) -> str:
    return f"({p + 1},{q + 1})"


@dataclass(frozen=True)
class Style:
    given: NumberFormat  # what a worksheet still shows
    answer: NumberFormat
    width: int

    def as_answers(self) -> "Style":
        return replace(self, given=self.answer)

    def window(self, matrices: Sequence[Matrix], around: Sequence[int] = (0,)) -> list[int]:
        """The indices nearest to `around`, as many as fit across when any of these matrices is shown."""
        nearest = sorted(range(matrices[0].shape[1]), key=lambda i: min(abs(i - centre) for centre in around))
        num, count = NumberFormat(self.given.digits), min(len(nearest), _MOST_COLUMNS)
        while count > 2:
            shown = nearest[:count]
            cells = (m[shown][:, shown] if len(m) == len(nearest) else m[:, shown] for m in matrices)
            longest = max(len(num(value)) for part in cells for value in part.flat)
            if len(str(len(nearest))) + 2 + count * (max(longest, 8) + 2) <= self.width:
                break
            count -= 1
        return sorted(nearest[:count])


def grid(
    title: str,
    matrix: Matrix,
    num: NumberFormat,
    columns: Sequence[int],
    marks: Marks | None = None,
    row_labels: Sequence[int] | None = None,
) -> MatrixView:
    """A square matrix through the window `columns`, or with `row_labels` all the rows of some other."""
    rows = columns if row_labels is None else range(len(matrix))
    if len(columns) < matrix.shape[1]:
        shown = ", ".join(str(j + 1) for j in columns)
        title += f" ({'rows and ' if row_labels is None else ''}columns {shown} of {matrix.shape[1]})"
    return MatrixView(
        title,
        [str(label) for label in row_labels or [i + 1 for i in rows]],
        [str(j + 1) for j in columns],
        [[num(matrix[i, j]) for j in columns] for i in rows],
        {
            (rows.index(i), columns.index(j)): mark
            for (i, j), mark in (marks or {}).items()
            if i in rows and j in columns
        },
    )
