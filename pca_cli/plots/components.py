"""Which components a figure draws."""

from pca_cli.errors import UsageError
from pca_cli.plots.spec import PlotSpec
from pca_cli.workflow.study import Study


def chosen_components(study: Study, spec: PlotSpec, kind: str, count: int, least: int | None = None) -> list[int]:
    """For its axes: --pcs, or else the first `count`, of which `least` will do."""
    least = least or count
    if spec.pcs and not least <= len(spec.chosen) <= count:
        raise UsageError(f"{kind} draws {count} components, and --pcs names {len(spec.chosen)}.")
    chosen = spec.chosen or list(range(max(min(count, study.model.k), least)))
    study.require(max(chosen) + 1, kind)
    return chosen


def leading_components(study: Study, spec: PlotSpec, kind: str, most: int) -> list[int]:
    """For a panel each: --pcs, or else the kept ones, up to `most`."""
    chosen = spec.chosen or list(range(min(study.model.k, most)))
    study.require(max(chosen) + 1, kind)
    if not spec.chosen and study.model.k > most:
        study.remarks.append(f"Drew the first {most} components. For others, use --pcs.")
    return chosen
