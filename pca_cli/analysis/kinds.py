"""The choices that the analyses offer. Apart from the code, so that the command line can list them without numpy."""

from typing import Annotated, Literal

from pca_cli.options import OUTPUT, Help

DEFAULT_ALPHA = 0.05
Alpha = Annotated[float, Help(OUTPUT, "RATE", "The false-alarm rate of each outlier limit. Default 0.05.")]

RowKind = Literal["scores", "cos2", "contribution"]
LoadingKind = Literal["vectors", "scaled", "correlation", "cos2", "contribution"]

LOADING_TITLES: dict[LoadingKind, str] = {
    "vectors": "Unit vectors V: the weight of each feature in a score",
    "scaled": "Scaled loadings V√λ: covariances with the standardised scores",
    "correlation": "Correlations between the features and the scores",
    "cos2": "cos²: the share of each feature's variance in a component",
    "contribution": "Contributions: each feature's percent of a component",
}
