"""Finding known columns in another table: a model's in new data, or the first file's in the next."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pca_cli.errors import DataError
from pca_cli.tables.columns.selection import Names
from pca_cli.tables.sources.source import Positions, Source, unique_names
from pca_cli.wording import counted, listed


@dataclass(frozen=True)
class Wanted:
    columns: Sequence[str]
    among: Sequence[str]  # all the columns of the table that they came from
    named: bool  # whether that table had a header
    owner: str  # who wants them, for messages
    na: tuple[str, ...] = ()  # that table's --na, which holds here too
    transposed: bool = False  # that table was turned, and so is this one unless its header has the columns
    fitted: bool = False  # these rows are fitted too, and so are checked as that table's were
    categorical: Sequence[str] = ()  # fitted as categories, beside `columns`

    @property
    def all_columns(self) -> tuple[str, ...]:
        return (*self.columns, *self.categorical)


def match(wanted: Wanted, source: Source) -> Positions:
    """Where each wanted column is: by name, or where either side has no names, by position and equal width."""
    names = unique_names(source.header, source.width)
    if names == tuple(wanted.all_columns):
        return np.arange(len(names))
    if source.header is not None:
        chooser = Names(names)
        found = [chooser.named(name) for name in wanted.all_columns]
        lacking = [name for name, places in zip(wanted.all_columns, found, strict=True) if len(places) != 1]
        if not lacking and len({places[0] for places in found}) == len(found):
            return np.array([places[0] for places in found])
        if wanted.named:
            import difflib

            lacking = lacking or list(wanted.all_columns)
            nearest = difflib.get_close_matches(lacking[0], set(names) - set(wanted.all_columns), 1)
            hint = f'If "{nearest[0]}" is meant, rename it.' if nearest else f"It has {listed(names)}."
            raise DataError(f"{source.name} lacks {listed(lacking)}, which {wanted.owner} has.\n{hint}")
    if source.width == len(wanted.among):
        place = {name: j for j, name in enumerate(wanted.among)}
        return np.array([place[name] for name in wanted.all_columns])
    if source.width == len(wanted.all_columns) and not (wanted.columns and wanted.categorical):
        return np.arange(source.width)
    raise DataError(
        f"{source.name} has {counted(source.width, 'column')}, and {wanted.owner} has {len(wanted.among)}. "
        "Without a header on both sides, columns are matched by position.\nGive both the same columns, or a header."
    )


def position_notes(sources: Sequence[Source], wanted: Wanted | None) -> Iterator[str]:
    """Where one side has names and the other has none, their order is taken on trust."""
    first = sources[0]
    if wanted and wanted.named != (first.header is not None):
        lacking = first.name if wanted.named else wanted.owner
        yield f"Columns were matched to {wanted.owner} by position, since {lacking} has no column names."
    if others := [source.name for source in sources if (source.header is None) != (first.header is None)]:
        yield f"The columns of {listed(others, 3)} were matched to {first.name} by position, since one has no header."
