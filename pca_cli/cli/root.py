from typing import Annotated

import typer

from pca_cli import __version__


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"pcactl {__version__}")
        raise typer.Exit


def root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Principal component analysis by Jacobi rotations that you can watch.

    Example: pcactl fit iris.csv --route svd
    """
