"""All that a figure or a report may ask of a model and its table. Each part is worked out when first asked for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from pca_cli.analysis.loadings import Supplementary
from pca_cli.errors import DataError
from pca_cli.pca.model import Model
from pca_cli.pca.spec import DEFAULT_K
from pca_cli.pca.spectrum import Solving
from pca_cli.tables.spec import Input
from pca_cli.workflow.comparing import both_solvings
from pca_cli.workflow.fitting import Needs, Survey, fit_survey
from pca_cli.workflow.monitoring import Monitor
from pca_cli.workflow.points import Points, find_points
from pca_cli.workflow.projecting import table_for
from pca_cli.workflow.replay import Replay
from pca_cli.workflow.supplementary import correlate_supplementary


@dataclass
class Scene:
    model: Model
    find_table: Callable[[], Replay]
    find_solvings: Callable[[], Sequence[Solving]]
    new_rows: bool = False
    has_supplementary: bool = False
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of_fit(cls, table: Replay, survey: Survey, model: Model) -> "Scene":
        extra = bool(table.select.supplementary)
        return cls(model, lambda: table, lambda: both_solvings(survey, model.solving), False, extra, list(model.notes))

    @classmethod
    def of_saved(cls, model: Model, data: Input) -> "Scene":
        def find_table() -> Replay:
            table = table_for(model, data)
            table.keep()
            return table

        return cls(model, find_table, lambda: [model.solving], True, bool(data.select.supplementary))

    @cached_property
    def table(self) -> Replay:
        return self.find_table()

    @cached_property
    def supplementary(self) -> Supplementary | None:
        return correlate_supplementary(self.table, self.model) if self.has_supplementary else None

    def require(self, components: int, what: str) -> None:
        if components > (k := self.model.k):
            most = len(self.model.eigenvalues)
            advice = f"Fit with -k {components}." if components <= most else "Draw `scores` or `loadings` instead."
            raise DataError(f"{what} needs {components} components, and the fit keeps {k} of {most}.\n{advice}")

    def monitor(self, alpha: float) -> Monitor:
        return Monitor.of(self.table, self.model, alpha, self.new_rows)

    def points(
        self,
        components: Sequence[int],
        marker: str | None = None,
        annotate: str | None = None,
        monitor: Monitor | None = None,
    ) -> Points:
        points = find_points(self.table, self.model, list(components), marker, annotate, monitor)
        self.notes += points.notes
        return points


def fit_at_least(survey: Survey, needs: Needs, components: int) -> Model:
    """Where the options leave k open, keep as many components as a figure draws, if the data has them."""
    spec = survey.spec
    if not (spec.k or spec.variance) and components > DEFAULT_K:
        survey = replace(survey, spec=replace(spec, k=min(components, survey.scatter.most)))
    return fit_survey(survey, needs)
