"""How a table is to be read: all that a pass needs."""

from dataclasses import dataclass
from functools import cached_property

from pca_cli.errors import PcaError
from pca_cli.tables.cells.numbers import Floats, Vocabulary
from pca_cli.tables.columns.layout import Layout, Role
from pca_cli.tables.columns.matching import Wanted
from pca_cli.tables.columns.roles import RoleRules
from pca_cli.tables.columns.samples import SampleSheet
from pca_cli.tables.rows.exclusion import RowSet
from pca_cli.tables.rows.suspects import RowNamer
from pca_cli.tables.sources.source import CellGrid, Positions, Source
from pca_cli.tables.spec import ReadSpec, SelectSpec


@dataclass(frozen=True, eq=False)
class Plan:
    sources: tuple[Source, ...]
    places: tuple[Positions, ...]  # for each source, its position for each of the table's columns
    reading: ReadSpec
    select: SelectSpec
    words: Vocabulary
    wanted: Wanted | None
    turning: bool  # it is read in order to be transposed
    sample: CellGrid  # the first source's first rows
    tiny: bool  # those are all the rows
    rules: RoleRules
    layout: Layout
    earlier: tuple[Layout, ...] = ()  # the guesses that a pass has refuted
    excluded: RowSet | None = None
    unmatched: PcaError | None = None  # --exclude-rows failed under this layout, and may not under the true one
    sheet: SampleSheet | None = None

    @property
    def name(self) -> str:
        first, more = self.sources[0].name, len(self.sources) - 1
        return f"{first} and {more} more" if more else first

    @cached_property
    def namer(self) -> RowNamer:
        return RowNamer(self.layout, self.turning or self.select.transpose)

    @cached_property
    def sheet_numbers(self) -> dict[int, Floats]:
        """The sample sheet's supplementary columns that hold numbers."""
        asked = (j for j, role in self.rules.joined.items() if role is Role.SUPPLEMENTARY)
        return {j: values for j in asked if self.sheet and (values := self.sheet.numbers(j)) is not None}
