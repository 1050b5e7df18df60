"""The first steps that the commands share: guard the inputs, and get a model by loading or by fitting."""

from typing import TYPE_CHECKING

from pca_cli.cli.messages import progress
from pca_cli.cli.options import Display
from pca_cli.pca.spec import FitSpec
from pca_cli.tables.spec import Input

if TYPE_CHECKING:
    from pca_cli.pca.model import Model
    from pca_cli.tables.writing.outputs import Outputs
    from pca_cli.workflow.fitting import Needs
    from pca_cli.workflow.replay import Replay
    from pca_cli.workflow.scene import Scene


def outputs_beside(data: Input, model: str | None = None) -> "Outputs":
    from pca_cli.tables.writing.outputs import Outputs

    return Outputs([*data.data, data.select.samples, model])


def saved_model(path: str, k: int | None) -> "Model":
    from pca_cli.pca.model import Model
    from pca_cli.workflow.projecting import load_model

    model = load_model(path, Model)
    return model if k is None else model.first(k)


def model_and_table(
    data: Input, spec: FitSpec, path: str | None, needs: "Needs", display: Display, live: bool = False
) -> tuple["Model", "Replay", list[str]]:
    """The model at `path` and the data matched to it, or else a fit of the data; and the notes so far."""
    from pca_cli.workflow.fitting import fit_table
    from pca_cli.workflow.projecting import table_for
    from pca_cli.workflow.replay import open_replay

    if path is not None:
        model = saved_model(path, spec.k)
        table = table_for(model, data, live)
        return model, table, []
    table = open_replay(data)
    table.keep()
    with progress(display, table):
        model = fit_table(table, spec, needs)
    return model, table, list(model.notes)


def scene_of(
    data: Input, spec: FitSpec, path: str | None, needs: "Needs", components: int, display: Display
) -> "Scene":
    """Likewise for figures, which open the data only if they draw it."""
    from pca_cli.workflow.fitting import survey_table
    from pca_cli.workflow.replay import open_replay
    from pca_cli.workflow.scene import Scene, fit_at_least

    if path is not None:
        return Scene.of_saved(saved_model(path, spec.k), data)
    table = open_replay(data)
    table.keep()
    with progress(display, table):
        survey = survey_table(table, spec, needs)
        return Scene.of_fit(table, survey, fit_at_least(survey, needs, components))
