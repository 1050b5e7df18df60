from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pca_cli.analysis.loadings import Loadings, find_loadings
from pca_cli.api.keywords import with_keywords
from pca_cli.api.options import LoadingsOptions
from pca_cli.api.result import Result
from pca_cli.api.studies import study_of
from pca_cli.views import loadings as view
from pca_cli.views.document import Block
from pca_cli.views.numbers import NumberFormat
from pca_cli.workflow.fitting import Purpose


class LoadingsResult(Result):
    _found: Loadings
    _cutoff: float

    def as_json(self) -> Mapping[str, Any]:
        return view.as_json(self._found)

    def as_rows(self) -> Iterable[Sequence[object]]:
        return view.as_rows(self._found)

    def as_document(self, num: NumberFormat, everything: bool) -> Iterable[Block]:
        return view.document(self._found, num, everything, self._cutoff)


@with_keywords(LoadingsOptions)
def loadings(options: LoadingsOptions) -> LoadingsResult:
    """How each feature, and each supplementary column, relates to each component."""
    study = study_of(options, Purpose("kept", rereading="fast" if options.supplementary else "seldom"))
    found = find_loadings(study.model, options.kind, study.supplementary)
    if not found.supplementary and any(column.centroids is None for column in found.associations):
        study.remarks.append(f"Supplementary columns have no {options.kind}. Try --kind correlation.")
    return LoadingsResult(study.notes, _found=found.sorted() if options.sort else found, _cutoff=options.cutoff)
