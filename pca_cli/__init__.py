"""Principal component analysis by Jacobi rotations. Each command of `pcactl` is a function of the same name."""

from importlib import import_module
from typing import TYPE_CHECKING

from pca_cli.errors import ConvergenceError, DataError, PcaError, UsageError

if TYPE_CHECKING:
    from pca_cli.api.choose import choose
    from pca_cli.api.compare import compare
    from pca_cli.api.describe import describe
    from pca_cli.api.fit import fit
    from pca_cli.api.loadings import loadings
    from pca_cli.api.model import PythonModel as Model
    from pca_cli.api.outliers import outliers
    from pca_cli.api.plot import plot
    from pca_cli.api.report import report
    from pca_cli.api.trace import trace

__version__ = "0.2.0"
__all__ = [
    "ConvergenceError",
    "DataError",
    "Model",
    "PcaError",
    "UsageError",
    "choose",
    "compare",
    "describe",
    "fit",
    "loadings",
    "outliers",
    "plot",
    "report",
    "trace",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # Loaded on first use, so that the command line starts without numpy and polars.
        if name not in __all__:
            raise AttributeError(f"module 'pca_cli' has no attribute {name!r}")
        module = import_module(f"pca_cli.api.{name.lower()}")
        return globals().setdefault(name, module.PythonModel if name == "Model" else getattr(module, name))

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
