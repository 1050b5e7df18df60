"""Where the passes of a fit run: here, or a file at a time on a cluster."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, Self, TypeVar

from pca_cli.pca.model import Training
from pca_cli.workflow.replay import Replay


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
    def of(cls, table: Replay) -> "Outline":
        training = Training(table.names, table.named, table.carried, table.na, table.transposed)
        return cls(table.name, table.features, training, tuple(table.notes))


class Place(Protocol):
    @property
    def features(self) -> tuple[str, ...]: ...
    def outline(self) -> Outline: ...
    def run(self, work: Callable[[Replay], M]) -> M: ...


@dataclass(frozen=True)
class Here:
    table: Replay

    @property
    def features(self) -> tuple[str, ...]:
        return self.table.table.features

    def outline(self) -> Outline:
        return Outline.of(self.table)

    def run(self, work: Callable[[Replay], M]) -> M:
        return work(self.table)
