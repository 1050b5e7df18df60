"""A table's rows as points to draw, with what colours, shapes and names them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from pca_cli.errors import DataError
from pca_cli.jacobi.arrays import Indices, Matrix
from pca_cli.tables.batch import Batch
from pca_cli.workflow.associating import telling_columns
from pca_cli.workflow.colouring import FEW_VALUES, MOST_GROUPS, CarriedColumn, Gradient, Groups
from pca_cli.workflow.monitoring import Monitor
from pca_cli.workflow.passes import Prepared
from pca_cli.workflow.study import Study

if TYPE_CHECKING:
    import polars as pl

MOST_POINTS = 2_000_000  # past this, rows are taken at an even stride
SAMPLE = 2000  # rows whose features are kept too
_EXTREMES = 200  # rows of each batch that are kept whatever the stride: as many as can be named
_SAMPLE_CELLS = 4_000_000
_MOST_UNSCORED = 100_000  # that are remembered by name


@dataclass(frozen=True)
class Wanted:
    """What is to be known of each point, beside its scores and its colour."""

    marker: str | None = None
    annotate: str | None = None
    names: bool = False  # the table's own, where `annotate` gives none
    monitor: Monitor | None = None
    sample: bool = False
    every_column: bool = False  # that could colour the points
    most: int = MOST_POINTS


@dataclass(frozen=True)
class Points:
    rows: Indices  # 1-based
    scores: Matrix  # of the components that were asked for
    stride: int
    colours: Groups | Gradient | None
    shapes: Groups | None
    dates: Gradient | None  # looked for only with one component, or with every column
    columns: list[Groups | Gradient]
    name_column: str | None
    names: "pl.Series | None"
    sample: Indices  # points
    sample_values: Matrix  # their prepared features
    distances: Matrix | None  # T², Q, and the ratio of each to its limit
    unscored: dict[int, str] = field(default_factory=dict)  # names by row

    @property
    def names_tell(self) -> bool:
        """Whether a name mostly says which row it is."""
        return self.names is not None and self.names.n_unique() > len(self.rows) / 2

    def texts(self, points: Indices) -> list[str]:
        """Their names, or else their rows' numbers."""
        names = [""] * len(points) if self.names is None else self.names.gather(points).to_list()
        return [name.strip() or str(row) for name, row in zip(names, self.rows[points].tolist(), strict=True)]


def find_points(study: Study, components: Sequence[int], wanted: Wanted) -> Points:
    total, model, monitor, components = study.rows.count(), study.model, wanted.monitor, list(components)
    scan, carried = study.rows.again(), _Carried(study, wanted, len(components))
    stride = max(-(-total // wanted.most), 1)
    sample_stride = stride * max(-(-total // (stride * min(SAMPLE, _SAMPLE_CELLS // len(model.features) + 10))), 1)

    def of_batch(prepared: Prepared) -> tuple[Prepared, Indices, Matrix, Indices]:
        with np.errstate(over="ignore", invalid="ignore"):
            figures = model.scores(prepared.x)[:, components]
            remoteness = np.einsum("ij,ij->i", figures, figures)
        if monitor:
            own = monitor.model.preparation
            found = monitor.judge(prepared if own is model.preparation else scan.prepare(own, prepared.batch))
            remoteness = np.where(np.isfinite(figures).all(axis=1), np.maximum(found.t2_ratio, found.q_ratio), np.nan)
            figures = np.column_stack([figures, found.distances.t2, found.distances.q, found.t2_ratio, found.q_ratio])
        scored = np.isfinite(remoteness) & prepared.usable
        rows = np.flatnonzero(scored)
        if stride > 1:
            extremes = rows[np.argsort(-remoteness[rows])[:_EXTREMES]]
            rows = np.union1d(rows[(prepared.batch.start + rows) % stride == 0], extremes)
        return prepared, rows, figures[rows], np.flatnonzero(~scored)

    numbers, parts, sample, values, count = [], [], [np.empty(0, np.intp)], [np.empty((0, len(model.features)))], 0
    for prepared, rows, figures, unscored in scan.each_prepared(model.preparation, of_batch):
        carried.add(prepared.batch, rows, unscored)
        numbers.append(prepared.batch.start + rows + 1)
        parts.append(figures)
        if wanted.sample:
            sampled = np.flatnonzero((prepared.batch.start + rows) % sample_stride == 0)
            sample.append(count + sampled)
            values.append(_features(prepared, rows[sampled]))
        count += len(rows)
    if not count:
        raise DataError(f"{scan.table.name} has no row that can be scored.\nCheck it with `pcactl describe`.")
    figures, width = np.concatenate(parts), len(components)
    if stride > 1:
        study.remarks.append(f"Drew one row in {stride}, and the most extreme.")
    return Points(
        rows=np.concatenate(numbers),
        scores=figures[:, :width],
        stride=stride,
        colours=carried.colours(count),
        shapes=carried.shapes(),
        dates=carried.dates(),
        columns=carried.every_colouring(count),
        name_column=None if carried.named is None else scan.table.carried[carried.named],
        names=carried.names,
        sample=np.concatenate(sample),
        sample_values=np.concatenate(values, dtype=np.float64),
        distances=figures[:, width:] if monitor else None,
        unscored=carried.unscored,
    )


def _features(prepared: Prepared, rows: Indices) -> Matrix:
    return prepared.x[rows]


class _Carried:
    """The carried columns that are wanted, gathered a batch at a time."""

    def __init__(self, study: Study, wanted: Wanted, components: int) -> None:
        table, self._wanted, self._notes = study.rows.table, wanted, study.remarks

        def found(item: str | None, option: str) -> int | None:
            return None if item is None else table.find_carried(item, option)

        self._label, self._marker = found(table.select.label, "--label"), found(wanted.marker, "--marker")
        self.named = found(wanted.annotate, "--annotate")
        if self.named is None and wanted.names:
            self.named = table.row_names
        self._groupings = [i for i in table.descriptions if i != self._marker] if self._label is None else []
        self._others = telling_columns(study.rows) if wanted.every_column or components == 1 else []
        indices = (self._label, self._marker, *self._groupings, *self._others)
        self._columns = {i: CarriedColumn(table.carried[i], i) for i in indices if i is not None}
        self.names: pl.Series | None = None
        self.unscored: dict[int, str] = {}

    def add(self, batch: Batch, rows: Indices, unscored: Indices) -> None:
        for column in self._columns.values():
            column.add(batch, rows)
        unscored = unscored[: max(_MOST_UNSCORED - len(self.unscored), 0) if self._wanted.every_column else 0]
        texts = [""] * len(unscored) if self.named is None else batch.texts(self.named, unscored)
        self.unscored.update(zip((batch.start + unscored + 1).tolist(), texts, strict=True))
        if self.named is not None:
            names = batch.column(self.named).gather(rows).cast(str).fill_null("")
            self.names = names if self.names is None else self.names.append(names)

    def colours(self, count: int) -> Groups | Gradient | None:
        if self._label is None:
            return self._only_grouping(count)
        column = self._columns[self._label]
        if not (colours := column.colours(self._notes)):
            raise DataError(
                f'"{column.title}" has over {MOST_GROUPS} different values, too many to tell by colour.\n'
                "Give --label a column of groups, or name the points with --annotate."
            )
        return colours

    def _only_grouping(self, count: int) -> Groups | None:
        candidates = (self._columns[i].groups(FEW_VALUES) for i in self._groupings)
        found = [groups for groups in candidates if groups and _groups_rows(groups, count)]
        if len(found) > 1 and not self._wanted.every_column:
            self._notes.append(f"To colour the points, give --label one of: {', '.join(one.title for one in found)}.")
        return found[0] if len(found) == 1 else None

    def shapes(self) -> Groups | None:
        if self._marker is None:
            return None
        column = self._columns[self._marker]
        if not (shapes := column.groups(FEW_VALUES)):
            raise DataError(f'--marker: "{column.title}" has over {FEW_VALUES} values.\nUse a column with fewer.')
        return shapes

    def dates(self) -> Gradient | None:
        """The label's, or else the first column's that has any."""
        columns = (self._columns[i] for i in (self._label, *self._others) if i is not None and self._others)
        return next(filter(None, (column.dates(self._notes) for column in columns)), None)

    def every_colouring(self, count: int) -> list[Groups | Gradient]:
        columns = self._columns.items() if self._wanted.every_column else ()
        found = ((i, column.colours(self._notes)) for i, column in columns)
        asked = (self._label, self._marker)
        return [
            one for i, one in found if one and (i in asked or isinstance(one, Gradient) or _groups_rows(one, count))
        ]


def _groups_rows(groups: Groups, count: int) -> bool:
    return 1 < len(groups.names) <= count / 2
