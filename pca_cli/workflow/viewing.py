"""Components past those that a fit keeps. Looking at them must not change the fit."""

from copy import copy
from dataclasses import replace

from pca_cli.workflow.study import Study


def widened(study: Study, count: int) -> Study:
    """The same study with up to `count` components. A saved model has no more, and a rotation mixes all it is given."""
    model, problem = study.model, study.problem
    if problem is None or model.turn:
        return study
    count = min(count, problem.scatter.most if model.leading_only else model.rank)
    if count <= model.k:
        return study
    spec = replace(problem.spec, k=count, variance=None)
    return replace(study, model=replace(problem.model(problem.solve(study.purpose, spec), spec), notes=model.notes))


def unheard(study: Study) -> Study:
    """The same study, with the passes that it has made, for work whose remarks are not wanted."""
    twin = copy(study)
    twin.remarks = []
    return twin
