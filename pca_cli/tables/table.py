"""Sources as one table of batches."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from pca_cli.errors import DataError
from pca_cli.tables.batch import Batch
from pca_cli.tables.columns.layout import Layout, Role
from pca_cli.tables.columns.selection import select_one
from pca_cli.tables.plan import Plan
from pca_cli.tables.record import Record
from pca_cli.tables.scan import read_again
from pca_cli.tables.sources.source import unique_names
from pca_cli.tables.spec import SelectSpec


@dataclass(frozen=True, eq=False)
class Table:
    """A guess from the first rows, until `opening.confirm` has held it against all of them."""

    plan: Plan
    record: Record
    confirmed: bool = False
    rows: int = 0  # once confirmed
    missing_counts: tuple[int | None, ...] = ()  # once confirmed, for each of `names`; None where it is not counted
    upright: "Table | None" = None  # the table that this one is the transpose of
    descriptions_in_rows: Mapping[int, list[str]] = field(default_factory=dict)  # its rows of text, if it is that one

    @classmethod
    def guessed(cls, plan: Plan) -> "Table":
        return cls(plan, Record(plan.layout))

    def batches(self) -> Iterator[Batch]:
        """Read the rows again."""
        assert self.confirmed, "the first pass goes through confirm()"
        return read_again(self.plan, self.rows)

    # Where it comes from

    @property
    def name(self) -> str:
        return self.plan.name

    @property
    def select(self) -> SelectSpec:
        return self.plan.select

    @property
    def named(self) -> bool:
        """Whether it has a header."""
        return self.plan.sources[0].header is not None

    @property
    def transposed(self) -> bool:
        return self.upright is not None

    @property
    def na(self) -> tuple[str, ...]:
        return (self.upright or self).plan.words.na

    @property
    def facts(self) -> dict[str, str]:
        """How it is read, for people."""
        return self.upright.facts | {"transposed": "yes"} if self.upright else self.plan.sources[0].facts()

    @property
    def float32(self) -> bool:
        return all(source.float32 for source in self.plan.sources)

    @property
    def sparse(self) -> bool:
        return any(source.sparse for source in self.plan.sources)

    @property
    def tiny(self) -> bool:
        """Whether the first look saw all of it."""
        return self.plan.tiny

    @property
    def costly(self) -> bool:
        """Whether reading it again means parsing it again, so that a cache pays."""
        return any(source.costly for source in self.plan.sources)

    # What it holds

    @property
    def notes(self) -> tuple[str, ...]:
        return self.record.notes

    @property
    def layout(self) -> Layout:
        return self.plan.layout

    @property
    def names(self) -> tuple[str, ...]:
        return self.layout.names

    @property
    def features(self) -> tuple[str, ...]:
        """Those that are numbers."""
        return self.layout.features

    @cached_property
    def carried(self) -> tuple[str, ...]:
        sheet = self.plan.sheet
        names = [self.names[j] for j in self.layout.carried] + (sheet.names if sheet else [])
        return unique_names(names, len(names))

    @property
    def row_names(self) -> int | None:
        """An index among the carried columns."""
        return self.layout.carried_row_names

    @property
    def descriptions(self) -> list[int]:
        """The indices of the carried columns that might group the rows: text, and a sample sheet's."""
        groupings = Role.TEXT, Role.TRUTHS, Role.DECLARED, Role.CATEGORY, Role.SUPPLEMENTARY_TEXT
        own = self.layout.among_carried(*groupings) + list(range(len(self.layout.carried), len(self.carried)))
        return own or self.layout.among_carried(Role.CODE)

    @property
    def categorical(self) -> list[int]:
        """The indices of the carried columns that are fitted as categories."""
        return [self.layout.carried.index(j) for j in self.layout.category_order]

    @property
    def supplementary(self) -> list[int]:
        """The indices of the carried columns that --supplementary names."""
        roles = Role.SUPPLEMENTARY, Role.SUPPLEMENTARY_TEXT
        joined = [len(self.layout.carried) + j for j, role in self.plan.rules.joined.items() if role in roles]
        return self.layout.among_carried(*roles) + joined

    @property
    def supplementary_numbers(self) -> list[int]:
        """Those of them that hold numbers, in the order of a batch's `supplementary`. The others are categories."""
        joined = [len(self.layout.carried) + j for j in self.plan.sheet_numbers]
        return self.layout.among_carried(Role.SUPPLEMENTARY) + joined

    @property
    def all_names(self) -> list[str]:
        """What an option's positions count: the input's columns, and then a sample sheet's."""
        return [*self.names, *self.carried[len(self.layout.carried) :]]

    def find_carried(self, item: str, option: str) -> int:
        """A column's index among the carried ones."""
        names = self.all_names
        name = names[select_one(item, names, option)]
        if name not in self.carried:
            raise DataError(f'{option}: "{name}" is fitted, not carried.\nCarry it with --exclude.')
        return self.carried.index(name)
