"""A seeded sample of the rows that count, drawn in one pass. How a table is cut into batches does not change it."""

from dataclasses import dataclass

import numpy as np

from pca_cli.jacobi.arrays import Mask, Matrix, Vector
from pca_cli.pca.preparation.categories import Categories
from pca_cli.pca.preparation.gaps import Gaps
from pca_cli.pca.preparation.sequence import Preparation
from pca_cli.pca.preparation.step import Cells, Step
from pca_cli.pca.preparation.top import Top
from pca_cli.workflow.passes import Pass, counts, weights_of

# Enough rows to place a limit within a few percent, and few enough that a fit of them takes a fraction of a second.
_MOST_ROWS, _LEAST_ROWS, _CELLS = 5000, 500, 10**6


def sample_size(p: int) -> int:
    return _LEAST_ROWS if p > _LEAST_ROWS else min(_CELLS // p, _MOST_ROWS)


@dataclass(frozen=True, eq=False)
class Sample:
    """The prepared rows that drew the least keys."""

    size: int
    keys: Vector
    x: Matrix
    gaps: Mask | None  # the cells of x that were filled
    weights: Vector | None

    def merge(self, *others: "Sample") -> "Sample":
        parts = (self, *others)
        keys = np.concatenate([part.keys for part in parts])
        kept = np.sort(np.argsort(keys, kind="stable")[: self.size]) if len(keys) > self.size else slice(None)
        gaps = weights = None
        if any(part.gaps is not None for part in parts):
            gaps = np.concatenate([np.zeros(p.x.shape, bool) if p.gaps is None else p.gaps for p in parts])[kept]
        if weighted := [part.weights for part in parts if part.weights is not None]:
            weights = np.concatenate(weighted)[kept]
        x = np.concatenate([part.x for part in parts], out=np.empty((len(keys), self.x.shape[1])))
        return Sample(self.size, keys[kept], x[kept], gaps, weights)


def sampled(scan: Pass, steps: tuple[Step, ...]) -> Sample:
    preparation = Preparation(scan.table.features, steps)
    p, random = len(preparation.features), np.random.default_rng(0)
    found, pending, worst = Sample(sample_size(p), np.empty(0), np.empty((0, p)), None, None), list[Sample](), 1.0
    for batch in scan.batches:
        keys = random.random(len(batch))
        rows = counts(batch) & (keys < worst)
        if not rows.any():
            continue
        if scan.table.sparse and rows.sum() > found.size:  # each row that is taken becomes dense
            rows &= keys <= np.partition(keys[rows], found.size)[found.size]
        x, gaps, usable = leniently(preparation, scan.cells(preparation, batch).take(rows))
        rows[rows] = usable
        if not usable.all():
            x, gaps = x[usable], None if gaps is None else gaps[usable]
        pending.append(Sample(found.size, keys[rows], x, gaps, weights_of(batch, rows)))
        if sum(len(part.keys) for part in pending) > found.size:
            found, pending = found.merge(*pending), []
            worst = float(found.keys.max())
    return found.merge(*pending)


def leniently(preparation: Preparation, cells: Cells) -> tuple[Matrix, Mask | None, Mask]:
    """The prepared rows, their filled cells, and which rows can be used. It is for the fit to refuse a row."""
    with np.errstate(over="ignore", invalid="ignore"):
        done = preparation.apply(cells, np.ones(len(cells.x), bool))
    return np.asarray(done.x), filled_cells(preparation, cells), done.usable


def filled_cells(preparation: Preparation, cells: Cells) -> Mask | None:
    """Which features of these rows the preparation fills in, or None where it fills none."""
    step = preparation.step(Gaps)
    if not (step and step.filler):
        return None
    if categories := preparation.step(Categories):
        cells = categories.apply(cells)
    if cells.complete:
        return None
    gaps = np.isnan(cells.x)
    if top := preparation.step(Top):
        gaps = gaps[:, [*top.kept, *range(top.among, gaps.shape[1])]]
    return gaps if gaps.any() else None
