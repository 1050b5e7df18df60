"""A table's rows as points to draw, with what colours, shapes and names them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pca_cli.errors import DataError
from pca_cli.jacobi.arrays import Indices, Matrix, Vector
from pca_cli.tables.batch import Batch
from pca_cli.wording import natural_order
from pca_cli.workflow.monitoring import Monitor
from pca_cli.workflow.passes import Prepared
from pca_cli.workflow.study import Study

MOST_POINTS = 2_000_000  # past this, rows are taken at an even stride
SAMPLE = 2000  # rows whose features and names are kept too
FEW_VALUES = 12
MOST_GROUPS = 60
_EXTREMES = 20  # rows of each batch that are kept and named whatever the stride
_SAMPLE_CELLS = 4_000_000
_NO_VALUE = "(none)"


@dataclass(frozen=True)
class Groups:
    title: str
    names: list[str]
    codes: Indices

    def take(self, points: Indices) -> "Groups":
        return Groups(self.title, self.names, self.codes[points])


@dataclass(frozen=True)
class Gradient:
    title: str
    values: Vector

    def take(self, points: Indices) -> "Gradient":
        return Gradient(self.title, self.values[points])


@dataclass(frozen=True)
class Points:
    rows: Indices  # 1-based
    scores: Matrix  # of the components that were asked for
    colours: Groups | Gradient | None
    shapes: Groups | None
    names: dict[int, str]  # by point, for the sample and the extremes
    sample: Indices  # points
    sample_values: Matrix  # their prepared features
    extremes: Indices  # the points that lie furthest out in their batch
    distances: Matrix | None  # T², Q, and the larger of their ratios to the limits


class _Column:
    """A carried column's cells at the points, as groups while they are few and as numbers while they are numbers."""

    def __init__(self, titles: Sequence[str], index: int, most: int) -> None:
        self._index, self._most, self.title = index, most, titles[index]
        self._levels: dict[str, int] = {}
        self._codes: list[Indices] | None = []
        self._numbers: list[Vector] | None = [] if most > FEW_VALUES else None

    def add(self, batch: Batch, rows: Indices) -> None:
        if self._codes is not None:
            names, codes = batch.coded(self._index)
            names = [*names, ""] if (codes < 0).any() else names
            numbering = [self._levels.setdefault(name, len(self._levels)) for name in names[: self._most + 1]]
            self._codes = [*self._codes, np.array(numbering)[codes[rows]]] if len(self._levels) <= self._most else None
        if self._numbers is not None:
            values = batch.numbers(self._index)
            self._numbers = None if values is None else [*self._numbers, values[rows]]

    def groups(self) -> Groups | None:
        if self._codes is None:
            return None
        codes, names = np.concatenate(self._codes), list(self._levels)
        used = np.flatnonzero(np.bincount(codes)).tolist()
        used.sort(key=lambda i: (not names[i], natural_order(names[i])))
        renumbered = np.zeros(len(names), np.intp)
        renumbered[used] = np.arange(len(used))
        return Groups(self.title, [names[i] or _NO_VALUE for i in used], renumbered[codes])

    def colours(self) -> Groups | Gradient:
        groups = self.groups()
        values = np.concatenate(self._numbers or [np.empty(0)])
        # A few whole numbers are the codes of classes.
        classes = groups and len(groups.names) <= FEW_VALUES and not (np.nan_to_num(values) % 1).any()
        if not classes and not np.isnan(values).all():
            return Gradient(self.title, values)
        if groups is None:
            raise DataError(
                f'"{self.title}" has over {MOST_GROUPS} different values, too many to tell by colour.\n'
                "Give --label a column of groups, or name the points with --annotate."
            )
        return groups


def find_points(
    study: Study,
    components: Sequence[int],
    marker: str | None = None,
    annotate: str | None = None,
    monitor: Monitor | None = None,
) -> Points:
    total, model, components = study.rows.count(), study.model, list(components)
    table = study.rows.table
    label = table.select.label
    named = table.row_names if annotate is None else table.find_carried(annotate, "--annotate")
    shapes = None if marker is None else _Column(table.carried, table.find_carried(marker, "--marker"), FEW_VALUES)
    if label is None:
        candidates = [_Column(table.carried, index, FEW_VALUES) for index in table.descriptions]
    else:
        candidates = [_Column(table.carried, table.find_carried(label, "--label"), MOST_GROUPS)]
    stride = max(-(-total // MOST_POINTS), 1)
    sample_stride = stride * max(-(-total // (stride * min(SAMPLE, _SAMPLE_CELLS // len(model.features) + 10))), 1)

    def of_batch(prepared: Prepared) -> tuple[Prepared, Indices, Matrix, Indices]:
        with np.errstate(over="ignore", invalid="ignore"):
            figures = model.scores(prepared.x)[:, components]
            remoteness = np.einsum("ij,ij->i", figures, figures)
        if monitor:
            found = monitor.judge(prepared)
            remoteness = np.maximum(found.t2_ratio, found.q_ratio)
            figures = np.column_stack([figures, found.distances.t2, found.distances.q, remoteness])
        rows = np.flatnonzero(np.isfinite(remoteness) & prepared.usable)
        extremes = rows[np.argpartition(-remoteness[rows], _EXTREMES)[:_EXTREMES]] if len(rows) > _EXTREMES else rows
        if stride > 1:
            rows = np.union1d(rows[(prepared.batch.start + rows) % stride == 0], extremes)
        return prepared, rows, figures[rows], np.searchsorted(rows, extremes)

    numbers, parts, sample, outermost, values, names, count = [], [], [], [], [], dict[int, str](), 0
    for prepared, rows, figures, extremes in study.rows.again().each_prepared(model.preparation, of_batch):
        batch = prepared.batch
        for column in (*candidates, *filter(None, [shapes])):
            column.add(batch, rows)
        sampled = np.flatnonzero((batch.start + rows) % sample_stride == 0)
        if named is not None:
            some = np.union1d(sampled, extremes)
            names.update(zip((count + some).tolist(), batch.texts(named, rows[some]), strict=True))
        numbers.append(batch.start + rows + 1)
        parts.append(figures)
        sample.append(count + sampled)
        outermost.append(count + extremes)
        values.append(prepared.x[rows[sampled]])
        count += len(rows)
    if not count:
        raise DataError(f"{table.name} has no row that can be scored.\nCheck it with `pcactl describe`.")
    if shapes and not shapes.groups():
        raise DataError(f'--marker: "{shapes.title}" has over {FEW_VALUES} values.\nUse a column with fewer.')
    colours, notes = (candidates[0].colours(), []) if label is not None else _only_grouping(candidates, shapes, count)
    figures, width = np.concatenate(parts), len(components)
    study.remarks += notes + ([f"Drew one row in {stride}, and the most extreme."] if stride > 1 else [])
    return Points(
        rows=np.concatenate(numbers),
        scores=figures[:, :width],
        colours=colours,
        shapes=shapes.groups() if shapes else None,
        names=names,
        sample=np.concatenate(sample),
        sample_values=np.concatenate(values, dtype=np.float64),
        extremes=np.concatenate(outermost),
        distances=figures[:, width:] if monitor else None,
    )


def _only_grouping(candidates: list[_Column], shapes: _Column | None, count: int) -> tuple[Groups | None, list[str]]:
    found = [
        groups
        for column in candidates
        if (groups := column.groups())
        and 1 < len(groups.names) <= count / 2
        and column.title != (shapes and shapes.title)
    ]
    if len(found) > 1:
        return None, [f"To colour the points, give --label one of: {', '.join(groups.title for groups in found)}."]
    return (found[0] if found else None), []
