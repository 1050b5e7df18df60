from typing import Annotated

from pca_cli.cli.command import command
from pca_cli.cli.inputs import model_and_table, outputs_beside
from pca_cli.cli.messages import progress, tell
from pca_cli.cli.options import Display, Flag, ModelOption, RowsOption
from pca_cli.pca.spec import FitSpec
from pca_cli.tables.spec import STDIO, Input, WriteSpec
from pca_cli.wording import counted


@command(without=["digits"])
def transform(
    data: Input,
    spec: FitSpec,
    writing: WriteSpec,
    display: Display,
    model: ModelOption = None,
    output: RowsOption = STDIO,
    reconstruct: Annotated[bool, Flag("--reconstruct", None, "Write the rank-k copy of the data, not scores.")] = False,
) -> None:
    """Write each row's scores as CSV, by a saved model or by a fit of this input.

    Example: cat data/iris.csv | pcactl transform -k 2 > scores.csv
    """
    from pca_cli.tables.writing.writer import RowWriter
    from pca_cli.workflow.fitting import SCORES
    from pca_cli.workflow.projecting import write_scores

    with outputs_beside(data, model) as outputs:
        writer = RowWriter(outputs.open(output), writing)
        fitted, table, notes = model_and_table(data, spec, model, SCORES, display, live=True)
        if model is None:
            notes.append(
                f"Fitted on this input, {table.name}: {counted(fitted.k, 'component')} with "
                f"{fitted.cumulative_ratio[fitted.k - 1]:.2%} of the variance. To project new data on the same axes, "
                "use fit --save and then --model."
            )
        with progress(display, table, to_stdout=output == STDIO):
            notes += write_scores(table, fitted, writer, reconstruct)
    tell(display, [*table.notes, *notes])
