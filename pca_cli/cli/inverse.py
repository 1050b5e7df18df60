from typing import Annotated

from pca_cli.cli.command import command
from pca_cli.cli.inputs import outputs_beside, saved_model
from pca_cli.cli.messages import progress, tell
from pca_cli.cli.options import FITTING, Display, Flag, RowsOption
from pca_cli.tables.spec import STDIO, Input, WriteSpec


@command(
    without=[
        "digits",
        "columns",
        "exclude",
        "label",
        "supplementary",
        "weights",
        "transpose",
        "exclude_rows",
        "samples",
        "categorical",
        "matrix",
    ]
)
def inverse(
    data: Input,
    writing: WriteSpec,
    display: Display,
    model: Annotated[str, Flag("--model", "PATH", "The model that made the scores.", FITTING)],
    k: Annotated[int | None, Flag("-k", "N", "Use only the first N scores.", FITTING)] = None,
    output: RowsOption = STDIO,
) -> None:
    """Turn scores back into the original columns and units.

    Example: pcactl inverse scores.csv --model model.json
    """
    from pca_cli.tables.writing.writer import RowWriter
    from pca_cli.workflow.projecting import scores_table, write_inverse

    with outputs_beside(data, model) as outputs:
        writer = RowWriter(outputs.open(output), writing)
        fitted, table = scores_table(saved_model(model, k), data)
        with progress(display, table, to_stdout=output == STDIO):
            notes = write_inverse(table, fitted, writer)
    tell(display, notes)
