"""Principal component analysis by Jacobi rotations: `fit` a table, or `trace` the solver's rounds."""

from importlib import import_module
from typing import TYPE_CHECKING

from pca_cli.errors import ConvergenceError, DataError, PcaError, UsageError

if TYPE_CHECKING:
    from pca_cli.workflow.api import Model, fit, trace

__version__ = "0.1.0"
__all__ = ["ConvergenceError", "DataError", "Model", "PcaError", "UsageError", "fit", "trace"]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # Loaded on first use, so that the command line starts without numpy and polars.
        if name in __all__:
            return getattr(import_module("pca_cli.workflow.api"), name)
        raise AttributeError(f"module 'pca_cli' has no attribute {name!r}")
