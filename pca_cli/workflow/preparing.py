"""Learning a preparation from the data: what fills the gaps, and which features vary most."""

from dataclasses import replace
from functools import partial

import numpy as np

from pca_cli.analysis.imputation import iterative_filler, mean_filler
from pca_cli.errors import DataError
from pca_cli.pca.preparation import Preparation
from pca_cli.pca.routes import falling
from pca_cli.pca.spec import FitSpec
from pca_cli.workflow.gathering import all_rows, prepared_stats, raw_stats
from pca_cli.workflow.places import Here, Place


def learn_preparation(place: Place, spec: FitSpec) -> Preparation:
    preparation = Preparation(place.features, spec.missing, None, spec.normalize, spec.log2)
    if spec.missing == "mean":
        preparation = replace(preparation, filler=mean_filler(place.run(raw_stats)))
    elif spec.missing == "iterative":
        assert isinstance(place, Here)
        rows, weights = all_rows(place.table, "--missing iterative", "Use --missing mean, which streams.")
        if len(rows) < 2:
            raise DataError(f"{place.table.name} has too few rows to fit.\nPCA needs at least two rows of numbers.")
        preparation = replace(preparation, filler=iterative_filler(rows, weights, spec))
    if spec.top and spec.top < len(place.features):
        variances = place.run(partial(prepared_stats, preparation=preparation)).variance()
        preparation = replace(preparation, top=tuple(np.sort(falling(variances)[: spec.top]).tolist()))
    return preparation
