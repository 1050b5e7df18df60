"""How a table is to be read: all that a pass needs."""

from dataclasses import dataclass

from pca_cli.tables.cells.numbers import Vocabulary
from pca_cli.tables.columns.layout import Layout, RoleRules
from pca_cli.tables.columns.matching import Wanted
from pca_cli.tables.columns.samples import SampleSheet
from pca_cli.tables.rows.exclusion import RowSet
from pca_cli.tables.sources.source import Positions, Source
from pca_cli.tables.spec import NONE, SelectSpec


@dataclass(frozen=True, eq=False)
class Plan:
    sources: tuple[Source, ...]
    places: tuple[Positions, ...]  # for each source, its position for each of the table's columns
    select: SelectSpec
    words: Vocabulary
    wanted: Wanted | None
    rules: RoleRules
    layout: Layout
    tiny: bool
    excluded: RowSet | None = None
    sheet: SampleSheet | None = None

    @property
    def name(self) -> str:
        first, more = self.sources[0].name, len(self.sources) - 1
        return f"{first} and {more} more" if more else first

    @property
    def checks_rows(self) -> bool:
        fitted = self.wanted is None or self.wanted.fitted
        return fitted and not self.select.matrix and self.select.exclude_rows != (NONE,)
