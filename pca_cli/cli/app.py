"""The Typer app."""

from collections.abc import Collection
from importlib import import_module
from typing import Annotated

import typer

from pca_cli import __version__

COMMANDS = (
    *("fit", "transform", "inverse", "trace", "compare"),
    *("describe", "choose", "loadings", "outliers", "plot", "report"),
)


def make_app(commands: Collection[str] = COMMANDS) -> typer.Typer:
    """Typer builds every option of every command that it is given, so a run gives it only its own."""
    app = typer.Typer(
        name="pcactl",
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode="rich",
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_root)
    for name in commands:
        app.command(name)(getattr(import_module(f"pca_cli.cli.{name}"), name))
    return app


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"pcactl {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    """Principal component analysis by Jacobi rotations that you can watch.

    Example: pcactl fit iris.csv --route svd
    """
