"""What each column is for."""

import re
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pca_cli.tables.columns.naming import IDENTIFIER

Positions = NDArray[np.intp]


class Role(Enum):
    """What a column is, and why."""

    FEATURE = "feature", "numbers"
    CATEGORY = "feature", "--categorical"
    TEXT = "carried", "text or dates"
    TRUTHS = "carried", "TRUE or FALSE"
    DATE = "carried", "whole numbers under a date's name"  # 20240301, or a spreadsheet's 45352
    CODE = "carried", "whole numbers under the name of a class, year or rank"
    DECLARED = "carried", "stored as categories"
    ANNOTATION = "carried", "describes the genes"
    INDEX = "identifier", "a pandas index"
    NAMES = "identifier", "names the rows"
    ROW_NAMES = "identifier", "unnamed first column"
    ID = "identifier", "whole numbers under such a name"
    COUNTER = "identifier", "counts the rows"
    EMPTY = "ignored", "empty"
    UNUSED = "ignored", "not selected"
    DESCRIPTION = "carried", "describes the rows"
    LABEL = "carried", "--label"
    LEFT_OUT = "carried", "not selected"
    SUPPLEMENTARY = "supplementary", "--supplementary"
    SUPPLEMENTARY_TEXT = "supplementary", "--supplementary, as categories"
    WEIGHTS = "weights", "--weights"

    def __init__(self, kind: str, why: str) -> None:
        self.kind, self.why = kind, why


IDENTIFIERS = (Role.INDEX, Role.ROW_NAMES, Role.ID, Role.COUNTER)
UNFITTED_NUMBERS = (Role.TRUTHS, Role.DATE, Role.CODE, Role.DECLARED, Role.ANNOTATION)  # --columns fits these


@dataclass(frozen=True)
class Layout:
    names: tuple[str, ...]
    roles: tuple[Role, ...]
    feature_order: tuple[int, ...]
    category_order: tuple[int, ...] = ()

    def having(self, *roles: Role) -> list[int]:
        return [j for j, role in self._others if role in roles]

    def named(self, *roles: Role) -> list[str]:
        return [self.names[j] for j in self.having(*roles)]

    @cached_property
    def _others(self) -> list[tuple[int, Role]]:
        return [(j, role) for j, role in enumerate(self.roles) if role not in (Role.FEATURE, Role.UNUSED)]

    @cached_property
    def features(self) -> tuple[str, ...]:
        """Those that are numbers."""
        return tuple(self.names[j] for j in self.feature_order)

    @property
    def fits_something(self) -> bool:
        return bool(self.feature_order or self.category_order)

    @cached_property
    def numeric(self) -> Positions:
        """The features, then the supplementary numbers, then the weights."""
        return np.array([*self.feature_order, *self.having(Role.SUPPLEMENTARY), *self.having(Role.WEIGHTS)], np.intp)

    @cached_property
    def text(self) -> Positions:
        return np.array([j for j, _ in self._others], np.intp)

    @cached_property
    def watched(self) -> Positions:
        """The columns whose role a cell further down could still change."""
        open_to_change = Role.TEXT, Role.EMPTY, Role.ID, Role.COUNTER, Role.SUPPLEMENTARY_TEXT, *UNFITTED_NUMBERS
        return np.array(self.having(*open_to_change), np.intp)

    @cached_property
    def carried(self) -> list[int]:
        return [j for j, role in self._others if role is not Role.EMPTY]

    def among_carried(self, *roles: Role) -> list[int]:
        return [i for i, j in enumerate(self.carried) if self.roles[j] in roles]

    @cached_property
    def row_names(self) -> int | None:
        """The column that names the rows: an identifier, or else text under such a name, or else the first of text."""
        first_left_out = [0] if self.roles[0] is Role.LEFT_OUT else []
        called_so = [j for j in self.having(Role.TEXT) if re.fullmatch(IDENTIFIER, self.names[j])]
        found = (
            self.having(Role.NAMES, *IDENTIFIERS)
            or called_so
            or sorted(first_left_out + self.having(Role.TEXT, Role.LABEL))
        )
        return found[0] if found else None

    @property
    def carried_row_names(self) -> int | None:
        """Its index among the carried columns."""
        return None if self.row_names is None else self.carried.index(self.row_names)
