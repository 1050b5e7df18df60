from pca_cli.api.keywords import with_keywords
from pca_cli.api.model import PythonModel
from pca_cli.api.options import FitOptions
from pca_cli.api.studies import study_of
from pca_cli.workflow.fitting import Purpose
from pca_cli.workflow.study import Study


@with_keywords(FitOptions)
def fit(options: FitOptions) -> PythonModel:
    """Fit a 2-D array, a polars or pandas frame, a path, or a list of paths, as in `fit(x, k=3, standardize=True)`."""
    return PythonModel.of(fitted(options, Purpose(limits=True)).model)


def fitted(options: FitOptions, purpose: Purpose) -> Study:
    if options.scheduler is None:
        return study_of(options, purpose)
    from pca_cli.workflow.cluster import fit_on_cluster

    return fit_on_cluster(options.scheduler, options.input, options.spec, purpose)
