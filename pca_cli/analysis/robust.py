"""Which rows follow the bulk: a rule that is learnt from a sample, and then judges any batch of rows.

As in ROBPCA (Hubert, Rousseeuw & Vanden Branden, 2005), the least outlying rows are fitted first, and the others are
let in by their T² and Q. Here each fitted row is judged as if it were left out, so that wide data treats all alike.
"""

from dataclasses import dataclass

import numpy as np

from pca_cli.analysis.distances import Plane
from pca_cli.analysis.leave_one_out import group_starts, left_out
from pca_cli.analysis.new_rows import new_rows
from pca_cli.analysis.outlyingness import MAD_TO_SD, column_scales, outlyingness, quantile
from pca_cli.analysis.quantiles import Cumulants, new_t2, predictive
from pca_cli.analysis.subspace import axes_of, small_side_pairs
from pca_cli.jacobi.arrays import EPS, Mask, Matrix, Vector
from pca_cli.pca.spectrum import count_reaching

RATE = 0.0005  # of normal rows that each cutoff sets aside. Losing so few costs an eigenvalue under 1%
LEAST_ROWS = 6  # fewer have no bulk
_LEAST_EFFECTIVE = 4  # rows, as in the core of the smallest table
_CORE = 0.7  # the share that is fitted first. A quarter may be bad, and a sample may hold a little more
_RATES = (None, 0.025, RATE, RATE)  # of each round. None keeps to the core's size; more rounds let a group creep in
_MOST_COMPONENTS = 30
_ROWS_PER_COMPONENT = 4
_TIE_SPREAD = 0.6  # times the scale, in a column that nearly all ties: one step from the rest is then about 1 sd
_LARGEST = 1e100  # times the typical size. It keeps the squares in range
_RESOLVED = 1e-13  # of λ₁: what `eigh` can tell from zero
_OVERFITTED_UP_TO = 20  # rows for each feature. With more, leaving a row out changes little
_DRAWS = 500
_CELLS = 2**18  # worked on at once, to stay in the cache
_SEED = 0


@dataclass(frozen=True, eq=False)
class Bulk:
    """Where the good rows lie."""

    centre: Vector
    scale: Vector
    plane: Plane
    t2_cutoff: float
    q_cutoff: float

    def holds(self, x: Matrix, gaps: Mask | None = None) -> Mask:
        with np.errstate(over="ignore", invalid="ignore"):
            x = x - self.centre
            x /= self.scale
            found = self.plane.distances(x, gaps)
            return (found.t2 <= self.t2_cutoff) & (found.q <= self.q_cutoff)

    @property
    def consistency(self) -> float:
        """What makes up the variance that normal data loses with its furthest rows."""
        from scipy import special

        k = len(self.plane.axes)
        return float((1 - RATE) / special.chdtr(k + 2, special.chdtri(k, RATE)))


def find_bulk(x: Matrix, weights: Vector | None, k: int | float, standardize: bool) -> Bulk | None:
    """The bulk of these rows, or None where they are too few or too alike to have one.

    x has NaN in its gaps. `k` is a number of components, or as a float, the share of the variance that they hold.
    """
    if len(x) < LEAST_ROWS:
        return None
    random, given, gaps = np.random.default_rng(_SEED), x, np.isnan(x)
    centre, spread, ties = column_scales(x, weights)
    if not spread.any():
        return None
    scale = np.where(standardize & (spread > 0), spread, 1 if standardize else spread.max())
    with np.errstate(over="ignore"):
        x = np.subtract(x, centre, order="C")
        np.clip(np.divide(x, scale, x), -_LARGEST, _LARGEST, x)
    x[gaps] = 0
    unlike = x.any(axis=1)
    # Tied values are spread out. Otherwise a bulk that ties has no width, and every other value is infinitely far.
    if (tied := ties > max(2 / len(x), 0.1)).any():
        x[:, tied] += random.standard_normal((len(x), tied.sum())) * (_TIE_SPREAD * ties**2 * spread / scale)[tied]
    most = min(_MOST_COMPONENTS, max(int(_effective(len(x), weights)) // _ROWS_PER_COMPONENT, 1), x.shape[1])
    rows = _Rows(x, gaps if gaps.any() else None, weights, k, most)
    members = rows.core(outlyingness(x, weights, min(k, most) if isinstance(k, int) else 1, random))
    for rate in _RATES:
        bulk, ratios = rows.fit(members, rate)
        last, members = members, rows.core(ratios) | (ratios <= (1 if rate else 0))
        if rate == RATE and (last == members).all():
            break
    slack = max(float(ratios[members].max()), 1)  # the core always stays
    bulk = Bulk(centre + scale * bulk.centre, scale, bulk.plane, slack * bulk.t2_cutoff, slack * bulk.q_cutoff)
    # One row, over and over, would leave nothing to fit.
    return bulk if unlike.all() or bulk.holds(given[unlike], gaps[unlike]).any() else None


@dataclass(frozen=True, eq=False)
class _Rows:
    x: Matrix  # each fit fills the gaps anew
    gaps: Mask | None
    weights: Vector | None
    k: int | float
    most: int

    def core(self, distances: Vector) -> Mask:
        """The nearest rows. They are half of all at least, however heavy a few of them are."""
        return np.asarray(distances <= max(quantile(distances, self.weights, _CORE), quantile(distances, None, 0.5)))

    def fit(self, members: Mask, rate: float | None) -> tuple[Bulk, Vector]:
        """The bulk as these rows have it, and each row's distance over the cutoffs."""
        w = np.ones(members.sum()) if self.weights is None else self.weights[members]
        n, share = max(_effective(len(w), w), _LEAST_EFFECTIVE), w / w.sum()
        factor, p = self.x[members], self.x.shape[1]
        centre = share @ factor
        factor -= centre
        factor *= np.sqrt(share * n / (n - 1))[:, None]
        variances = np.einsum("ij,ij->j", factor, factor)
        values, vectors = small_side_pairs(factor)
        values = values[: max(np.count_nonzero(values > _RESOLVED * values[0]), 1)]
        k = self.k if isinstance(self.k, int) else count_reaching(values, values.sum(), self.k)
        k = min(k, self.most, len(values), max(int(n) - 3, 1))
        plane = Plane(axes_of(factor, vectors[:, :k]), values[:k], variances)
        t2, q = self._distances(centre, plane)
        law = Cumulants.of_normal_rows(values[k:]) if len(values) > k else None
        if law and n < _OVERFITTED_UP_TO * p:
            u = vectors[:, : len(values)] if len(w) < p else factor @ vectors[:, : len(values)] / np.sqrt(values)
            terms, growth = _as_if_left_out(u, values, share, k)
            present = 1 if self.gaps is None else 1 - self.gaps.mean()  # filled cells do not restrain a fit
            t2[members], q[members] = terms, q[members] * growth ** (1 / present)
            law = new_rows(values, len(w) - 1, k, _DRAWS).q
        rate = rate or 0.025
        t2_cutoff = new_t2(n, k, rate) * _shortfall(t2, self.weights, Cumulants.of_normal_rows(np.ones(k)))
        q_cutoff = self._q_cutoff(q, members, law, predictive(rate, n)) + _RESOLVED * values[0] * len(variances)
        return Bulk(centre, np.ones(len(centre)), plane, t2_cutoff, q_cutoff), np.maximum(t2 / t2_cutoff, q / q_cutoff)

    def _distances(self, centre: Vector, plane: Plane) -> tuple[Vector, Vector]:
        """T² and Q of every row. The gaps are filled from the plane on the way."""
        (t2, q), step = np.empty((2, len(self.x))), max(_CELLS // self.x.shape[1], 1)
        for rows in (slice(start, start + step) for start in range(0, len(self.x), step)):
            gaps = None if self.gaps is None else self.gaps[rows]
            found = plane.distances(self.x[rows] - centre, gaps)
            t2[rows], q[rows] = found.t2, found.q
            if gaps is not None:
                np.copyto(self.x[rows], centre + found.scores @ plane.axes, where=gaps)
        return t2, q

    def _q_cutoff(self, q: Vector, members: Mask, law: Cumulants | None, rate: float) -> float:
        """By the law of normal rows, or by the spread of ∛Q where that is wider, as when rows differ in their noise."""
        from scipy import special

        roots = np.cbrt(q)
        middle = float(quantile(roots[members], None if self.weights is None else self.weights[members], 0.5))
        spread = MAD_TO_SD * float(quantile(abs(roots - middle), self.weights, 0.5))
        cutoff = float(middle - special.ndtri(rate) * spread) ** 3
        return max(cutoff, middle**3 * law.upper(rate) / law.upper(0.5)) if law else cutoff


def _effective(count: int, weights: Vector | None) -> float:
    """How many rows of equal weight would tell as much. Kish, 1965."""
    return count if weights is None else float(1 / np.square(weights / weights.sum()).sum())


def _shortfall(distances: Vector, weights: Vector | None, law: Cumulants) -> float:
    """By how much a fit of the nearest rows alone understates the spread of all."""
    return max(float(quantile(distances, weights, 0.5)) / law.upper(0.5), 1)


def _as_if_left_out(u: Matrix, values: Vector, share: Vector, k: int) -> tuple[Vector, Vector]:
    """T² of each fitted row on a fit of the others, and how many times larger its Q would be."""
    others = np.maximum(1 - share, EPS)
    starts, squares = group_starts(len(values), k), u**2 / others[:, None]
    grouped = np.add.reduceat(values, starts) / np.diff(starts, append=len(values))
    terms, q = left_out(np.add.reduceat(squares, starts, axis=1), grouped, k)
    fitted = np.add.reduceat(u**2, starts, axis=1)[:, k:] @ grouped[k:]
    return terms.sum(axis=1) / share, np.divide(q / others, fitted, out=np.ones(len(u)), where=fitted > 0)
