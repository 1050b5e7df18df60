"""What each column is for: chosen by the options, or else by what the column holds."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

import numpy as np

from pca_cli.errors import DataError, UsageError
from pca_cli.tables.columns.selection import Names, select_one
from pca_cli.tables.columns.tally import Tally
from pca_cli.tables.sources.source import Positions
from pca_cli.tables.spec import SelectSpec
from pca_cli.wording import listed

COUNTER_AFTER = 20  # rows
_ID_NAME = re.compile(
    r"(?i:(?:.*[ _.-])?id|id[ _.-].*|index|idx|#|row_?names?|row|unnamed: ?\d+|\.\.\.1|__index_level_\d+__"
    r"|(?:sample|patient|subject|user|customer|row|case|gene|record)[ _.-]?(?:id|no\.?|nr|number))|.*[a-z]I[Dd]"
)
_DATE_NAME = re.compile(r"(?i)(?:.*[ _.-])?(?<!to[ _.-])date")


class Role(Enum):
    """What a column is, and why."""

    FEATURE = "feature", "numbers"
    TEXT = "carried", "text or dates"
    DATE = "carried", "whole numbers under a date's name"  # 20240301, or a spreadsheet's 45352
    ROW_NAMES = "identifier", "unnamed first column"
    ID = "identifier", "whole numbers under such a name"
    COUNTER = "identifier", "counts the rows"
    EMPTY = "ignored", "empty"
    LABEL = "carried", "--label"
    LEFT_OUT = "carried", "not selected"
    SUPPLEMENTARY = "supplementary", "--supplementary"
    WEIGHTS = "weights", "--weights"

    def __init__(self, kind: str, why: str) -> None:
        self.kind, self.why = kind, why


IDENTIFIERS = (Role.ROW_NAMES, Role.ID, Role.COUNTER)


@dataclass(frozen=True)
class Layout:
    names: tuple[str, ...]
    roles: tuple[Role, ...]
    feature_order: tuple[int, ...]

    def having(self, *roles: Role) -> list[int]:
        return [j for j, role in self._others if role in roles]

    def named(self, *roles: Role) -> list[str]:
        return [self.names[j] for j in self.having(*roles)]

    @cached_property
    def _others(self) -> list[tuple[int, Role]]:
        return [(j, role) for j, role in enumerate(self.roles) if role is not Role.FEATURE]

    @cached_property
    def features(self) -> tuple[str, ...]:
        return tuple(self.names[j] for j in self.feature_order)

    @cached_property
    def numeric(self) -> Positions:
        """The features, then the supplementary columns, then the weights."""
        return np.array([*self.feature_order, *self.having(Role.SUPPLEMENTARY), *self.having(Role.WEIGHTS)], np.intp)

    @cached_property
    def text(self) -> Positions:
        return np.array([j for j, _ in self._others], np.intp)

    @cached_property
    def watched(self) -> Positions:
        """The columns whose role a cell further down could still change."""
        return np.array(self.having(Role.TEXT, Role.EMPTY, Role.DATE, Role.ID, Role.COUNTER), np.intp)

    @cached_property
    def carried(self) -> list[int]:
        return [j for j, role in self._others if role is not Role.EMPTY]

    @cached_property
    def row_names(self) -> int | None:
        """The column that names the rows: an identifier, or else text under such a name, or else the first of text."""
        first_left_out = [0] if self.roles[0] is Role.LEFT_OUT else []
        called_so = [j for j in self.having(Role.TEXT) if _ID_NAME.fullmatch(self.names[j])]
        found = self.having(*IDENTIFIERS) or called_so or sorted(first_left_out + self.having(Role.TEXT, Role.LABEL))
        return found[0] if found else None

    @property
    def carried_row_names(self) -> int | None:
        """Its index among the carried columns."""
        return None if self.row_names is None else self.carried.index(self.row_names)

    def notes(self, tally: Tally) -> Iterator[str]:
        for role in IDENTIFIERS:
            if names := self.named(role):
                yield f"Carried as an identifier: {listed(names)} ({role.why}). If it is a feature, use --columns."
        if dates := self.named(Role.DATE):
            yield f"Carried as a date, not fitted: {listed(dates)}. To fit it, use --columns."
        if mixed := [self.names[j] for j in self.having(Role.TEXT) if tally.numbers[j]]:
            yield f"Mostly text with some numbers, and so carried: {listed(mixed)}. If a word means missing, use --na."
        if empty := [name for name in self.named(Role.EMPTY) if not re.fullmatch(r"col\d+", name)]:
            yield f"Empty, and so ignored: {listed(empty)}."


class RoleRules:
    """The roles that the options fix, and the rules for the rest."""

    def __init__(self, names: tuple[str, ...], header: Sequence[str] | None, spec: SelectSpec, counters: bool) -> None:
        """`counters` is off for bare arrays, in which every column is a feature."""
        self.names, self._counters = names, counters
        self._unnamed_first = header is not None and not header[0].strip() and len(names) > 1
        chooser = Names(names)
        self._chosen = chooser.select(spec.columns, "--columns")
        self._insisted = [
            found[0] for item in chooser.items(spec.columns) if len(found := chooser.find(item, "--columns")) == 1
        ]
        self._fixed = dict.fromkeys(set(range(len(names))) - set(self._chosen) if self._chosen else (), Role.LEFT_OUT)
        self._fixed |= dict.fromkeys(chooser.select(spec.exclude, "--exclude"), Role.LEFT_OUT)
        if spec.label is not None:
            self._fixed[select_one(spec.label, names, "--label")] = Role.LABEL
        self._fixed |= dict.fromkeys(chooser.select(spec.supplementary, "--supplementary"), Role.SUPPLEMENTARY)
        if spec.weights is not None:
            if self._fixed.get(j := select_one(spec.weights, names, "--weights")) is Role.SUPPLEMENTARY:
                raise UsageError(f'"{names[j]}" is given to both --weights and --supplementary. Choose one.')
            self._fixed[j] = Role.WEIGHTS

    def layout(self, tally: Tally, whole: bool) -> Layout:
        """The roles by the rows tallied so far. `whole` says that no more are to come."""
        numbers, roles = tally.numbers, [Role.FEATURE] * len(self.names)
        for j in np.flatnonzero((numbers < tally.words) | (numbers == 0)).tolist():
            roles[j] = Role.TEXT if tally.words[j] else Role.EMPTY
        if not self._chosen:
            for j in np.flatnonzero(~tally.fractions).tolist():
                if roles[j] is Role.FEATURE and _ID_NAME.fullmatch(self.names[j]):
                    roles[j] = Role.ID
                elif roles[j] is Role.FEATURE and _DATE_NAME.fullmatch(self.names[j]):
                    roles[j] = Role.DATE
            long_enough = numbers[0] > COUNTER_AFTER or not whole
            if self._counters and roles[0] is Role.FEATURE and tally.counts_up and long_enough and len(roles) > 1:
                roles[0] = Role.COUNTER
            if self._unnamed_first and roles[0] is not Role.EMPTY:
                roles[0] = Role.ROW_NAMES
        for j, role in self._fixed.items():
            if role is not Role.SUPPLEMENTARY or roles[j] not in (Role.TEXT, Role.EMPTY):
                roles[j] = role
        order = self._chosen or range(len(roles))
        return Layout(self.names, tuple(roles), tuple(j for j in order if roles[j] is Role.FEATURE))

    def check(self, layout: Layout, source: str) -> None:
        """Refuse a final layout that cannot be fitted, or that goes against --columns."""
        for j in self._insisted:
            if layout.roles[j] in (Role.TEXT, Role.EMPTY):
                holds = "mostly text" if layout.roles[j] is Role.TEXT else "nothing"
                raise DataError(
                    f'{source}, column "{self.names[j]}": --columns asks for it, but it holds {holds}, not numbers.\n'
                    "Take it off the list, or count its words as missing with --na."
                )
        if not layout.feature_order:
            found = [f"{name} ({role.why})" for name, role in zip(self.names, layout.roles, strict=True)]
            raise DataError(
                f"{source} has no column of numbers to fit. It has {listed(found, 5)}.\n"
                "If it is misread, use --sep, --decimal or --skip-rows. To fit an identifier, use --columns."
            )
