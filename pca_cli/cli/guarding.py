"""Outputs that must not be any of a command's inputs."""

from typing import TYPE_CHECKING

from pca_cli.api.options import DataOptions, InverseOptions

if TYPE_CHECKING:
    from pca_cli.tables.writing.outputs import Outputs


def outputs_beside(options: DataOptions | InverseOptions) -> "Outputs":
    from pca_cli.tables.writing.outputs import Outputs

    return Outputs([*options.data, *(getattr(options, name, None) for name in ("samples", "model", "style"))])
