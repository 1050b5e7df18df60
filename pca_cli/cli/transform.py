from pca_cli.api.options import TransformOptions
from pca_cli.cli.guarding import outputs_beside
from pca_cli.cli.messages import progress, tell
from pca_cli.cli.shared import Messages, RowsOutput, with_groups
from pca_cli.tables.spec import STDIO, WriteSpec


@with_groups()
def transform(options: TransformOptions, writing: WriteSpec, messages: Messages, output: RowsOutput = STDIO) -> None:
    """Write each row's scores as CSV, by a saved model or by a fit of this input.

    Example: cat data/iris.csv | pcactl transform -k 2 > scores.csv
    """
    from pca_cli.api.transform import write_transformed
    from pca_cli.tables.writing.writer import RowWriter

    with outputs_beside(options) as outputs, progress(messages, to_stdout=output == STDIO):
        notes = write_transformed(options, RowWriter(outputs.open(output), writing))
    tell(messages, notes)
