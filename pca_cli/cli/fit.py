from typing import Annotated

from pca_cli.api.options import FitOptions
from pca_cli.cli.guarding import outputs_beside
from pca_cli.cli.messages import progress, tell
from pca_cli.cli.shared import Display, PlotsFolder, output_option, with_groups
from pca_cli.cli.showing import show
from pca_cli.errors import UsageError
from pca_cli.tables.spec import STDIO, WriteSpec


@with_groups()
def fit(
    options: FitOptions,
    writing: WriteSpec,
    display: Display,
    output: Annotated[str | None, output_option("Also write the scores; - is stdout.")] = None,
    save: Annotated[str | None, output_option("Save the model as JSON.", "--save")] = None,
    plots: PlotsFolder = None,
) -> None:
    """Fit a table, and report its variance, components and convergence.

    Example: pcactl fit iris.csv --route svd -o scores.csv --save model.json
    """
    from pca_cli.api.fit import fitted
    from pca_cli.api.model import PythonModel
    from pca_cli.tables.writing.writer import RowWriter
    from pca_cli.workflow.fitting import Purpose
    from pca_cli.workflow.projecting import write_scores

    if options.scheduler and (output or plots):
        raise UsageError("--scheduler only fits.\nUse --save, and then `pcactl transform --model` on each file.")
    purpose = Purpose(rounds="shown", rereading="lean" if output or plots else "seldom", limits=save is not None)
    with outputs_beside(options) as outputs:
        writer = None if output is None else RowWriter(outputs.open(output), writing)
        model_output = None if save is None else outputs.open(save)
        if not (taken := STDIO in (output, save)):
            outputs.open(STDIO)  # which must not be the input either
        if plots is not None:
            from pca_cli.plots.catalogue import open_folder, write_figures

            figures = open_folder(outputs, plots, rows=not options.matrix)
        with progress(display, to_stdout=taken):
            study = fitted(options, purpose)
            if model_output:
                from pca_cli.pca.model_file import encode

                model_output.write(encode(study.model))
            if plots is not None:
                write_figures(figures, study)
            if writer:
                study.remarks += write_scores(study, writer)
        if not (taken and display.quiet):
            show(PythonModel.of(study.model), display, stderr=taken, source=study.source)
    tell(display, study.notes)
