from pca_cli.api.options import InverseOptions
from pca_cli.cli.guarding import outputs_beside
from pca_cli.cli.messages import progress, tell
from pca_cli.cli.shared import Messages, RowsOutput, with_groups
from pca_cli.tables.spec import STDIO, WriteSpec


@with_groups()
def inverse(options: InverseOptions, writing: WriteSpec, messages: Messages, output: RowsOutput = STDIO) -> None:
    """Turn scores back into the original columns and units.

    Example: pcactl inverse scores.csv --model model.json
    """
    from pca_cli.api.transform import write_inverse
    from pca_cli.tables.writing.writer import RowWriter

    with outputs_beside(options) as outputs, progress(messages, to_stdout=output == STDIO):
        notes = write_inverse(options, RowWriter(outputs.open(output), writing))
    tell(messages, notes)
