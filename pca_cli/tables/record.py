"""The one account of a table's lines and columns. `describe` prints it, and the notes come from it."""

from dataclasses import dataclass

from pca_cli.tables.columns.layout import Layout


@dataclass(frozen=True)
class SetAside:
    """Lines that are neither the header nor data."""

    source: str
    lines: range  # from 1
    reason: str


@dataclass(frozen=True)
class Record:
    layout: Layout  # each column's role, and why
    set_aside: tuple[SetAside, ...] = ()
    notes: tuple[str, ...] = ()
