"""Every analysis of one fit, for the report."""

from dataclasses import dataclass

from pca_cli.analysis.choosing import Choice
from pca_cli.analysis.loadings import Loadings, find_loadings
from pca_cli.workflow.choosing import choice_of
from pca_cli.workflow.describing import Description, layout_of
from pca_cli.workflow.monitoring import Monitor, Outliers, find_outliers
from pca_cli.workflow.points import Points, find_points
from pca_cli.workflow.study import Study


@dataclass(frozen=True)
class Findings:
    description: Description
    choice: Choice | None
    loadings: Loadings
    outliers: Outliers
    components: list[int]
    points: Points
    notes: list[str]


def find_all(study: Study, components: list[int], alpha: float, marker: str | None, annotate: str | None) -> Findings:
    model, monitor = study.model, Monitor.of(study, alpha)
    return Findings(
        outliers=find_outliers(monitor),
        points=find_points(study, components, marker, annotate, monitor),
        description=layout_of(study.rows.table),
        choice=choice_of(study),
        loadings=find_loadings(model, "scaled", study.supplementary),
        components=components,
        notes=study.notes,
    )
