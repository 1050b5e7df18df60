"""The rules for k, on a table's whole spectrum."""

import numpy as np

from pca_cli.analysis.choosing import Choice, choose
from pca_cli.jacobi.arrays import EPS
from pca_cli.limits import require_memory
from pca_cli.pca.model import Model
from pca_cli.workflow.fitting import Problem
from pca_cli.workflow.study import Study


def choice_of(study: Study) -> Choice | None:
    """None under a saved model, which lacks the covariance, and for a matrix of unknown sample size."""
    return choice_for(study.problem, study.model) if study.problem and study.model.rows_used else None


def choice_for(problem: Problem, model: Model | None) -> Choice:
    scatter = problem.scatter
    if model and not model.leading_only:
        return choose(scatter, model.eigenvalues, problem.spec)
    # Counting needs neither the axes nor the last digits, which on a large side take ten times as long.
    require_memory(3 * scatter.side**2, f"Finding all {scatter.side:,} eigenvalues", "Use --top or --columns.")
    values = np.linalg.eigvalsh(scatter.covariance)[::-1][: scatter.most]
    return choose(scatter, np.where(values > scatter.side * EPS * values[0], values, 0), problem.spec)
