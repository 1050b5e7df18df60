"""Every analysis of one fit, for the report."""

from dataclasses import dataclass

from pca_cli.analysis.choosing import Choice, choose
from pca_cli.analysis.loadings import Loadings, find_loadings
from pca_cli.workflow.describing import Description, layout_of
from pca_cli.workflow.monitoring import Outliers, find_outliers
from pca_cli.workflow.points import Points
from pca_cli.workflow.scene import Scene


@dataclass(frozen=True)
class Findings:
    description: Description
    choice: Choice | None
    loadings: Loadings
    outliers: Outliers
    components: list[int]
    points: Points
    notes: list[str]


def find_all(scene: Scene, components: list[int], alpha: float, marker: str | None, annotate: str | None) -> Findings:
    model, monitor = scene.model, scene.monitor(alpha)
    return Findings(
        notes=list(scene.notes),
        outliers=find_outliers(monitor),
        points=scene.points(components, marker, annotate, monitor),
        description=layout_of(scene.table),
        choice=None if model.leading_only else choose(model),
        loadings=find_loadings(model, "scaled", extra=scene.supplementary),
        components=components,
    )
