from pca_cli.api.options import ChooseOptions
from pca_cli.cli.messages import progress
from pca_cli.cli.shared import Display, with_groups
from pca_cli.cli.showing import show_and_tell


@with_groups()
def choose(options: ChooseOptions, display: Display) -> None:
    """Say how many components to keep.

    Example: pcactl choose iris.csv --standardize
    """
    from pca_cli.api import choose as api

    with progress(display):
        result = api.choose.run(options)
    show_and_tell(result, display)
