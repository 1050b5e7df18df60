from typing import Annotated

from pca_cli.cli.command import command
from pca_cli.cli.inputs import outputs_beside
from pca_cli.cli.messages import progress, tell
from pca_cli.cli.options import FITTING, Display, Flag, FormatOption, PlotsOption
from pca_cli.cli.showing import show
from pca_cli.errors import UsageError
from pca_cli.pca.spec import FitSpec
from pca_cli.tables.spec import STDIO, Input, WriteSpec


@command()
def fit(
    data: Input,
    spec: FitSpec,
    writing: WriteSpec,
    display: Display,
    output: Annotated[str | None, Flag("-o|--output", "PATH", "Also write the scores; - is stdout.")] = None,
    save: Annotated[str | None, Flag("--save", "PATH", "Save the model as JSON.")] = None,
    plots: PlotsOption = None,
    form: FormatOption = "table",
    scheduler: Annotated[
        str | None, Flag("--scheduler", "ADDRESS", "Summarise each file on this Dask cluster.", FITTING)
    ] = None,
) -> None:
    """Fit a table, and report its variance, components and convergence.

    Example: pcactl fit iris.csv --route svd -o scores.csv --save model.json
    """
    from pca_cli.tables.writing.writer import RowWriter
    from pca_cli.views import fit as view
    from pca_cli.views.figures import Figures
    from pca_cli.workflow.fitting import LIMITS, REPORT, fit_survey, survey_table
    from pca_cli.workflow.projecting import write_scores
    from pca_cli.workflow.replay import open_replay

    needs, notes = REPORT if save is None else LIMITS, list[str]()
    with outputs_beside(data) as outputs:
        if scheduler and (output or plots):
            raise UsageError("--scheduler only fits.\nUse --save, and then `pcactl transform --model` on each file.")
        writer = None if output is None else RowWriter(outputs.open(output), writing)
        model_output = None if save is None else outputs.open(save)
        taken = STDIO in (output, save)
        if not taken:
            outputs.open(STDIO)  # which must not be the input either
        if plots is not None:
            from pca_cli.plots.catalogue import open_folder, write_figures
            from pca_cli.workflow.scene import Scene

            figures = open_folder(outputs, plots)
        table = None if scheduler else open_replay(data)
        with progress(display, table, to_stdout=taken):
            if table is None:
                from pca_cli.workflow.cluster import fit_on_cluster

                model = fit_on_cluster(str(scheduler), data, spec, needs)
            else:
                if writer or plots:
                    table.keep(lean=True)
                survey = survey_table(table, spec, needs)
                model = fit_survey(survey, needs)
            if model_output:
                from pca_cli.pca.model_file import encode

                model_output.write(encode(model))
            if table and plots is not None:
                notes += write_figures(figures, Scene.of_fit(table, survey, model))
            if table and writer:
                notes += write_scores(table, model, writer)
        if not (taken and display.quiet):
            source, num = table.name if table else f"{len(data.data):,} files", Figures(display.digits)
            document = view.document(model, source, num, everything=form != "table")
            show(form, document, lambda: view.as_json(model), lambda: view.as_rows(model), stderr=taken)
    tell(display, [*model.notes, *notes])
