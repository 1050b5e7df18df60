"""Where the passes of a fit run: here, or a file at a time on a cluster."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, Self, TypeVar

from pca_cli.pca.model import Training
from pca_cli.tables.table import Table


class Mergeable(Protocol):
    def merge(self, other: Self) -> Self: ...


M = TypeVar("M", bound=Mergeable)


@dataclass(frozen=True)
class Outline:
    """What a fit needs to know of a table besides its numbers."""

    name: str
    features: tuple[str, ...]
    training: Training
    notes: tuple[str, ...]

    @classmethod
    def of(cls, table: Table) -> "Outline":
        named, turned = table.sources[0].header is not None, table.transposed_from is not None
        training = Training(table.names, named, table.carried, table.words.na, turned)
        return cls(table.name, table.features, training, tuple(table.notes()))


class Place(Protocol):
    @property
    def features(self) -> tuple[str, ...]: ...
    def outline(self) -> Outline: ...
    def run(self, work: Callable[[Table], M]) -> M: ...


@dataclass(frozen=True)
class Here:
    table: Table

    @property
    def features(self) -> tuple[str, ...]:
        return self.table.features

    def outline(self) -> Outline:
        return Outline.of(self.table)

    def run(self, work: Callable[[Table], M]) -> M:
        return work(self.table)
