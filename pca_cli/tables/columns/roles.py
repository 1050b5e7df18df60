"""How a column gets its role: from the options, or else from its name and what it holds."""

import re
from collections.abc import Sequence

import numpy as np

from pca_cli.errors import UsageError
from pca_cli.tables.columns import naming
from pca_cli.tables.columns.layout import Layout, Role
from pca_cli.tables.columns.matching import Wanted, match
from pca_cli.tables.columns.selection import Names, select_one
from pca_cli.tables.columns.tally import Tally
from pca_cli.tables.sources.source import Source, unique_names
from pca_cli.tables.spec import SelectSpec

COUNTER_AFTER = 20  # rows. A shorter run of 1, 2, 3… may be a dose or a day


class RoleRules:
    def __init__(self, source: Source, select: SelectSpec, joined: Sequence[str] = (), turning: bool = False) -> None:
        """`joined` names a sample sheet's columns, which count on from the source's own."""
        self.names = names = unique_names(source.header, source.width)
        self._source, self._by_name = source, [(naming.IDENTIFIER, Role.ID), (naming.DATE, Role.DATE)]
        self._by_name += [
            (naming.NO_MEASUREMENT, Role.CODE),
            *([(naming.GENE_ANNOTATION, Role.ANNOTATION)] if turning else []),
        ]
        own, all_names = Names(names), unique_names([*names, *joined], 0) if joined else names
        self._chosen = own.select(select.columns, "--columns")
        self.insisted = [
            found[0] for item in own.items(select.columns) if len(found := own.find(item, "--columns")) == 1
        ]
        excluded = own.select(select.exclude, "--exclude")
        self._fixed = dict.fromkeys(set(range(len(names))) - set(self._chosen) if self._chosen else (), Role.LEFT_OUT)
        self._fixed |= dict.fromkeys(excluded, Role.LEFT_OUT)
        if select.label is not None:
            self._fixed[select_one(select.label, all_names, "--label")] = Role.LABEL
        everything = Names(all_names)
        self._categories = everything.select(select.categorical, "--categorical")
        self._fixed |= dict.fromkeys(set(self._categories) - set(excluded), Role.CATEGORY)
        for j in everything.select(select.supplementary, "--supplementary"):
            self._fixed[j] = Role.SUPPLEMENTARY_TEXT if j in self._categories else Role.SUPPLEMENTARY
        if select.weights is not None:
            j = select_one(select.weights, names, "--weights")
            if self._fixed.get(j) in (Role.SUPPLEMENTARY, Role.SUPPLEMENTARY_TEXT):
                raise UsageError(f'"{names[j]}" is given to both --weights and --supplementary. Choose one.')
            self._fixed[j] = Role.WEIGHTS
        self.joined = {j - len(names): self._fixed.pop(j) for j in sorted(self._fixed) if j >= len(names)}
        for j, role in self.joined.items():
            if role is Role.CATEGORY:
                raise UsageError(
                    f'--categorical: "{joined[j]}" is a column of --samples, and those are not fitted.\n'
                    "To hold it against the components, give it to --supplementary."
                )

    def layout(self, tally: Tally, whole: bool) -> Layout:
        """The roles by the rows tallied so far. `whole` says that no more are to come."""
        roles, asked_for = [Role.FEATURE] * len(self.names), np.zeros(len(self.names), bool)
        asked_for[self._chosen] = True
        numbers = tally.numbers + np.where(asked_for, tally.truths, 0)
        words = tally.words + np.where(asked_for, 0, tally.truths)
        for j in np.flatnonzero((numbers < words) | (numbers == 0)).tolist():
            roles[j] = Role.EMPTY if not words[j] else Role.TRUTHS if tally.truths[j] > tally.words[j] else Role.TEXT
        held = list(roles)
        if (first := self._source.annotations) is not None:
            roles[first:] = [Role.FEATURE] * (len(roles) - first)
            for j in range(first):
                roles[j] = Role.DESCRIPTION if roles[j] is Role.FEATURE and not asked_for[j] else roles[j]
            roles[:1] = [Role.NAMES if first else roles[0]]
        elif not self._chosen:
            self._pass_over(roles, tally, whole)
        for j, role in self._fixed.items():
            words_only = held[j] is not Role.FEATURE or j in self._source.categories
            roles[j] = Role.SUPPLEMENTARY_TEXT if role is Role.SUPPLEMENTARY and words_only else role
        features = tuple(j for j in self._chosen or range(len(roles)) if roles[j] is Role.FEATURE)
        categories = tuple(j for j in self._categories if j < len(roles) and roles[j] is Role.CATEGORY)
        return Layout(self.names, self._without_unused(roles), features, categories)

    def _without_unused(self, roles: list[Role]) -> tuple[Role, ...]:
        """A matrix's other columns are not carried: there may be tens of thousands."""
        if (first := self._source.annotations) is None:
            return tuple(roles)
        return (*roles[:first], *(Role.UNUSED if role is Role.LEFT_OUT else role for role in roles[first:]))

    def _pass_over(self, roles: list[Role], tally: Tally, whole: bool) -> None:
        """Numbers that are no measurement."""
        source = self._source
        for j in np.flatnonzero(~tally.fractions).tolist() if source.header else ():
            if roles[j] is Role.FEATURE:
                roles[j] = next(
                    (role for name, role in self._by_name if re.fullmatch(name, self.names[j])), Role.FEATURE
                )
        for j in source.categories:
            roles[j] = Role.DECLARED if roles[j] is Role.FEATURE else roles[j]
        if len(roles) > 1:
            counts = source.ordered and tally.counts_up and (tally.numbers[0] > COUNTER_AFTER or not whole)
            if counts and roles[0] is Role.FEATURE:
                roles[0] = Role.COUNTER
            if source.header is not None and not source.header[0].strip() and roles[0] is not Role.EMPTY:
                roles[0] = Role.ROW_NAMES
        for j in source.index:
            roles[j] = Role.INDEX

    def layout_for(self, wanted: Wanted, guess: Layout) -> Layout:
        """The wanted columns are fitted whatever they hold, and no others."""
        order, header = match(wanted, self._source).tolist(), self._source.header
        roles: list[Role] = [Role.LEFT_OUT if role in (Role.FEATURE, Role.CATEGORY) else role for role in guess.roles]
        for j in guess.having(Role.EMPTY):
            # Only what trailing separators leave can be dropped before its end is seen.
            roles[j] = Role.TEXT if header and header[j].strip() else Role.EMPTY
        p = len(wanted.columns)
        for i, j in enumerate(order):
            roles[j] = Role.FEATURE if i < p else Role.CATEGORY
        return Layout(guess.names, self._without_unused(roles), tuple(order[:p]), tuple(order[p:]))
