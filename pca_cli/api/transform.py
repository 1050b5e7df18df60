"""`transform` and `inverse`, which stream their rows. From Python they are methods of the model."""

from pca_cli.api.options import InverseOptions, TransformOptions, listed_data
from pca_cli.api.studies import model_of, study_of
from pca_cli.tables.spec import Input, ReadSpec
from pca_cli.tables.writing.writer import RowWriter
from pca_cli.wording import counted
from pca_cli.workflow.fitting import Purpose
from pca_cli.workflow.projecting import open_scores, projection, restoration, write_restored, write_scores


def write_transformed(options: TransformOptions, writer: RowWriter) -> list[str]:
    """Return the notes."""
    study = study_of(options, Purpose("kept", rereading="fast" if options.model is None else "seldom"))
    model = study.model
    if not study.new_rows:
        study.remarks.append(
            f"Fitted on this input, {study.source}: {counted(model.k, 'component')} with "
            f"{model.cumulative_ratio[model.k - 1]:.2%} of the variance. To project new data on the same axes, "
            "use fit --save and then --model."
        )
    if options.reconstruct:
        study.remarks += write_restored(model, study.rows, writer, restoration(model, projection(study)))
    else:
        study.remarks += write_scores(study, writer, options.kind)
    return study.notes


def write_inverse(options: InverseOptions, writer: RowWriter) -> list[str]:
    data = Input(listed_data(options.data), options.part(ReadSpec))
    model, rows = open_scores(model_of(options.model, options.k), data)
    notes = write_restored(model, rows, writer, restoration(model))
    return [*rows.notes, *notes]
