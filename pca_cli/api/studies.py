"""From options to a model beside its rows: by fitting, or by the model that they name."""

import os
from typing import Any

from pca_cli.api.options import DataOptions, ModelOptions
from pca_cli.errors import UsageError
from pca_cli.pca.model import Model
from pca_cli.workflow.fitting import Purpose
from pca_cli.workflow.projecting import load_model
from pca_cli.workflow.study import Study


def study_of(options: DataOptions, purpose: Purpose) -> Study:
    if isinstance(options, ModelOptions) and options.model is not None:
        return Study(model_of(options.model, options.k), options.input, purpose)
    return Study.of_fit(options.input, options.spec, purpose)


def model_of(given: Any, k: int | None) -> Model:
    if not isinstance(given, Model | str | os.PathLike):
        raise UsageError(f"model must be a Model or the path of a saved one, not {type(given).__name__}.")
    model = given if isinstance(given, Model) else load_model(os.fspath(given), Model)
    return model if k is None else model.first(k)
