"""The command group. A command's module is imported only when that command is asked for."""

import os
from importlib import import_module
from pathlib import Path

import click

from pca_cli import __version__

COMMANDS = (
    *("fit", "transform", "inverse", "trace", "compare"),
    *("describe", "choose", "loadings", "outliers", "plot", "report"),
)


class _Lazy(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"pca_cli.cli.{cmd_name}"), cmd_name) if cmd_name in COMMANDS else None


def _show_completion(context: click.Context, _: click.Parameter, shell: str | None) -> None:
    if shell is not None:
        from click.shell_completion import get_completion_class

        if not (completion := get_completion_class(shell or Path(os.environ.get("SHELL", "bash")).name)):
            raise click.BadParameter("name bash, zsh or fish.")
        click.echo(completion(root, {}, "pcactl", "_PCACTL_COMPLETE").source())
        context.exit()


@click.group(cls=_Lazy, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="pcactl %(version)s")
@click.option(
    "--show-completion",
    metavar="[SHELL]",
    is_flag=False,
    flag_value="",
    callback=_show_completion,
    expose_value=False,
    help="Print the completion script for bash, zsh or fish.",
)
def root() -> None:
    """Principal component analysis by Jacobi rotations that you can watch.

    Example: pcactl fit iris.csv --route svd
    """
