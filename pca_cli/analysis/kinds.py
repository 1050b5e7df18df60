"""The kinds of loading. Apart from the code, so that the command line can list them without numpy."""

from typing import Literal

LoadingKind = Literal["vectors", "scaled", "correlation", "cos2", "contribution"]

LOADING_TITLES: dict[LoadingKind, str] = {
    "vectors": "Unit vectors V: the weight of each feature in a score",
    "scaled": "Scaled loadings V√λ: covariances with the standardised scores",
    "correlation": "Correlations between the features and the scores",
    "cos2": "cos²: the share of each feature's variance in a component",
    "contribution": "Contributions: each feature's percent of a component",
}
