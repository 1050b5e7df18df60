"""What to say of a table's roles: the notes, and why there is nothing to fit."""

import re
import shlex
from collections.abc import Iterator, Sequence

import numpy as np

from pca_cli.errors import DataError
from pca_cli.tables.cells.numbers import Floats
from pca_cli.tables.columns.layout import IDENTIFIERS, UNFITTED_NUMBERS, Layout, Role
from pca_cli.tables.columns.tally import Tally
from pca_cli.tables.sources.source import CellGrid
from pca_cli.wording import listed

_MEASURED = r"^ *[<>≤≥~≈]? *[-+]?[0-9][0-9.,]* ?[^0-9.,][^0-9]{0,7}$|^ *[<>≤≥~≈] *[-+]?[0-9][0-9.,]* *$"
_FEW_LEVELS = 30  # as many as a class or a survey's answer has
_LOOKED_AT = 200  # columns of text. A note on thousands would help no one


def role_notes(layout: Layout, tally: Tally, sample: CellGrid, matrix: bool) -> Iterator[str]:
    for role in IDENTIFIERS:
        if (names := layout.named(role)) and not (matrix and role is Role.ROW_NAMES):
            yield f"Carried as an identifier: {listed(names)} ({role.why}). If it is a feature, use --columns."
    for role in UNFITTED_NUMBERS:
        if names := layout.named(role):
            how = " as 1 and 0" if role is Role.TRUTHS else ""
            yield f"Carried, not fitted: {listed(names)} ({role.why}). To fit it{how}, use --columns."
    if mixed := [layout.names[j] for j in layout.having(Role.TEXT) if tally.numbers[j]]:
        yield f"Mostly text with some numbers, and so carried: {listed(mixed)}. If a word means missing, use --na."
    if empty := [name for name in layout.named(Role.EMPTY) if not re.fullmatch(r"col\d+", name)]:
        yield f"Empty, and so ignored: {listed(empty)}."
    # A column such as "5.1 cm" is text, though its owner takes it for numbers.
    found = [
        f'{layout.names[int(column.name)]} ("{cells[0].strip()}")'
        for column in sample.frame(np.array(layout.having(Role.TEXT)[:_LOOKED_AT]))
        if 2 * len(cells := column.filter(column.str.contains(_MEASURED))) > column.count() and column.n_unique() > 1
    ]
    if found:
        examples = listed(found, 4)
        yield f"Carried as text, since the numbers have words or signs attached: {examples}. To fit them, remove those."


def class_note(layout: Layout, sample: Floats) -> Iterator[str]:
    """Without a header, no name gives away a first or last column of class numbers. `sample` has the features."""
    with np.errstate(all="ignore"):
        coded = ~(sample % 1 > 0).any(axis=0) & np.isin(np.fmin.reduce(sample), (-1, 0, 1))
        coded &= np.fmax.reduce(sample) <= _FEW_LEVELS
    if (
        len(coded) > 2
        and coded.sum() == 1
        and (j := layout.feature_order[coded.argmax()]) in (0, len(layout.names) - 1)
    ):
        yield f"Column {j + 1} is fitted, and has only small whole numbers. For classes, use --label {j + 1}."


def check_roles(layout: Layout, insisted: Sequence[int], sample: CellGrid, source: str) -> None:
    """Refuse a final layout that cannot be fitted, or that goes against --columns."""
    for j in insisted:
        if layout.roles[j] in (Role.TEXT, Role.EMPTY):
            text = layout.roles[j] is Role.TEXT
            raise DataError(
                f'{source}, column "{layout.names[j]}": --columns asks for it, but it holds '
                f"{'mostly text' if text else 'nothing'}, not numbers.\nTake it off the list"
                + (", fit it with --categorical, or count its words as missing with --na." if text else ".")
            )
    if layout.fits_something:
        return
    texts = sample.frame(np.array(layout.having(Role.TEXT, Role.TRUTHS, Role.CODE, Role.DECLARED)[:_LOOKED_AT]))
    few = [int(column.name) for column in texts if 1 < column.n_unique() <= min(_FEW_LEVELS, 2 * len(column) / 3)]
    ways = []
    if few:
        ways.append(f"To fit columns of a few different answers, use --categorical {_column_list(layout, few)}.")
    if numbers := layout.having(*UNFITTED_NUMBERS, Role.ID, Role.COUNTER):
        ways.append(f"To fit carried numbers, use --columns {_column_list(layout, numbers)}.")
    if layout.having(Role.LEFT_OUT, Role.LABEL, Role.SUPPLEMENTARY, Role.WEIGHTS):
        ways.append("The options leave out the rest.")
    found = [f"{name} ({role.why})" for name, role in zip(layout.names, layout.roles, strict=True)]
    raise DataError(
        f"{source} has no column of numbers to fit. It has {listed(found, 5)}.\n"
        + (" ".join(ways) or "If it is misread, use --sep or --skip-rows.")
    )


def _column_list(layout: Layout, columns: list[int]) -> str:
    """As it can be typed, with each run of columns as a range of names."""
    runs = np.split(np.array(columns), np.flatnonzero(np.diff(columns) > 1) + 1)
    spelt = [[layout.names[j] for j in run] for run in runs]
    return shlex.quote(",".join(f"{run[0]}:{run[-1]}" if len(run) > 2 else ",".join(run) for run in spelt))
