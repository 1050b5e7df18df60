from typing import Annotated

from pca_cli.api.options import OutliersOptions
from pca_cli.cli.guarding import outputs_beside
from pca_cli.cli.messages import progress, tell
from pca_cli.cli.shared import Display, output_option, with_groups
from pca_cli.cli.showing import show_and_tell
from pca_cli.errors import UsageError
from pca_cli.tables.spec import STDIO, WriteSpec


@with_groups()
def outliers(
    options: OutliersOptions,
    writing: WriteSpec,
    display: Display,
    output: Annotated[str | None, output_option("Write every row here, as --format csv does.")] = None,
) -> None:
    """Find the rows that lie far out (Hotelling's T²) or fit badly (Q).

    Example: pcactl outliers iris.csv --alpha 0.01
    """
    from pca_cli.api import outliers as api
    from pca_cli.tables.writing.writer import RowWriter

    if output is None and display.form != "csv":
        with progress(display):
            result = api.outliers.run(options)
        show_and_tell(result, display)
        return
    if display.form not in ("table", "csv"):
        raise UsageError(f"-o writes every row as a table, not as {display.form}.\nRedirect stdout instead.")
    with outputs_beside(options) as outputs, progress(display, to_stdout=not output):
        notes = api.write_outliers(options, RowWriter(outputs.open(output or STDIO), writing))
    tell(display, notes)
