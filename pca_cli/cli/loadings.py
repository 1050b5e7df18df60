from pca_cli.api.options import LoadingsOptions
from pca_cli.cli.messages import progress
from pca_cli.cli.shared import Display, with_groups
from pca_cli.cli.showing import show_and_tell


@with_groups()
def loadings(options: LoadingsOptions, display: Display) -> None:
    """Show how each feature relates to each component.

    Example: pcactl loadings iris.csv --standardize --rotate varimax
    """
    from pca_cli.api import loadings as api

    with progress(display):
        result = api.loadings.run(options)
    show_and_tell(result, display)
