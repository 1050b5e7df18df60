from dataclasses import replace
from typing import Annotated

from pca_cli.cli.command import command
from pca_cli.cli.inputs import model_and_table, outputs_beside
from pca_cli.cli.messages import progress, tell
from pca_cli.cli.options import OUTPUT, SHARED, Display, Flag, FormatOption, ModelOption
from pca_cli.cli.showing import show
from pca_cli.errors import UsageError
from pca_cli.pca.spec import FitSpec
from pca_cli.plots.spec import DEFAULT_ALPHA
from pca_cli.tables.spec import STDIO, Input, WriteSpec


@command(without=["whiten"])
def outliers(
    data: Input,
    spec: FitSpec,
    writing: WriteSpec,
    display: Display,
    model: ModelOption = None,
    alpha: Annotated[float, replace(SHARED["alpha"], panel=OUTPUT)] = DEFAULT_ALPHA,
    form: FormatOption = "table",
    output: Annotated[str | None, Flag("-o|--output", "PATH", "Write every row here, as --format csv does.")] = None,
) -> None:
    """Find the rows that lie far out (Hotelling's T²) or fit badly (Q).

    Example: pcactl outliers iris.csv --alpha 0.01
    """
    from pca_cli.tables.writing.writer import RowWriter
    from pca_cli.views import outliers as view
    from pca_cli.views.figures import Figures
    from pca_cli.workflow.fitting import LIMITS
    from pca_cli.workflow.monitoring import Monitor, find_outliers

    if output is not None and form not in ("table", "csv"):
        raise UsageError(f"-o writes every row as a table, not as {form}.\nRedirect stdout instead.")
    with outputs_beside(data, model) as outputs:
        writer = RowWriter(outputs.open(output or STDIO), writing) if output or form == "csv" else None
        fitted, table, notes = model_and_table(data, spec, model, LIMITS, display, live=True)
        with progress(display, table, to_stdout=form == "csv" and not output):
            monitor = Monitor.of(table, fitted, alpha, new_rows=model is not None)
            if writer:
                monitor.write(writer)
            else:
                found = find_outliers(monitor)
    if not writer:
        show(form, view.document(found, Figures(display.digits)), lambda: view.as_json(found))
    no_q = [f"The Q limit is {monitor.limits.q_method}."] if form != "table" and not monitor.limits.q else []
    tell(display, [*table.notes, *notes, *(writer.notes if writer else []), *no_q])
