"""From a scatter and its spectrum to a model."""

import numpy as np

from pca_cli.errors import DataError
from pca_cli.pca.model import Model, Training
from pca_cli.pca.notes import spectrum_notes
from pca_cli.pca.preparation.sequence import Preparation
from pca_cli.pca.scatter import Scatter
from pca_cli.pca.simple_structure import simple_structure
from pca_cli.pca.spec import FitSpec
from pca_cli.pca.spectrum import Spectrum, count_kept
from pca_cli.wording import counted


def assemble(
    scatter: Scatter,
    spectrum: Spectrum,
    spec: FitSpec,
    preparation: Preparation,
    training: Training,
    rows_skipped: int = 0,
    notes: tuple[str, ...] = (),
) -> Model:
    values = spectrum.eigenvalues
    k, rank = count_kept(values, scatter.total, spec), int(np.count_nonzero(values))
    if k > rank and (verb := "rotate" if spec.rotate else "whiten" if spec.whiten else None):
        raise DataError(
            f"Cannot {verb} {counted(k, 'component')}: the data has rank {rank}, and the rest have no variance."
            f"\nUse -k {rank} or less."
        )
    components = spectrum.axes(k).T
    if not scatter.varies.all():
        components[np.ix_(values[:k] > 0, ~scatter.varies)] = 0
    return Model(
        preparation=preparation,
        mean=scatter.mean,
        scale=scatter.scale,
        components=components,
        eigenvalues=values,
        variances=scatter.sd**2,
        centered=spec.center,
        standardized=spec.standardize,
        whitened=spec.whiten,
        ddof=spec.ddof,
        rows_used=(spec.sample_size or 0) if training.matrix else scatter.count,
        rows_skipped=rows_skipped,
        weight=scatter.weight,
        solving=spectrum.solving,
        training=training,
        notes=(*notes, *spectrum_notes(scatter, spectrum, k, spec, preparation.features)),
        turn=spec.rotate and simple_structure(components.T * np.sqrt(values[:k]), spec.rotate),
    )
