"""What a reader should know before trusting a spectrum."""

from collections.abc import Iterator, Sequence

import numpy as np

from pca_cli.jacobi.arrays import Vector
from pca_cli.pca.routes import TRUSTED_ERROR, unresolved
from pca_cli.pca.scatter import Scatter
from pca_cli.pca.spec import FitSpec
from pca_cli.pca.spectrum import Spectrum, falling
from pca_cli.wording import component_name, listed

RULING_SHARE = 0.9
# A few columns rule only among many more: of four columns, two often hold that share in like units.
_MOST_RULERS, _COLUMNS_FOR_A_RULER = 3, 4
# Rounding turns a pair of directions by about ε over their relative gap.
TIED_GAP = 1e-6


def tied(eigenvalues: Vector) -> list[int]:
    """Each j whose eigenvalue is as good as equal to the next."""
    return [int(j) for j in np.flatnonzero(eigenvalues[1:] >= (1 - TIED_GAP) * eigenvalues[:-1])]


def rulers(variances: Vector, names: Sequence[str]) -> str | None:
    """The few columns that hold nearly all of the variance, as a phrase that ends in their share."""
    live = int(np.count_nonzero(variances))
    if live < 2 or not np.isfinite(total := variances.sum()):
        return None
    most = min(max(live // _COLUMNS_FOR_A_RULER, 1), _MOST_RULERS)
    if variances.max() * most <= RULING_SHARE * total:
        return None
    largest = falling(variances)[:most]
    shares = np.cumsum(variances[largest]) / total
    if shares[-1] <= RULING_SHARE:
        return None
    count = int(np.argmax(shares > RULING_SHARE)) + 1
    quoted = " and ".join(f'"{names[j]}"' for j in largest[:count])
    return f"{quoted} {'holds' if count == 1 else 'hold'} {shares[count - 1]:.1%}"


def spectrum_notes(
    scatter: Scatter, spectrum: Spectrum, k: int, spec: FitSpec, features: Sequence[str]
) -> Iterator[str]:
    if constant := [features[j] for j in np.flatnonzero(~scatter.varies).tolist()]:
        yield f"Constant, and so given no weight: {listed(constant)}."

    if not spec.normalize and (found := rulers(scatter.sd**2, features)):
        yield (
            f"{found} of the variance, so PC1 shows little else. If that comes from the units, use --standardize. "
            "To leave a column out, use --exclude."
        )

    rank = int(np.count_nonzero(spectrum.eigenvalues))
    trusted = spectrum.solving.route == "svd" or spec.route == "evd"
    if trusted and not spectrum.lift and rank < scatter.room:
        parts = abs(spectrum.v[:, rank:] * scatter.sd[:, None])
        dependent = np.flatnonzero((parts > 1e-6 * parts.max(axis=0)).any(axis=1)).tolist()
        if scatter.dependencies:  # every level would be among them, since each column's levels sum to 1
            yield f"The rank is {rank}, since some columns or levels follow from others."
        else:
            names = listed([features[j] for j in dependent])
            yield f"The rank is {rank}. These columns are linearly dependent: {names}."

    if spec.route == "evd" and (doubtful := unresolved(scatter, spectrum)):
        yield (
            f"Route one cannot resolve the eigenvalues of {listed([component_name(j) for j in doubtful])} to "
            f"{TRUSTED_ERROR:g}, and they are not to be trusted. Use --route svd or auto."
        )

    values = np.append(spectrum.eigenvalues, spectrum.next_eigenvalue)[: k + 1]
    if k > rank:
        last = component_name(rank - 1)
        yield f"The components after {last} have no variance, so their directions are not determined."
    for j in tied(values)[-1:] if k <= rank else []:
        pair = f"{component_name(j)} and {component_name(j + 1)}"
        yield f"{pair} have equal or nearly equal eigenvalues, so their directions are not determined."
