"""What a reader should know before trusting a spectrum."""

from collections.abc import Iterator, Sequence

import numpy as np

from pca_cli.jacobi.arrays import Vector
from pca_cli.pca.routes import TRUSTED_ERROR, unresolved
from pca_cli.pca.scatter import Scatter
from pca_cli.pca.spec import FitSpec
from pca_cli.pca.spectrum import Spectrum
from pca_cli.wording import listed

DOMINANT_SHARE = 0.9
# Rounding turns a pair of directions by about ε over their relative gap.
TIED_GAP = 1e-6


def tied(eigenvalues: Vector) -> list[int]:
    """Each j whose eigenvalue is as good as equal to the next."""
    return [int(j) for j in np.flatnonzero(eigenvalues[1:] >= (1 - TIED_GAP) * eigenvalues[:-1])]


def spectrum_notes(
    scatter: Scatter, spectrum: Spectrum, k: int, spec: FitSpec, features: Sequence[str]
) -> Iterator[str]:
    if constant := [features[j] for j in np.flatnonzero(~scatter.varies).tolist()]:
        yield f"Constant, and so given no weight: {listed(constant)}."

    share = scatter.sd**2 / scatter.total
    if share.max() > DOMINANT_SHARE and scatter.varies.sum() > 1:
        yield (
            f'"{features[int(share.argmax())]}" holds {share.max():.1%} of the variance, so PC1 is little more than '
            "that column. If that comes from its units, use --standardize. If it does not belong, use --exclude."
        )

    rank = int(np.count_nonzero(spectrum.eigenvalues))
    trusted = spectrum.solving.route == "svd" or spec.route == "evd"
    if trusted and not spectrum.lift and rank < min(scatter.varies.sum(), scatter.most):
        parts = abs(spectrum.v[:, rank:] * scatter.sd[:, None])
        dependent = np.flatnonzero((parts > 1e-6 * parts.max(axis=0)).any(axis=1)).tolist()
        yield f"The rank is {rank}. These columns are linearly dependent: {listed([features[j] for j in dependent])}."

    if spec.route == "evd" and (doubtful := unresolved(scatter, spectrum)):
        yield (
            f"Route one cannot resolve the eigenvalues of {listed([f'PC{j + 1}' for j in doubtful])} to "
            f"{TRUSTED_ERROR:g}, and they are not to be trusted. Use --route svd or auto."
        )

    values = np.append(spectrum.eigenvalues, spectrum.next_eigenvalue)[: k + 1]
    if k > rank:
        yield f"The components after PC{rank} have no variance, so their directions are not determined."
    for j in tied(values)[-1:] if k <= rank else []:
        yield f"PC{j + 1} and PC{j + 2} have equal or nearly equal eigenvalues, so their directions are not determined."
