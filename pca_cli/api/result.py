"""What a function returns: the command's JSON keys as attributes, and its CSV as a table."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import FrozenInstanceError, asdict, is_dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from pca_cli.views.document import Block
from pca_cli.views.numbers import NumberFormat

if TYPE_CHECKING:
    import polars as pl


class Shown(ABC):
    """A frozen result, in each of the forms that --format offers."""

    @abstractmethod
    def as_json(self) -> Mapping[str, Any]: ...

    @abstractmethod
    def as_rows(self) -> Iterable[Sequence[object]]:
        """The header, and then the rows."""

    @abstractmethod
    def as_document(self, num: NumberFormat, everything: bool) -> Iterable[Block]:
        """For people. With `everything`, no long table is cut short."""

    def to_polars(self) -> "pl.DataFrame":
        """The table of `--format csv`."""
        from pca_cli.tables.writing.frames import frame_of_rows

        return frame_of_rows(self.as_rows())

    def to_pandas(self) -> Any:
        """The table of `--format csv`."""
        return self.to_polars().to_pandas()

    def _repr_html_(self) -> str:
        from pca_cli.views.notebook import html_table

        return html_table(self.to_polars())

    def __setattr__(self, name: str, value: object) -> None:
        raise FrozenInstanceError(f"a result is frozen, so {name!r} cannot be set")


class Result(Shown):
    notes: Sequence[str]  # what the command would say on stderr

    def __init__(self, notes: Iterable[str], **found: Any) -> None:
        vars(self).update(found, notes=tuple(dict.fromkeys(notes)))

    @cached_property
    def _keys(self) -> dict[str, Any]:
        return {key: _plain(value) for key, value in self.as_json().items()}

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if name.startswith("_") or name not in self._keys:
                raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")
            return self._keys[name]

    def __dir__(self) -> list[str]:
        return [*self._keys, "notes", "to_polars", "to_pandas"]

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {', '.join(self._keys)}>"


def _plain(value: Any) -> Any:
    """As JSON has it, but for arrays, which stay arrays and cannot be written to."""
    if isinstance(value, np.ndarray):
        value = value.view()
        value.flags.writeable = False
    elif is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    elif isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value
