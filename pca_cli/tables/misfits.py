"""The cells of a pass that stand where numbers should, and what their place suggests."""

import numpy as np

from pca_cli.errors import DataError
from pca_cli.tables.cells.faults import BadCell, BadCells, wrong_mark
from pca_cli.tables.cells.numbers import FOREIGN
from pca_cli.tables.plan import Plan
from pca_cli.tables.scan import Part, text_rows
from pca_cli.tables.sources.source import Positions

_NEAR_THE_TOP, _NEAR_THE_END = 100, 4  # rows
_MOST_COLUMNS = 50  # whose bad cells are listed


class Misfits:
    def __init__(self, plan: Plan) -> None:
        self._plan, self._bad = plan, BadCells()

    def __bool__(self) -> bool:
        return bool(self._bad)

    def error(self) -> DataError:
        return self._bad.error(() if self._plan.wanted else self._plan.layout.features)

    def add(self, part: Part, rows: Positions) -> None:
        """`rows` are those that count."""
        cells, layout, bad = part.cells, self._plan.layout, self._bad
        if cells.misfits is None or cells.kinds is None or not (misfits := cells.misfits[rows]).any():
            return
        grid, foreign = part.source.grid(cells.piece), cells.kinds[rows] == FOREIGN

        def first(mask: np.ndarray) -> tuple[int, str, str]:
            i, j = np.unravel_index(mask.argmax(), mask.shape)
            row, column = int(rows[i]), layout.numeric[j]
            place = f'{part.source.name}, {part.source.unit} {cells.lines[row]}, column "{layout.names[column]}"'
            return row, place, grid.texts(part.places[[column]])[row].strip()

        if not bad.foreign and foreign.any():
            bad.foreign = wrong_mark(*first(foreign)[1:], part.source.decimal, bool(self._plan.reading.decimal))
        words = misfits & ~foreign
        if not bad.word and words.any():
            row, place, text = first(words)
            bad.word = BadCell(place, text, self._hint(part, row, bool(text_rows(cells.kinds)[row])))
        for j in np.flatnonzero(words.any(axis=0))[:_MOST_COLUMNS]:
            column = layout.numeric[j]
            bad.add(layout.names[column], grid.texts(part.places[[column]]).gather(rows[words[:, j]]))

    def _hint(self, part: Part, row: int, all_text: bool) -> str:
        plan, cells, source, number = self._plan, part.cells, part.source, part.start + row + 1
        if number == 1 and source.header is None and plan.reading.header is None:
            return f"If this {source.unit} names the columns, use --header."
        if plan.wanted and not plan.wanted.fitted:
            return ""
        hints = []
        if all_text or row >= len(cells.lines) - _NEAR_THE_END:
            names = plan.layout.row_names
            name = "" if names is None else str(cells.text.get_column(str(part.places[names]))[row] or "").strip()
            hints.append(f"If the row is no sample, use {plan.namer.option_for(number, name)}.")
        if line := all_text and number <= _NEAR_THE_TOP and source is plan.sources[0] and self._true_header():
            hints.insert(0, f"If the table starts at {source.unit} {line}, use --skip-rows {line - 1}.")
        return " ".join(hints)

    def _true_header(self) -> int | None:
        """The last row of text among the first, where that has different names, and titles may stand above it."""
        plan, sample, columns = self._plan, self._plan.sample, self._plan.layout.numeric
        texts = np.flatnonzero(text_rows(sample.read(columns, ".", plan.words)[1])[:_NEAR_THE_TOP]).tolist()
        if not texts or not plan.sources[0].ordered or 2 * texts[-1] > len(sample.lines) or texts[-1] > 4 * len(texts):
            return None
        names = sample.texts(columns).slice(texts[-1] * len(columns), len(columns))
        return sample.lines[texts[-1]] if names.n_unique() == len(columns) else None
